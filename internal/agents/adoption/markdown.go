package adoption

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/fgc/fgc/internal/assess/compare"
	"github.com/fgc/fgc/runtime/report"
)

// Markdown shows tasks to a person.
func Markdown(tasks ...Task) string {
	markup := regexp.MustCompile("[\\\\`*_<>\\[\\]#&~|]")
	plain := func(text string) string {
		return markup.ReplaceAllString(report.Harmless(strings.Join(strings.Fields(text), " ")), `\$0`)
	}
	var parts []string
	for _, task := range tasks {
		var b strings.Builder
		items := func(label string, texts ...string) {
			for _, text := range texts {
				if text != "" {
					fmt.Fprintf(&b, "%s: %s\n", label, plain(text))
				}
			}
		}
		fmt.Fprintf(&b, "## %s\n\n", plain(task.Title))
		items("- Status", fmt.Sprintf("%s (task %s, started %s)", words(task.Status), task.ID, task.Started.Format(time.DateOnly)))
		items("- Because", task.Why)
		items("- Reason for modelling", task.Reason)
		items("- Model", task.Models...)
		for _, e := range task.Evidence {
			label := "- Checked"
			if e.Stale {
				label = "- **Stale**, as the model has changed"
			}
			items(label, fmt.Sprintf("fgc %s %s gave %s (%s)", e.Command, e.Model, words(e.Verdict), e.Summary))
			items("  - Finding", e.Findings...)
			items("  - Gap", e.Gaps...)
		}
		for _, checks := range task.Checks {
			items("- Checks since the task began", fmt.Sprintf("%s in %s", checks.Verdict, checks.Model))
			items("  - Change", checks.Changes...)
			if checks.Trace != "" {
				b.WriteString("\n" + compare.CodeBlock(harmlessLines(checks.Trace)) + "\n")
			}
		}
		items("- Skipped", task.SkippedSteps...)
		items("- Next", task.Next...)
		parts = append(parts, b.String())
	}
	return strings.Join(parts, "\n")
}

// harmlessLines is a text from the record as whole lines that a terminal only shows.
func harmlessLines(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(report.Harmless(strings.TrimSuffix(line, "\n")) + "\n")
	}
	return b.String()
}

func words[Name ~string](name Name) string { return strings.ReplaceAll(string(name), "_", " ") }

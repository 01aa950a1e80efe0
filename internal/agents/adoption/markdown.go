package adoption

import (
	"fmt"
	"regexp"
	"strings"
	"time"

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
		items("- Skipped", task.SkippedSteps...)
		items("- Next", task.Next...)
		parts = append(parts, b.String())
	}
	return strings.Join(parts, "\n")
}

func words[Name ~string](name Name) string { return strings.ReplaceAll(string(name), "_", " ") }

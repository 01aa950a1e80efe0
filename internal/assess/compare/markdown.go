package compare

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/fgc/fgc/runtime/report"
)

// fenceFor is a run of at least some backticks, and longer than any in a text.
func fenceFor(text string, least int) string {
	run := 0
	for _, r := range text {
		if r != '`' {
			run = 0
			continue
		}
		run++
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// code is a code span. Unlike escaped text, it also keeps a forge from making links and mentions.
func code(text string) string {
	text = report.Harmless(text)
	fence := fenceFor(text, 1)
	return fence + " " + text + " " + fence
}

// CodeBlock is Markdown that shows some whole lines as they are.
func CodeBlock(text string) string {
	fence := fenceFor(text, 3)
	return fence + "text\n" + text + fence + "\n"
}

// Markdown is a review for a pull request. All text from a model or a file's name is set as code.
func (r *Review) Markdown() string {
	parts := []string{fmt.Sprintf("## fgc diff: %s\n\n%s.\n", r.Verdict, r.size())}
	for _, m := range r.Models {
		if m.isQuiet() {
			continue
		}
		var list strings.Builder
		for _, c := range m.Changes {
			fmt.Fprintf(&list, "- **%s** %s\n", c.Effect, code(c.Title()))
			for _, line := range []string{c.quote(), c.Note} {
				if line != "" {
					fmt.Fprintf(&list, "  - %s\n", code(line))
				}
			}
		}
		for _, note := range m.Notes {
			fmt.Fprintf(&list, "- %s\n", code(note))
		}
		parts = append(parts, fmt.Sprintf("### %s: %s\n", code(m.heading()), m.Verdict), list.String())
		if details := m.Diagnostics.Text(false) + m.hiddenText(report.Style{Dir: filepath.Dir(m.Path)}); details != "" {
			parts = append(parts, CodeBlock(details))
		}
	}
	return report.Paragraphs(parts...)
}

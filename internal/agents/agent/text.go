package agent

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/fgc/fgc/internal/agents/workspace"
	"github.com/fgc/fgc/internal/assess/compare"
	"github.com/fgc/fgc/runtime/report"
)

// The replies as the command line shows them.

func table(rows ...[]string) string {
	cells := make([][]report.Cell, len(rows))
	for i, row := range rows {
		for _, text := range row {
			cells[i] = append(cells[i], report.Cell{Text: text})
		}
	}
	return report.Style{}.Table("", cells)
}

func labelled(label string, lines ...string) (text string) {
	for _, line := range lines {
		if line != "" {
			text += report.Harmless(label+line) + "\n"
		}
	}
	return text
}

func when(t time.Time) string { return t.Local().Format(time.DateTime) }

func (t *Text) String() string   { return t.Text }
func (s *Source) String() string { return s.Text }

func (c *Check) String() string {
	if c == nil {
		return ""
	}
	verdict := labelled("", strings.TrimSpace(strings.ToUpper(string(c.Verdict))+"  "+c.Model))
	results := labelled("finding ", c.Findings...) + labelled("scenario ", c.Scenarios...) + labelled("gap ", c.Gaps...)
	scope := labelled("", strings.Split(c.Scope, "\n")...)
	return report.Paragraphs(c.rendered, c.Trace, c.Audit, results+scope+verdict)
}

// ExitStatus is that of `fgc run`. A model with errors has that of a bad call.
func (c *Check) ExitStatus() int {
	if c.Verdict == Valid {
		return report.ExitPass
	}
	if c.Verdict == workspace.Invalid {
		return report.ExitBadInput
	}
	return c.Verdict.ExitStatus(false)
}

func (p *Proposal) String() string {
	return report.Paragraphs(cmp.Or(p.Diff, "No change.\n"), checksText("Checks", p.Checks),
		p.Check.String()+"Nothing is saved. The base is "+p.Base+".\n")
}

func (f Flow) row() []string {
	row := []string{f.Path, f.Version, map[bool]string{true: "enabled", false: "disabled"}[f.Enabled]}
	if f.Unchecked {
		row = append(row, "unchecked")
	}
	return row
}

func (s *Saved) String() string {
	rows := [][]string{append([]string{"Saved"}, s.row()...)}
	for _, other := range s.Others {
		rows = append(rows, append([]string{"Saved"}, other.row()...))
	}
	return report.Paragraphs(checksText("Checks", s.Checks), s.Check.String()+table(rows...))
}

func (list *Flows) String() string {
	var rows [][]string
	for _, flow := range list.Flows {
		rows = append(rows, flow.row())
	}
	return table(rows...)
}

func (h *History) String() string {
	var b strings.Builder
	for _, r := range h.Revisions {
		row := []string{r.Version, when(r.Time), r.Why}
		if r.Unchecked {
			row = append(row, "unchecked")
		}
		b.WriteString(table(row))
		if r.Checks == nil || r.Checks.Verdict == compare.Clean {
			continue
		}
		for line := range strings.Lines(checksText("Checks", r.Checks)) {
			b.WriteString(strings.TrimRight("    "+line, " \n") + "\n")
		}
	}
	return b.String()
}

func (d *Draft) row() []string {
	return []string{d.ID, d.Version, d.Path, when(d.Updated), map[bool]string{true: "stale"}[d.Stale]}
}

func (d *Draft) String() string {
	if d.Check == nil {
		return d.Text
	}
	return report.Paragraphs(d.rendered, table(d.row()))
}

func (list *Drafts) String() string {
	var rows [][]string
	for _, d := range list.Drafts {
		rows = append(rows, d.row())
	}
	return table(rows...) + labelled("", strings.Split(list.Warning, "\n")...)
}

func (f *Found) String() string {
	var parts []string
	for _, e := range f.Entries {
		heading := fmt.Sprintf("%s %s: %s\n", e.Kind, e.Name, e.Summary)
		parts = append(parts, heading+strings.TrimLeft(e.Contract+"\n", "\n"), e.Example)
	}
	return report.Paragraphs(append(parts, labelled("", f.More...))...)
}

func (c *Connections) String() string {
	var rows [][]string
	for _, need := range c.Connections {
		status := map[bool]string{true: "connected", false: "missing"}[need.Connected]
		rows = append(rows, []string{need.Name, status, need.Host, need.Secret, strings.Join(need.Blocks, ", ")})
	}
	return table(rows...)
}

func (e *Enabled) String() string {
	text := labelled("It calls ", e.Calls...) + (&Connections{e.Connections}).String() + table(e.row())
	if len(e.Checks.Changes) == 0 {
		return text
	}
	return report.Paragraphs(checksText("Checks since "+e.Since, e.Checks), text)
}

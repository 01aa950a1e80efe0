package compare

import (
	"cmp"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
)

// quoteShown is how many characters of a declaration a line quotes.
const quoteShown = 200

// Title names a change: "invariant Once removed".
func (c *Change) Title() string { return c.Subject + " " + c.How }

// quote shows the change's text: "1 -> 0".
func (c *Change) quote() string {
	before := machine.Shorten(c.Old, quoteShown)
	after := machine.Shorten(c.New, quoteShown)
	if c.How == "added" || c.How == "removed" || before+after == "" {
		return before + after
	}
	return cmp.Or(before, "none") + "  ->  " + cmp.Or(after, "none")
}

// Line is a change, its effect and the reason, on one line.
func (c *Change) Line() string {
	line := string(c.Effect) + ": " + c.Title()
	if quote := c.quote(); quote != "" {
		line += ": " + quote
	}
	if c.Note != "" {
		line += " (" + c.Note + ")"
	}
	return line
}

func (h *Counterexample) text(s report.Style) string {
	heading := "Hidden by: " + strings.Join(h.HiddenBy, ", ")
	if h.Scenario != "" {
		heading += " (in scenario " + h.Scenario + ")"
	}
	return s.Paint(report.Bold, heading) + "\n" + h.Text(s)
}

func (r *Result) hiddenText(s report.Style) string {
	var parts []string
	for i := range r.Hidden {
		parts = append(parts, r.Hidden[i].text(s))
	}
	return report.Paragraphs(parts...)
}

// Text lists the changes, and then shows what they hide.
func (r *Result) Text(s report.Style) string {
	colours := map[Effect]report.Colour{Hides: report.Red, Weakens: report.Red, Unknown: report.Yellow, Keeps: report.Green}
	var b strings.Builder
	for _, c := range r.Changes {
		head := s.Paint(colours[c.Effect], string(c.Effect)) + "  " + s.Paint(report.Bold, c.Title())
		b.WriteString(strings.TrimSpace(head+"    "+s.Paint(report.Dim, s.Where(c.Place))) + "\n")
		for _, line := range []string{c.quote(), c.Note} {
			if line != "" {
				b.WriteString("  " + report.Harmless(line) + "\n")
			}
		}
	}
	for _, note := range r.Notes {
		b.WriteString(s.Paint(report.Yellow, "note") + "  " + report.Harmless(note) + "\n")
	}
	return report.Paragraphs(b.String(), r.hiddenText(s))
}

// Summary is a result as it is stored, and as a list shows it.
type Summary struct {
	Verdict Verdict `json:"verdict"`
	// Changes has a line for each change, note and counterexample.
	Changes []string `json:"changes,omitempty"`
	// Subjects names what the changes are to. It is not stored.
	Subjects []string `json:"-"`
	// Trace is the first counterexample.
	Trace string `json:"trace,omitempty"`
}

// Add takes in the result for one model. Each line gets the prefix.
func (s *Summary) Add(prefix string, r *Result) {
	s.Verdict = Worse(cmp.Or(s.Verdict, Clean), r.Verdict)
	for _, change := range r.Changes {
		s.Changes = append(s.Changes, prefix+change.Line())
		s.Subjects = append(s.Subjects, prefix+change.Subject)
	}
	for _, note := range r.Notes {
		s.Changes = append(s.Changes, prefix+"undecided: "+note)
	}
	for _, hidden := range r.Hidden {
		s.Changes = append(s.Changes, prefix+"hidden: "+hidden.Title())
	}
	if s.Trace == "" && len(r.Hidden) > 0 {
		s.Trace = r.Hidden[0].text(report.Style{})
	}
}

// Summary is the result in short.
func (r *Result) Summary() *Summary {
	s := &Summary{}
	s.Add("", r)
	return s
}

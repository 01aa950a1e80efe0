package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// These limits apply to text only. JSON keeps everything.
const (
	stepsShown   = 100 // at each end of a trace
	changesShown = 12  // of one step
	valueShown   = 240 // characters
)

// Title names a finding: "invariant ChargedOnce(Order1): charges[o] <= 1", or "fault in Charge: ...".
func (f *Finding) Title() string {
	switch {
	case f.isFalseProperty():
		return f.Kind + " " + f.Name + f.Instance + ": " + f.Condition
	case f.Kind == machine.KindExpect && f.Condition != "":
		return "expect some " + f.Condition
	case f.Kind == machine.KindExpect:
		return f.Message
	}
	return f.Kind + " in " + f.Name + f.Instance + ": " + f.Message
}

// isFalseProperty reports whether the finding is a property that is false, as opposed to one that faults.
func (f *Finding) isFalseProperty() bool {
	return f.Condition != "" && f.Kind != machine.KindFault && f.Kind != machine.KindExpect
}

// Text formats a finding with its trace: who moved, at which line, and only what changed.
func (f *Finding) Text(s Style) string {
	head := s.Paint(Red, "FAIL") + "  " + s.Paint(Bold, f.Title()) + "    " + s.Paint(Dim, s.Where(f.Place))
	return Paragraphs(strings.TrimRight(head, " ")+"\n", f.traceText(s), f.EndText(s), indented(s, Cyan, f.Hints...))
}

// indented paints each line, and indents it.
func indented(s Style, colour Colour, lines ...string) string {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString("  " + s.Paint(colour, line) + "\n")
	}
	return b.String()
}

func (f *Finding) traceText(s Style) string {
	var text string
	if len(f.Initially) > 0 {
		text = indented(s, Plain, "Initially "+formatClipped(f.Initially))
	}
	if len(f.Trace) == 0 && f.Initial != nil {
		text += indented(s, Plain, "No step is needed: this is an initial state.")
	}
	return text + f.stepsText(s, f.Trace, 0)
}

// EndText says how the trace ends: what holds there, and the cycle, trap or exits.
func (f *Finding) EndText(s Style) string {
	lines := f.Explanation()
	if f.Kind == machine.KindSettled {
		lines = append(lines, "The model can rest here: no step that is owed leads on.")
	} else if f.Condition != "" && f.Message != "" && f.Kind != machine.KindInvariant && f.Kind != machine.KindFault {
		lines = append(lines, strings.ToUpper(f.Message[:1])+f.Message[1:]+".")
	}
	parts := []string{indented(s, Plain, lines...)}
	if len(f.Cycle) > 0 {
		cycle := f.stepsText(s, f.Cycle, length(f.Trace))
		parts = append(parts, indented(s, Bold, "Then this can repeat for ever:")+cycle)
	}
	if f.Trap != nil {
		parts = append(parts, f.Trap.text(s))
	}
	if f.Starved != "" {
		parts = append(parts, indented(s, Plain, f.Starved))
	}
	if len(f.Exits) > 0 {
		exits := convert(f.Exits, func(exit string) string { return "  " + exit })
		parts = append(parts, indented(s, Plain, "Possible, but nothing obliges it:")+indented(s, Plain, exits...))
	}
	return Paragraphs(parts...)
}

func (t *Trap) text(s Style) string {
	when := "This is"
	if t.Distance > 0 {
		when = Count(t.Distance, "step") + " on there is"
	}
	what := "a dead end:"
	if len(t.Movers) > 0 {
		enabled := strings.Join(t.Movers, ", ")
		what = "a trap of " + Count(t.States, "state") + ", in which only " + enabled + " can move:"
	}
	text := indented(s, Bold, when+" "+what)
	for _, state := range t.Sample {
		text += indented(s, Plain, "  "+strings.Join(state, ", "))
	}
	if more := t.States - len(t.Sample); more > 0 {
		text += indented(s, Dim, "  and "+Count(more, "other"))
	}
	return text
}

// stepsText lists steps as a table, and numbers them from before+1.
func (f *Finding) stepsText(s Style, steps []Step, before int) string {
	digits := len(strconv.Itoa(length(f.Trace) + length(f.Cycle)))
	number := before
	var rows [][]Cell
	for _, step := range withoutMiddle(steps) {
		number += max(1, step.Omitted)
		if step.Kind == StepOmitted {
			rows = append(rows, []Cell{{}, {}, {Dim, step.Text}})
			continue
		}
		row := []Cell{
			{Dim, fmt.Sprintf("%*d", digits, number)},
			{Cyan, step.Who()},
			{Plain, clip(step.Text)},
			{Dim, f.whereIs(s, &step)},
		}
		effects := effectCells(&step)
		if len(effects) == 0 {
			rows = append(rows, row)
		}
		// The first effect stands beside the step, and each other one on a row of its own.
		for _, effect := range effects {
			rows = append(rows, append(row, effect))
			row = make([]Cell, len(row))
		}
	}
	return s.Table("  ", rows)
}

// withoutMiddle keeps the two ends of a long list of steps, or only its end if its start is missing already.
func withoutMiddle(steps []Step) []Step {
	if len(steps) <= 2*stepsShown+1 {
		return steps
	}
	start := stepsShown
	if steps[0].Kind == StepOmitted {
		start = 0
	}
	end := len(steps) - stepsShown
	middle := omitted(length(steps[start:end]))
	return slices.Concat(steps[:start], []Step{middle}, steps[end:])
}

// whereIs gives a step's line, with its file if that is not the finding's.
func (f *Finding) whereIs(s Style, step *Step) string {
	switch {
	case step.Kind == StepStart:
		return ""
	case step.File != f.File:
		return s.Where(step.Place)
	}
	return ":" + strconv.Itoa(step.Line)
}

func effectCells(step *Step) (cells []Cell) {
	for i, change := range step.Changes {
		if i == changesShown {
			cells = append(cells, Cell{Dim, "and " + Count(len(step.Changes)-i, "other change")})
			break
		}
		cells = append(cells, Cell{Plain, change.String()})
	}
	for _, remark := range step.Remarks() {
		cells = append(cells, Cell{Yellow, remark})
	}
	return cells
}

func formatClipped(settings []Setting) string {
	return FormatSettings(convert(settings, func(s Setting) Setting { return Setting{s.Name, clip(s.Value)} }))
}

func clip(text string) string { return machine.Shorten(text, valueShown) }

package conform

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
)

// Mismatch is a path on which the code did something that the model does not allow.
type Mismatch struct {
	// Initially is the state that Reset was given, if the model has several.
	Initially []string
	// Path has what the code did. Its last step is the one that went wrong; it is empty if Reset did.
	Path []report.Step
	// Expected has each thing that the model allows there.
	Expected []string
	Observed string
	// Err is the error or panic of the adapter, if there was one.
	Err error
	// Flaky says that the same path matched when it was taken again.
	Flaky bool
}

// Where names the step that went wrong: "step 4, Pay#2 Claim(Order1)".
func (m *Mismatch) Where() string {
	if len(m.Path) == 0 {
		return "Reset"
	}
	last := m.Path[len(m.Path)-1]
	return fmt.Sprintf("step %d, %s %s", len(m.Path), last.Who(), last.Text)
}

func (m *Mismatch) String() string {
	var style report.Style
	var initially, flaky string
	if len(m.Initially) > 0 {
		initially = "  Initially " + strings.Join(m.Initially, ", ") + "\n"
	}
	if m.Flaky {
		flaky = "  This path matched when it was taken again: the code varies, or Reset leaves something behind.\n"
	}
	return report.Paragraphs("FAIL  the code leaves the model at "+m.Where()+"\n", initially+pathText(m.Path),
		style.Table("  ", append(listed("expected", m.Expected), listed("observed", []string{m.Observed})...)), flaky)
}

const mostListed = 12

// listed is rows of alternatives under a label.
func listed(label string, alternatives []string) (rows [][]report.Cell) {
	for i, text := range alternatives {
		if i == mostListed {
			return append(rows, []report.Cell{{Text: label}, {Text: report.Count(len(alternatives)-i, "other")}})
		}
		rows = append(rows, []report.Cell{{Text: label}, {Text: text}})
		label = "or"
	}
	return rows
}

func pathText(path []report.Step) string {
	var rows [][]report.Cell
	for i, s := range path {
		rows = append(rows, []report.Cell{
			{Text: strconv.Itoa(i + 1)}, {Text: s.Who()}, {Text: s.Text},
			{Text: report.Style{}.Where(s.Place)}, {Text: strings.Join(s.Effects(), "; ")},
		})
	}
	return report.Style{}.Table("  ", rows)
}

// trace describes the path so far by what was seen, with the runs of each flow numbered from 1.
func (d *driver) trace() (steps []report.Step) {
	numbers := map[int]int{}
	started := map[int]int{}
	state := d.initials[d.initial]
	for _, r := range d.path {
		if r.run != 0 && !r.isCall() {
			started[r.transition]++
			numbers[r.run] = started[r.transition]
		}
		after := state
		if r.state != nil {
			after = r.state
		}
		step := report.StepOf(d.Schema, d.mask.Project(state), &machine.Outcome{
			Transition: r.transition, Args: r.callArgs, PC: r.pc, CallArgs: r.callArgs,
			Result: r.result, Failed: r.failed, Crash: r.crash, LawBroken: -1, Next: d.mask.Project(after),
		})
		step.Run = numbers[r.run]
		state = after
		if r.aborted {
			step.Aborted = "law"
		}
		steps = append(steps, step)
	}
	return steps
}

func (d *driver) newMismatch(err error) *Mismatch {
	m := &Mismatch{Path: d.trace(), Err: err}
	if len(d.initials) > 1 {
		m.Initially = report.Describe(d.Schema, d.initials[d.initial])
	}
	if err != nil {
		m.Observed = "an error: " + err.Error()
	}
	return m
}

// describeStep is the mismatch of the last record.
func (d *driver) describeStep(err error) *Mismatch {
	m := d.newMismatch(err)
	r := d.path[len(d.path)-1]
	if err == nil {
		m.Observed = d.effect(r.answer, r.state)
	}
	// The last row says only what was asked. What came of it stands under "observed".
	last := &m.Path[len(m.Path)-1]
	last.Changes = nil
	if r.isCall() {
		last.Text = last.Block + r.callArgs.String()
		last.Result = nil
		last.Failed = ""
	}
	for i := 0; i < len(d.all) && len(m.Expected) < 100; i++ {
		for _, o := range d.outcomesIn(i) {
			if o.Crash == machine.NoCrash && !o.Cut {
				m.Expected = appendNew(m.Expected, d.effect(d.answerOf(&o), o.Next))
			}
		}
	}
	return m
}

// describeNonStep is the mismatch of a Reset or Crash.
func (d *driver) describeNonStep(what string, state []uint64, err error) *Mismatch {
	m := d.newMismatch(err)
	m.Expected = []string{"no change after " + what}
	if len(d.path) == 0 {
		m.Expected = []string{"the initial state"}
	}
	if err == nil {
		m.Observed = d.effect(answer{failed: -1}, state)
	}
	return m
}

// effect formats an answer, and how a state differs from the last one that was seen.
func (d *driver) effect(a answer, state []uint64) string {
	var parts []string
	switch {
	case a.aborted:
		parts = append(parts, "is aborted by a law")
	case a.failed >= 0:
		parts = append(parts, "fails "+d.Marks[a.failed].Name)
	case a.result.Type != nil:
		parts = append(parts, "returns "+report.Brief(a.result))
	}
	var changes []string
	for _, c := range d.Changes(d.mask.Project(d.seen), d.mask.Project(state)) {
		changes = append(changes, report.Change{Path: c.Path, From: c.From.String(), To: c.To.String()}.String())
	}
	if len(changes) == 0 {
		changes = []string{"no change"}
	}
	return strings.Join(append(parts, changes...), "; ")
}

func appendNew(list []string, text string) []string {
	if slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}

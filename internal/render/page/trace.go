package page

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

const (
	stepsShown = 2500 // at each end of a trace or cycle
	ownLanes   = 6    // with more runs than this, a run takes over the lane of one that has ended
	ringSize   = 24   // the longest cycle that is also drawn as a ring
)

// trace is a finding as lanes.
type trace struct {
	*report.Finding
	Lanes      []string
	Path, Loop []row
	Ring       []bead
	Ending     string
	Diagrams   []diagram
	// Start is each field's name and first value, as JSON.
	Start string
}

// row is a step in its lane, or stands for Skipped steps.
type row struct {
	*report.Step
	Number, Lane, Skipped int
	// Writes is the new value of each field that changed, by its index, as JSON.
	Writes string
}

// bead is a step of a cycle, on a circle around the origin. Angle is where the arrow to the next one lies.
type bead struct {
	Number      int
	X, Y, Angle float64
}

// rowBuilder numbers the steps of a trace and follows the state through them.
type rowBuilder struct {
	stateType *machine.Type
	values    []string
	number    int
	err       error
}

func newTrace(m *verify.Model, src *source, f *report.Finding) (trace, error) {
	ending := *f
	ending.Cycle = nil
	s := trace{Finding: f, Ending: ending.EndText(report.Style{})}
	if f.Initial == nil {
		return s, nil
	}
	zero := m.Schema.State(make([]uint64, m.Schema.Words))
	t := rowBuilder{stateType: zero.Type, values: make([]string, len(m.Schema.Fields))}
	t.read(f.Initial)
	start := make([][2]string, len(t.values))
	for i, field := range m.Schema.Fields {
		start[i] = [2]string{field.Name, t.values[i]}
	}
	s.Start = t.encode(start)
	s.Path = t.rows(f.Trace)
	s.Loop = t.rows(f.Cycle)
	s.assignLanes()
	if len(s.Loop) <= ringSize {
		s.Ring = ring(s.Loop)
	}
	if rows := slices.Concat(s.Path, s.Loop); len(rows) > 0 {
		s.Diagrams = diagrams(m.Checked, src, rows)
	}
	return s, t.err
}

// ring spaces the steps of a cycle clockwise from the top of a circle of radius 100.
func ring(cycle []row) (beads []bead) {
	turn := 360 / float64(len(cycle))
	for i, r := range cycle {
		sin, cos := math.Sincos(float64(i) * turn * math.Pi / 180)
		arrow := (float64(i) + 0.5) * turn
		beads = append(beads, bead{r.Number, math.Round(100 * sin), math.Round(-100 * cos), math.Round(arrow)})
	}
	return beads
}

// read takes in a state, and returns the fields that differ from the last one.
func (t *rowBuilder) read(state json.RawMessage) map[int]string {
	changed := map[int]string{}
	v, err := machine.ParseJSON(t.stateType, state, nil)
	if err != nil {
		t.err = fmt.Errorf("reading the state of step %d: %w", t.number, err)
		return changed
	}
	for i := range t.values {
		if text := report.Harmless(v.Field(i).String()); text != t.values[i] {
			t.values[i] = text
			changed[i] = text
		}
	}
	return changed
}

func (t *rowBuilder) encode(data any) string {
	text, err := json.Marshal(data)
	if err != nil {
		t.err = err
	}
	return string(text)
}

func (t *rowBuilder) rows(steps []report.Step) (rows []row) {
	for i := range steps {
		step := &steps[i]
		count := max(1, step.Omitted)
		t.number += count
		switch {
		case step.Kind != report.StepOmitted && (i < stepsShown || i >= len(steps)-stepsShown):
			rows = append(rows, row{Step: step, Number: t.number, Writes: t.encode(t.read(step.State))})
		case len(rows) > 0 && rows[len(rows)-1].Skipped > 0:
			rows[len(rows)-1].Skipped += count
		default:
			rows = append(rows, row{Skipped: count})
		}
	}
	return rows
}

// assignLanes gives each run a lane, and all actions one more. Past ownLanes, the runs of a flow reuse lanes.
func (s *trace) assignLanes() {
	const environment = "environment"
	var rows []*row
	runs := map[string]bool{}
	for _, part := range [][]row{s.Path, s.Loop} {
		for i := range part {
			if r := &part[i]; r.Skipped == 0 {
				rows = append(rows, r)
				runs[r.Who()] = r.Kind != report.StepAction
			}
		}
	}
	count := 0
	for _, isRun := range runs {
		count += int(machine.Bit(isRun))
	}
	lanes := map[string]int{}  // by run, counted from 1
	free := map[string][]int{} // by flow, the lanes of runs that have ended
	for _, r := range rows {
		who, title := r.Who(), r.Who()
		if r.Kind == report.StepAction {
			who, title = "", environment
		} else if count > ownLanes {
			title = r.Mover
		}
		if unused := free[r.Mover]; lanes[who] == 0 && len(unused) > 0 {
			lanes[who] = unused[0]
			free[r.Mover] = unused[1:]
		} else if lanes[who] == 0 {
			s.Lanes = append(s.Lanes, title)
			lanes[who] = len(s.Lanes)
		}
		r.Lane = lanes[who]
		if r.Ends && who != "" && count > ownLanes {
			free[r.Mover] = append(free[r.Mover], r.Lane)
		}
	}
}

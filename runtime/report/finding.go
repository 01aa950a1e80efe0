package report

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/fgc/fgc/runtime/explore"
	"github.com/fgc/fgc/runtime/machine"
)

// explainer turns the findings of one search into those of a report.
type explainer struct {
	*machine.Machine
	options Options
	// openFields lists the fields that differ between initial states. It does the work on its first call.
	openFields func() []int
}

func newExplainer(m *machine.Machine, options Options) *explainer {
	return &explainer{m, options, sync.OnceValue(func() []int { return openFields(m) })}
}

// finding says what failed, by which steps, and what the user might do about it.
func (e *explainer) finding(found explore.Finding) Finding {
	f := e.headline(found)
	if found.Trace == nil {
		return f
	}
	var reads []int
	if found.Property >= 0 {
		reads = e.Properties[found.Property].Reads
	} else {
		reads = e.fieldsBehind(&f)
	}
	t := newTracer(e.Schema, found.Trace.Initial, e.options)
	e.addTrace(&f, t, found.Trace)
	e.describeEnd(&f, t, reads)
	f.Causes = causesOf(e.Schema, found.Violation.Notes)
	// Only the overlap in the trace itself counts, and explainLiveness takes the tracer further.
	overlap := t.overlap
	if found.Liveness != nil {
		e.explainLiveness(&f, found.Liveness, t)
	}
	if f.Kind == machine.KindSettled && e.Scenario == nil {
		e.explainRest(&f, t.state)
	}
	e.proposeNoOverlap(&f, overlap)
	e.explainCrash(&f, found.Trace.Steps)
	return f
}

// headline says what failed and where. A check site is more exact than the property that it is in, and so wins.
func (e *explainer) headline(found explore.Finding) Finding {
	f := Finding{Kind: found.Kind, Name: found.Name, Trace: []Step{}}
	violation := found.Violation
	if found.Property >= 0 {
		p := e.Properties[found.Property]
		f.Place = Place(p.Pos)
		f.Condition = p.Text
		f.Message = propertyMessage(p)
		if args := violation.Args; args.Type != nil && len(args.Type.Fields) > 0 {
			f.Instance = args.String()
		}
	}
	if violation.Site >= 0 {
		site := e.CheckSites[violation.Site]
		f.Place = Place(site.Pos)
		f.Message = site.Message
		if site.HasDetail {
			// A violation in a `given` comes with neither a trace nor its detail.
			detail := "a number"
			if found.Trace != nil {
				detail = strconv.FormatInt(violation.Detail, 10)
			}
			f.Message = strings.ReplaceAll(f.Message, machine.Detail, detail)
		}
	}
	return f
}

const (
	// longestTrace is the most steps that are described. Each takes about a kilobyte on its way to the reader.
	longestTrace = 1 << 20
	// stepsKept is how many steps are kept at the end of a longer trace. It is also how many are kept at each end of
	// a fair path, which unlike a trace need not be the shortest.
	stepsKept = 5000
)

// addTrace describes the initial state and the steps, and leaves the tracer in the last state.
func (e *explainer) addTrace(f *Finding, t *tracer, trace *explore.Trace) {
	steps := trace.Steps
	skipped := trace.Skipped
	t.steps = skipped
	if len(steps) > longestTrace {
		for len(steps) > stepsKept {
			t.advance(&steps[0])
			steps = steps[1:]
			skipped++
		}
	}
	f.Initial = e.State(t.state).AppendJSON(nil, nil)
	if skipped > 0 {
		f.Trace = append(f.Trace, omitted(skipped))
	} else {
		f.Initially = e.values(t.state, e.openFields())
	}
	f.Trace = slices.Grow(f.Trace, len(steps))
	for i := range steps {
		f.Trace = append(f.Trace, t.describe(&steps[i]))
	}
}

// describeEnd shows the fields that the check reads in the tracer's state and, if the check is about progress, the
// runs that are in flight there.
func (e *explainer) describeEnd(f *Finding, t *tracer, reads []int) {
	f.Observed = e.values(t.state, reads)
	switch f.Kind {
	case machine.KindStuck, machine.KindSettled, machine.KindGoal, machine.KindEventually:
		f.Waits = t.waits(e.NewStepper())
		f.Waiting = nil
		for _, wait := range f.Waits {
			f.Waiting = append(f.Waiting, wait.String())
		}
	}
}

// propertyMessage explains the failure of a property that is judged over many states, and not at one check site.
func propertyMessage(p machine.Property) string {
	switch {
	case p.Kind == machine.KindReachable:
		return "it is true in no reachable state"
	case p.Kind == machine.KindExpect:
		return "it is true on no branch"
	case p.Kind == machine.KindGoal && p.Within >= 0:
		return "no path without a crash reaches it from here within " + Count(p.Within, "step")
	case p.Kind == machine.KindGoal:
		return "no path without a crash reaches it from here"
	default:
		return "a fair path never reaches it"
	}
}

// fieldsBehind picks the fields to show for a finding that belongs to no property: those that its message quotes.
// An `expect` that quotes none, as when it calls a func, gets them all.
func (e *explainer) fieldsBehind(f *Finding) []int {
	code := strings.Join(quoted(f.Message), " ")
	words := strings.FieldsFunc(code, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	named := fieldsWhere(e.Schema, func(field machine.Field) bool { return slices.Contains(words, field.Name) })
	if len(named) == 0 && f.Kind == machine.KindExpect {
		return allFields(e.Schema)
	}
	return named
}

// quoted is the parts of a message that stand in backquotes.
func quoted(message string) (parts []string) {
	for i, part := range strings.Split(message, "`") {
		if i%2 == 1 {
			parts = append(parts, part)
		}
	}
	return parts
}

// fieldsWhere lists the indices of the wanted fields.
func fieldsWhere(s *machine.Schema, wanted func(machine.Field) bool) (fields []int) {
	for i, field := range s.Fields {
		if wanted(field) {
			fields = append(fields, i)
		}
	}
	return fields
}

func allFields(s *machine.Schema) []int {
	return fieldsWhere(s, func(machine.Field) bool { return true })
}

// values formats some fields of a state.
func (e *explainer) values(state []uint64, fields []int) (values []Setting) {
	for _, i := range fields {
		values = append(values, Setting{e.Fields[i].Name, Brief(e.Fields[i].In(state))})
	}
	return values
}

// entriesShown is the size of the largest map that Brief shows whole.
const entriesShown = 8

// Brief formats a value, leaving out the entries of a large map that are zero.
func Brief(v machine.Value) string {
	if v.Type.Kind != machine.Map || v.Type.Key.Count <= entriesShown {
		return v.String()
	}
	var parts []string
	for key, value := range v.Entries() {
		if !value.IsZero() {
			parts = append(parts, key.String()+": "+Brief(value))
		}
	}
	if len(parts) < v.Type.Key.Count {
		parts = append(parts, "else: "+Brief(machine.NewValue(v.Type.Elem)))
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// tooManyInitialStates is the panic by which openFields stops the machine, which has no other way out of Init.
type tooManyInitialStates struct{}

// openFields finds the fields that `= any` or a `given` leaves open. Past a million words of initial states it
// gives up and names every field.
func openFields(m *machine.Machine) (fields []int) {
	stepper := m.NewStepper()
	stepper.Worker.OnPoll = func() {
		if len(stepper.Worker.Out) > 1<<20 {
			panic(tooManyInitialStates{})
		}
	}
	defer func() {
		if cause := recover(); cause == (tooManyInitialStates{}) {
			fields = allFields(m.Schema)
		} else if cause != nil {
			panic(cause)
		}
	}()
	initial := stepper.Init()
	return fieldsWhere(m.Schema, func(field machine.Field) bool {
		differs := func(state []uint64) bool { return !field.In(state).Equal(field.In(initial[0])) }
		return slices.ContainsFunc(initial, differs)
	})
}

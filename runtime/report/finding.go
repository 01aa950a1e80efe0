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

// narrator tells the findings of one search.
type narrator struct {
	*machine.Machine
	options Options
	open    func() []int // the fields that differ between initial states
}

func newNarrator(m *machine.Machine, options Options) *narrator {
	return &narrator{m, options, sync.OnceValue(func() []int { return openFields(m) })}
}

func (n *narrator) finding(found explore.Finding) Finding {
	f := Finding{Kind: found.Kind, Name: found.Name, Trace: []Step{}}
	var reads []int
	if found.Property >= 0 {
		p := n.Properties[found.Property]
		f.Place, f.Condition, f.Message, reads = Place(p.Pos), p.Text, unraisedMessage(p), p.Reads
		if args := found.Raise.Args; args.Type != nil && len(args.Type.Fields) > 0 {
			f.Instance = args.String()
		}
	}
	if found.Raise.Site >= 0 {
		site := n.CheckSites[found.Raise.Site]
		f.Place, f.Message = Place(site.Pos), site.Message
		if detail := "a number"; site.HasDetail {
			// What a `given` raises comes with neither a trace nor its detail.
			if found.Trace != nil {
				detail = strconv.FormatInt(found.Raise.Detail, 10)
			}
			f.Message = strings.ReplaceAll(f.Message, machine.Detail, detail)
		}
	}
	if found.Trace == nil {
		return f
	}
	if found.Property < 0 {
		reads = n.fieldsBehind(&f)
	}
	s := newStory(n.Schema, found.Trace.Initial, n.options)
	n.tellTrace(&f, s, found.Trace)
	n.describeEnd(&f, s, reads)
	overlap := s.overlapHint()
	if found.Liveness != nil {
		n.explainLiveness(&f, found.Liveness, s)
	}
	if f.Kind == machine.KindSettled && n.Scenario == nil {
		n.explainRest(&f, s.state)
	}
	f.Hints = slices.Concat(f.Hints, overlap, n.crashHint(found.Trace))
	return f
}

// longestTrace is the most steps that are told. Each takes about a kilobyte on its way to the reader.
const longestTrace = 1 << 20

func (n *narrator) tellTrace(f *Finding, s *story, trace *explore.Trace) {
	steps, skipped := trace.Steps, trace.Skipped
	if len(steps) > longestTrace {
		for ; len(steps) > lassoStepsKept; steps, skipped = steps[1:], skipped+1 {
			s.move(&steps[0])
		}
	}
	f.Initial = n.State(s.state).AppendJSON(nil, nil)
	if skipped > 0 {
		f.Trace = append(f.Trace, omitted(skipped))
	} else {
		f.Initially = n.values(s.state, n.open())
	}
	f.Trace = slices.Grow(f.Trace, len(steps))
	for i := range steps {
		f.Trace = append(f.Trace, s.tell(&steps[i]))
	}
}

func (n *narrator) describeEnd(f *Finding, s *story, reads []int) {
	f.Observed = n.values(s.state, reads)
	switch f.Kind {
	case machine.KindStuck, machine.KindSettled, machine.KindGoal, machine.KindEventually:
		f.Waiting = s.waiting()
	}
}

// unraisedMessage is for the kinds of property that no site raises.
func unraisedMessage(p machine.Property) string {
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

// fieldsBehind picks the fields worth showing for a finding that is no property's: those that its words name.
// An `expect` that names none, as when it calls a func, gets them all.
func (n *narrator) fieldsBehind(f *Finding) []int {
	words := strings.FieldsFunc(strings.Join(quoted(f.Message), " "), func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	named := fieldsWhere(n.Schema, func(field machine.Field) bool { return slices.Contains(words, field.Name) })
	if len(named) == 0 && f.Kind == machine.KindExpect {
		return fieldsWhere(n.Schema, func(machine.Field) bool { return true })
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

func fieldsWhere(s *machine.Schema, wanted func(machine.Field) bool) (fields []int) {
	for i, field := range s.Fields {
		if wanted(field) {
			fields = append(fields, i)
		}
	}
	return fields
}

func (n *narrator) values(state []uint64, fields []int) (values []Setting) {
	for _, i := range fields {
		values = append(values, Setting{n.Fields[i].Name, Brief(n.Fields[i].In(state))})
	}
	return values
}

const entriesShown = 8

// Brief spells a value, leaving out the entries of a large map that are zero.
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
			fields = fieldsWhere(m.Schema, func(machine.Field) bool { return true })
		} else if cause != nil {
			panic(cause)
		}
	}()
	initial := stepper.Init()
	return fieldsWhere(m.Schema, func(field machine.Field) bool {
		return slices.ContainsFunc(initial, func(state []uint64) bool { return !field.In(state).Equal(field.In(initial[0])) })
	})
}

func (s *story) overlapHint() []string {
	switch {
	case s.overlapping >= 0:
		return []string{"Two runs of " + s.Transitions[s.overlapping].Name + " overlap here. If yours cannot, declare `concurrency 1`."}
	case s.interleaved:
		return []string{"Runs of different flows overlap here. If yours cannot, declare `serial`."}
	}
	return nil
}

func (n *narrator) crashHint(trace *explore.Trace) []string {
	for _, o := range trace.Steps {
		if transition := n.Transitions[o.Transition]; o.Crash != machine.NoCrash && len(transition.OnCrash) > 1 {
			return []string{transition.Name + " has no `on crash`, so drop, restart and resume were all tried. " +
				"If yours does only one, declare it."}
		}
	}
	return nil
}

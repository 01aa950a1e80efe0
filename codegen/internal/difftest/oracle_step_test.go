package difftest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

type state struct {
	fields  []value
	runs    []*run // by key
	saw     []string
	starts  map[string]int64 // for limits
	crashes int
	inputs  int // of a scenario, taken so far
}

func (s *state) describe(describeRun func(*run) string) string {
	runs := make([]string, len(s.runs))
	for i, r := range s.runs {
		runs[i] = describeRun(r)
	}
	slices.Sort(runs)
	return fmt.Sprint(formatValues(s.fields), s.saw, s.starts, s.crashes, s.inputs, runs)
}

// finding is "kind:name".
type finding string

func findingOf(kind, name string) finding { return finding(kind + ":" + name) }

// step is one outcome. It has a next state or a finding.
type step struct {
	transition string // with its arguments
	call       string // the block and its arguments, if a run makes one
	actor      string // the run or the transition that must take it under weak fairness, if any
	crash      machine.CrashPolicy
	marks      []string
	next       *state
	violation  finding
	to         *node
}

func (s *step) fair() bool { return s.actor != "" && s.crash == machine.NoCrash }

// stepper lists the steps from one state.
type stepper struct {
	*oracle
	from  *state
	steps []*step
}

func (o *oracle) interpreter(s *state) *interpreter {
	o.burn(10)
	return &interpreter{oracle: o, before: s, fields: slices.Clone(s.fields), idle: len(s.runs) == 0}
}

// attempt is an outcome in the making.
type attempt struct {
	*interpreter
	step
	state
	blame string
}

// outcomes runs work for every sequence of choices. Work returns false if the step is not possible.
func (st *stepper) outcomes(label step, work func(*attempt) bool) {
	everyWay(func(c *choices) {
		a := &attempt{interpreter: st.interpreter(st.from), step: label, state: *st.from}
		a.choices = c
		possible := true
		kind, cut := catching[violated](func() { catching[aborted](func() { possible = work(a) }) })
		a.step.marks = a.interpreter.marks
		if cut {
			a.violation = findingOf(string(kind), a.blame)
		} else {
			next := a.state
			next.fields = a.interpreter.fields
			seen := slices.DeleteFunc(slices.Concat(next.saw, a.step.marks), func(m string) bool { return !st.seen[m] })
			next.saw = slices.Compact(slices.Sorted(slices.Values(seen)))
			a.next = &next
		}
		if done := a.step; possible {
			st.steps = append(st.steps, &done)
		}
	})
}

// starts adds the starts of a transition, for every argument that its parameters and `allow` allow.
func (st *stepper) starts(b *typecheck.Behaviour, args []value, allow func(i int, v value) bool) {
	if len(args) == len(b.Params) {
		st.start(b, args)
		return
	}
	param := b.Params[len(args)]
	var candidates []value
	if param.Domain == nil {
		candidates = valuesOf(param.Type)
	} else {
		st.outcomes(labelOf(b, nil), func(a *attempt) bool {
			a.blame = b.Name
			a.bindAll(b.Params[:len(args)], args)
			candidates = collect(machine.Set, a.domain(param.Domain)).items
			return false
		})
	}
	for _, v := range candidates {
		if allow(len(args), v) {
			st.starts(b, append(slices.Clip(args), v), allow)
		}
	}
}

func labelOf(b *typecheck.Behaviour, args []value) step {
	label := step{transition: b.Name + " " + formatValues(args)}
	if b.Decl.Fair {
		label.actor = label.transition
	}
	return label
}

func (st *stepper) hasRoom(flow *typecheck.Behaviour, args []value) bool {
	room := typecheck.Quota{N: int64(st.Concurrency)}
	if flow.Concurrency != nil {
		room = *flow.Concurrency
	}
	for _, r := range st.from.runs {
		if r.flow == flow && (!room.Each || formatValues(r.args) == formatValues(args)) {
			room.N--
		}
	}
	return room.N > 0 && (!st.Serial || len(st.from.runs) == 0)
}

func (st *stepper) start(b *typecheck.Behaviour, args []value) {
	counter := b.Name
	if b.Limit != nil && b.Limit.Each {
		counter += formatValues(args)
	}
	if b.Limit != nil && st.from.starts[counter] >= b.Limit.N || b.Decl.Kind == ast.Flow && !st.hasRoom(b, args) {
		return
	}
	st.outcomes(labelOf(b, args), func(a *attempt) bool {
		a.blame = b.Name
		a.bindAll(b.Params, args)
		if !a.all(b.When) {
			return false
		}
		a.reach("unreached_"+string(b.Decl.Kind), b.Name)
		if len(st.inputs) > 0 {
			a.inputs++
		}
		if b.Limit != nil {
			a.starts = map[string]int64{}
			maps.Copy(a.starts, st.from.starts)
			a.starts[counter]++
		}
		if b.Decl.Kind == ast.Action {
			a.body(&frame{}, b.Decl.Body)
		} else if b.OnCrash != "" && b.OnCrash != "drop" || a.mayCrash("drop") == machine.NoCrash {
			a.park(a.proceed(b, args, nil))
		}
		return true
	})
}

func (a *attempt) park(r *run) {
	if r != nil {
		a.runs = append(slices.Clone(a.runs), r)
		slices.SortFunc(a.runs, func(a, b *run) int { return strings.Compare(a.key, b.key) })
	}
}

func (a *attempt) mayCrash(policy string) machine.CrashPolicy {
	options := []machine.CrashPolicy{machine.NoCrash}
	for _, p := range []machine.CrashPolicy{machine.Drop, machine.Restart, machine.Resume} {
		if a.crashes < a.Crashes && (policy == "" || policy == p.String()) {
			options = append(options, p)
		}
	}
	a.crash = options[a.choices.among(len(options))]
	if a.crash != machine.NoCrash {
		a.crashes++
	}
	return a.crash
}

func (st *stepper) advance(index int) {
	r := st.from.runs[index]
	label := step{
		transition: r.flow.Name + " " + formatValues(r.args),
		call:       r.block.Name + " " + formatValues(r.callArgs),
		actor:      r.key,
	}
	st.outcomes(label, func(a *attempt) bool {
		block := r.block
		a.blame = block.Name
		a.idle = false
		a.bindAll(block.Params, r.callArgs)
		if !a.all(block.When) {
			a.reach("one_way_guard", block.Name)
			return false
		}
		a.reach("unreached_block", block.Name)
		a.runs = slices.Delete(slices.Clone(a.runs), index, index+1)
		a.obey(block, true, false)
		a.contract(machine.KindRequires, a.all(block.Requires))
		outcome := a.perform(block)
		a.result = outcome.value
		if outcome.failed == "" {
			a.reach("one_way_answer", fmt.Sprint(block.Name, outcome.value.n != 0))
			if !block.Decl.Extern {
				a.obey(block, false, true)
			}
			a.contract(machine.KindEnsures, a.all(block.Ensures))
			a.contract(machine.KindIdempotent, !block.Idempotent || a.repeatable(block))
		}
		history := append(slices.Clip(r.history), outcome)
		switch policy := a.mayCrash(r.flow.OnCrash); {
		case policy == machine.Drop:
			return true
		case policy == machine.Restart:
			history = nil
		case policy == machine.Resume && block.Decl.Extern:
			a.park(r)
			return true
		case block.Decl.Extern && outcome.failed == "":
			a.obey(block, false, false)
		}
		a.blame = r.flow.Name
		a.park(a.proceed(r.flow, r.args, history))
		return true
	})
}

func (a *attempt) contract(kind string, kept bool) {
	if !kept {
		panic(violated(kind))
	}
}

func (a *attempt) obey(block *typecheck.Behaviour, before, undo bool) {
	for _, law := range block.Laws {
		if law.Decl.Before == before && !a.holds(law.Decl.Cond) {
			if undo {
				a.interpreter.fields, a.interpreter.marks = a.before.fields, nil
			}
			panic(aborted{})
		}
	}
}

func (x *interpreter) perform(block *typecheck.Behaviour) event {
	f := &frame{resultType: block.Result}
	mark, _ := catching[failure](func() { x.body(f, block.Decl.Body) })
	return event{f.returned, mark}
}

func (x *interpreter) repeatable(block *typecheck.Behaviour) bool {
	same := true
	everyWay(func(c *choices) {
		again := *x
		again.repeating = true
		// A second call would be a later step, which sees the marks of the first.
		again.before = &state{fields: x.fields, saw: slices.Concat(x.before.saw, x.marks)}
		again.choices = c
		again.fields = slices.Clone(x.fields)
		again.locals = slices.Clone(x.locals)
		again.marks = nil
		_, cut := catching[violated](func() {
			if again.all(block.When) && again.all(block.Requires) {
				again.perform(block)
			}
		})
		same = same && !cut && formatValues(again.fields) == formatValues(x.fields)
	})
	return same
}

func (o *oracle) stepsFrom(s *state) []*step {
	st := &stepper{oracle: o, from: s}
	for i := range s.runs {
		st.advance(i)
	}
	switch {
	case len(o.inputs) == 0:
		for _, b := range o.Behaviours {
			if b.Decl.Kind == ast.Action || b.Decl.Kind == ast.Flow {
				st.starts(b, nil, func(int, value) bool { return true })
			}
		}
	case len(s.runs) == 0 && s.inputs < len(o.inputs):
		input := o.inputs[s.inputs]
		b := o.Uses[input.Fun.(*ast.Ident)].(*typecheck.Behaviour)
		args := o.interpreter(s).arguments(input, b.Params)
		st.starts(b, nil, func(i int, v value) bool { return v.equal(args[i]) })
	}
	return st.steps
}

package difftest

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// A run is the history of its calls and choices. To go on, its flow is interpreted from the top, with that history
// played back. Runs are the same when all that the interpreter holds at their pending call is the same.

type run struct {
	flow     *typecheck.Behaviour
	args     []value
	history  []event
	block    *typecheck.Behaviour
	callArgs []value
	where    string // the flow, its arguments and the calls that it is in
	key      string
}

// event is a choice made, a block's result, or its failure.
type event struct {
	value  value
	failed failure
}

type process struct {
	run
	played, calls int
	frames        []*frame
	sites         []int
}

type deferredCall struct {
	site   *ast.Call
	callee *typecheck.Behaviour
	args   []value
}

// aborted is the panic of a run that a law or a budget ends.
type aborted struct{}

func (p *process) live() bool { return p.played == len(p.history) }

func (p *process) recall() event {
	p.played++
	return p.history[p.played-1]
}

func (p *process) remember(e event) {
	p.history = append(slices.Clip(p.history), e)
	p.played++
}

// proceed interprets a flow up to the first call that is not in the history, and returns the run if it waits there.
func (x *interpreter) proceed(flow *typecheck.Behaviour, args []value, history []event) *run {
	x.locals, x.held = nil, nil
	x.process = &process{run: run{flow: flow, args: args, history: history}}
	waiting, _ := catching[*run](func() {
		if _, failed := catching[failure](func() { x.activate(flow, args) }); failed {
			panic(violated(machine.KindUnhandled))
		}
		x.reach("never_finishes", flow.Name)
	})
	return waiting
}

// activate runs a flow or a proc, and then what it deferred.
func (x *interpreter) activate(b *typecheck.Behaviour, args []value) value {
	p, f := x.process, &frame{resultType: b.Result}
	p.frames = append(p.frames, f)
	defer func() { p.frames = p.frames[:len(p.frames)-1] }()
	defer x.unwinder()()
	x.bindAll(b.Params, args)
	mark, _ := catching[failure](func() { x.body(f, b.Decl.Body) })
	for len(f.deferred) > 0 {
		last := f.deferred[len(f.deferred)-1]
		f.deferred = f.deferred[:len(f.deferred)-1]
		unwind := x.unwinder()
		for _, letter := range mark {
			x.held = append(x.held, integer(int64(letter)))
		}
		if replacement, failed := catching[failure](func() { x.invoke(last.site, last.callee, last.args) }); failed {
			mark = replacement
		}
		unwind()
	}
	if mark != "" {
		panic(mark)
	}
	return f.returned
}

func (x *interpreter) invoke(site *ast.Call, callee *typecheck.Behaviour, args []value) value {
	p := x.process
	p.sites = append(p.sites, site.End)
	defer func() { p.sites = p.sites[:len(p.sites)-1] }()
	if callee.Decl.Kind == ast.Proc {
		x.reach("unreached_proc", callee.Name)
		return x.activate(callee, args)
	}
	if budget := p.flow.Budget; budget != nil {
		p.calls++
		if int64(p.calls) > budget.N && budget.Aborts {
			panic(aborted{})
		} else if int64(p.calls) > budget.N {
			panic(violated(machine.KindBudget))
		}
	}
	if p.live() {
		panic(x.suspend(callee, args))
	}
	past := p.recall()
	if past.failed != "" {
		panic(past.failed)
	}
	return past.value
}

func (x *interpreter) suspend(block *typecheck.Behaviour, args []value) *run {
	p := x.process
	r := p.run
	r.block, r.callArgs = block, args
	r.where = fmt.Sprint(p.flow.Name, formatValues(p.args), p.sites)
	key := fmt.Appendf(nil, "%s %s %d %s", r.where, formatValues(args), p.calls, formatValues(x.held))
	for _, b := range x.locals {
		key = b.value.appendTo(append(key, ' '))
	}
	for _, f := range p.frames {
		key = f.returned.appendTo(append(key, '/'))
		for _, d := range f.deferred {
			key = fmt.Appendf(key, " %d:%s", d.site.End, formatValues(d.args))
		}
	}
	r.key = string(key)
	return &r
}

// Package liveness judges what takes the whole state graph to see: resting sets, goals and eventuallys.
// Every pass is linear in the graph, but for the refinement that fair marks need, and none recurses.
package liveness

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/witness"
)

// Result is what Check found.
type Result struct {
	// Findings has those of the resting sets by check site, then those of goal and eventually by property.
	Findings []witness.Finding
	// NotJudged lists the goals and eventuallys, in Schema.Properties, that a cut or a cancellation left open.
	NotJudged []int
	// Cover is the Worker.Cover of the routines that Check ran, to be merged with the search's.
	Cover []uint8
}

// Check judges a complete graph on up to threads goroutines; the result is the same for any number.
// If ctx ends first, it returns what was settled by then, and the context's error.
func Check(ctx context.Context, m *machine.Machine, g *Graph, threads int) (*Result, error) {
	c := newChecker(ctx, m, g)
	result := &Result{Cover: make([]uint8, len(m.CoveragePoints))}

	var jobs []*job
	if m.Routines[machine.Rest] != nil {
		jobs = append(jobs, &job{count: 1, run: func(p *pass, _ int) { result.Findings = p.judgeResting() }})
	}
	var verdicts []*verdict
	for i := range m.Properties {
		if !needsGraph(&m.Properties[i]) {
			continue
		}
		v := &verdict{property: i, failure: earliest{state: noState}, fault: earliest{state: noState}}
		verdicts = append(verdicts, v)
		if !g.Cut {
			jobs = append(jobs, &job{count: m.Properties[i].Params.Count, run: v.judge})
		}
	}
	passes := c.runAll(jobs, threads)

	for _, v := range verdicts {
		judged := v.judged == m.Properties[v.property].Params.Count
		p := passes[0]
		if judged && v.fault.state != noState {
			judged = p.try(func() { result.Findings = append(result.Findings, v.explainFault(p)) })
		}
		if judged && v.failure.state != noState {
			judged = p.try(func() { result.Findings = append(result.Findings, v.explain(p)) })
		}
		if !judged {
			result.NotJudged = append(result.NotJudged, v.property)
		}
	}
	var err error
	for _, p := range passes {
		for point, covered := range p.worker.Cover {
			result.Cover[point] |= covered
		}
		if p.cancelled {
			err = ctx.Err()
		}
	}
	return result, err
}

// Footprint bounds the bytes that Check needs beside the graph. Much of it is touched only by very deep graphs.
func (g *Graph) Footprint(s *machine.Schema, threads int) int64 {
	const (
		perPass          = 17 // a state's flags, and its rank and stack entries in a componentFinder
		perRefinement    = 20 // a second componentFinder, and the lists of states still to refine
		perReversedState = 8
		perReversedEdge  = 4
	)
	states := int64(g.states)
	passes := 1
	perState := int64(perPass)
	shared := int64(0)
	for i := range s.Properties {
		property := &s.Properties[i]
		if !needsGraph(property) {
			continue
		}
		passes += min(property.Params.Count, threads)
		if property.Within >= 0 {
			shared = states*perReversedState + g.edgeCount*perReversedEdge
		}
		if property.Kind == machine.KindEventually && hasFairMarks(s) {
			perState = perPass + perRefinement
		}
	}
	passes = max(1, min(passes, threads))
	return shared + int64(passes)*states*perState
}

func needsGraph(p *machine.Property) bool {
	return p.Kind == machine.KindGoal || p.Kind == machine.KindEventually
}

func hasFairMarks(s *machine.Schema) bool {
	return slices.ContainsFunc(s.Marks, func(m machine.Mark) bool { return m.Fair })
}

// checker is what all passes share.
type checker struct {
	m         *machine.Machine
	g         *Graph
	ctx       context.Context
	reversed  func() *reversedGraph // builds it on first use
	fairMarks bool                  // the model has a fair mark, and so strong fairness constraints
	takes     edgeFilter            // the edges that take a weak constraint
}

func newChecker(ctx context.Context, m *machine.Machine, g *Graph) *checker {
	c := &checker{m: m, g: g, ctx: ctx, fairMarks: hasFairMarks(m.Schema), takes: fairStep}
	c.reversed = sync.OnceValue(func() *reversedGraph { return reverse(ctx, g) })
	return c
}

// job is some independent passes over the graph, such as one for each instance of a property.
type job struct {
	count int
	run   func(p *pass, index int)
	taken atomic.Int64
}

// take claims the next index, if any is left.
func (j *job) take() (index int, ok bool) {
	index = int(j.taken.Add(1)) - 1
	return index, index < j.count
}

// runAll does the jobs on up to threads goroutines, and returns their passes, of which there is at least one.
func (c *checker) runAll(jobs []*job, threads int) []*pass {
	total := 0
	for _, j := range jobs {
		total += j.count
	}
	passes := make([]*pass, max(1, min(threads, total)))
	var group sync.WaitGroup
	for i := range passes {
		p := c.newPass()
		passes[i] = p
		group.Go(func() {
			p.try(func() { p.runJobs(jobs) })
		})
	}
	group.Wait()
	return passes
}

func (p *pass) runJobs(jobs []*job) {
	for _, j := range jobs {
		for index, ok := j.take(); ok; index, ok = j.take() {
			p.poll()
			j.run(p, index)
		}
	}
}

// verdict gathers the instances of a goal or eventually, and keeps the one that fails nearest to the start.
type verdict struct {
	property int

	mutex   sync.Mutex
	judged  int // how many instances have been judged
	failure earliest
	fault   earliest // of the right side of a `leadsto`
}

// earliest is the first state in which an instance goes wrong, or noState, and the first instance that does so there.
type earliest struct {
	state    uint32
	instance int
}

func (e *earliest) offer(state uint32, instance int) {
	if state < e.state || state == e.state && instance < e.instance {
		*e = earliest{state, instance}
	}
}

func (v *verdict) judge(p *pass, instance int) {
	property := &p.m.Properties[v.property]
	failure := noState
	fault := noState
	if args, ok := ArgumentsAt(property.Params, instance); ok {
		p.judgeStates(v.property, args)
		fault = p.firstFault(property)
		failure = p.firstFailure(property)
	}
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.judged++
	v.failure.offer(failure, instance)
	v.fault.offer(fault, instance)
}

// explainFault asks Judge again, to learn the check site.
func (v *verdict) explainFault(p *pass) witness.Finding {
	args, _ := ArgumentsAt(p.m.Properties[v.property].Params, v.fault.instance)
	p.ask(v.property, args)
	state := int(v.fault.state)
	w := p.call(machine.Judge, state, state+1)
	return witness.Finding{Site: w.Violations[0].Site, Property: v.property, Args: args, State: state}
}

// explain judges the failing instance again, which is cheaper than keeping the flags of all that might have won.
func (v *verdict) explain(p *pass) witness.Finding {
	property := &p.m.Properties[v.property]
	args, _ := ArgumentsAt(property.Params, v.failure.instance)
	p.judgeStates(v.property, args)
	state := p.firstFailure(property)
	if state != v.failure.state {
		panic("liveness: a property was judged differently the second time")
	}
	finding := witness.Finding{Site: -1, Property: v.property, Args: args, State: int(state)}
	if property.Kind == machine.KindGoal {
		finding.Trap = p.trap(state)
	} else {
		finding.Lasso = p.lasso(state)
	}
	return finding
}

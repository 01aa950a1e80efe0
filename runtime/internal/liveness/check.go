// Package liveness judges what takes the whole state graph to see: resting sets, goals and eventuallys.
// Every pass is linear in the graph, but for the refinement of fair marks, and none recurses.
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
	// Findings has those of the resting sets by site, then those of goal and eventually by property.
	Findings []witness.Finding
	// NotJudged lists the goals and eventuallys, in Schema.Properties, that a cut or a cancellation left open.
	NotJudged []int
	// Cover is the Worker.Cover of the routines that Check ran, to be merged with the search's.
	Cover []uint8
}

// Check judges a complete graph on up to threads goroutines; the result is the same for any number.
// If ctx ends first, it returns what was settled by then, and the context's error.
func Check(ctx context.Context, m *machine.Machine, g *Graph, threads int) (*Result, error) {
	c := &checker{m: m, g: g, ctx: ctx, fairMarks: hasFairMarks(m.Schema)}
	c.reversed = sync.OnceValue(func() *reversal { return reverse(ctx, g) })
	result := &Result{Cover: make([]uint8, len(m.CoveragePoints))}
	var jobs []job
	var resting []witness.Finding
	if m.Routines[machine.Rest] != nil {
		jobs = append(jobs, job{1, func(p *pass, _ int) { resting = p.judgeResting() }})
	}
	var verdicts []*verdict
	for i := range m.Properties {
		if needsGraph(&m.Properties[i]) {
			v := &verdict{property: i, state: noState}
			verdicts = append(verdicts, v)
			if !g.Cut {
				jobs = append(jobs, job{m.Properties[i].Params.Count, v.judge})
			}
		}
	}
	passes := c.runAll(jobs, threads)
	result.Findings = resting
	for _, v := range verdicts {
		judged := v.judged == m.Properties[v.property].Params.Count
		if judged && v.state != noState {
			judged = passes[0].try(func() { result.Findings = append(result.Findings, v.explain(passes[0])) })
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
	states, edges := int64(g.states), g.count
	const perPass, perRefinement, perReversedState, perReversedEdge = 17, 20, 8, 4
	passes := 1
	perState := int64(perPass)
	shared := int64(0)
	for i := range s.Properties {
		if property := &s.Properties[i]; needsGraph(property) {
			passes += min(property.Params.Count, threads)
			if property.Within >= 0 {
				shared = states*perReversedState + edges*perReversedEdge
			}
			if property.Kind == machine.KindEventually && hasFairMarks(s) {
				perState = perPass + perRefinement
			}
		}
	}
	return shared + int64(max(1, min(passes, threads)))*states*perState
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
	reversed  func() *reversal
	fairMarks bool
}

// job is count independent passes over the graph.
type job struct {
	count int
	run   func(p *pass, index int)
}

func (c *checker) runAll(jobs []job, threads int) []*pass {
	total := 0
	for _, j := range jobs {
		total += j.count
	}
	passes := make([]*pass, max(1, min(threads, total)))
	taken := make([]atomic.Int64, len(jobs))
	var group sync.WaitGroup
	for i := range passes {
		p := c.newPass()
		passes[i] = p
		group.Go(func() {
			p.try(func() {
				for k, j := range jobs {
					for index := int(taken[k].Add(1)) - 1; index < j.count; index = int(taken[k].Add(1)) - 1 {
						p.poll()
						j.run(p, index)
					}
				}
			})
		})
	}
	group.Wait()
	return passes
}

// verdict gathers the instances of a goal or eventually, and keeps the one that fails nearest.
type verdict struct {
	property int

	mutex    sync.Mutex
	judged   int
	state    uint32
	instance int
}

func (v *verdict) judge(p *pass, instance int) {
	state := noState
	if args, ok := ArgumentsAt(p.m.Properties[v.property].Params, instance); ok {
		state = p.firstFailure(v.property, args)
	}
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.judged++
	if state < v.state || state == v.state && instance < v.instance {
		v.state, v.instance = state, instance
	}
}

// explain judges the failing instance again, which is cheaper than keeping the flags of all that might have won.
func (v *verdict) explain(p *pass) witness.Finding {
	property := &p.m.Properties[v.property]
	args, _ := ArgumentsAt(property.Params, v.instance)
	finding := witness.Finding{Site: -1, Property: v.property, Args: args, State: int(p.firstFailure(v.property, args))}
	if property.Kind == machine.KindGoal {
		finding.Trap = p.trap(v.state)
	} else {
		finding.Lasso = p.lasso(v.state)
	}
	return finding
}

package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/fgc/fgc/runtime/internal/liveness"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/witness"
)

// findingName is what makes two violations one finding.
type findingName struct{ kind, name string }

func nameOf(site *machine.CheckSite) findingName { return findingName{site.Kind, site.Name} }

// judge fills in the findings, and the properties that could not be judged.
func (s *search) judge(ctx context.Context, result *Result) {
	var ofGraph *liveness.Result
	if s.graph != nil && !s.halted() {
		ofGraph = s.judgeGraph(ctx, result)
	}
	// Most searches find nothing, and need no tracer.
	tracer := sync.OnceValue(s.newTracer)
	for _, v := range s.firstViolations() {
		f := s.findingOfSite(v.site)
		if v.state == noState {
			result.Findings = append(result.Findings, f)
		} else {
			tracer().addFinding(result, f, v.state)
		}
	}
	if ofGraph != nil {
		for i := range ofGraph.Findings {
			found := &ofGraph.Findings[i]
			f := s.findingOfGraph(found)
			if s.fragile() && f.Kind == machine.KindFault {
				result.RedoWithoutSymmetry = true
			}
			tracer().addFinding(result, f, found.State)
		}
	}
	s.judgeRemaining(result, ofGraph != nil)
	result.Findings = shortestOfEach(result.Findings)
	if s.options.First {
		s.keepFirst(result)
	}
}

// addFinding adds a finding to the result, with a trace to the state that shows it.
func (t *tracer) addFinding(result *Result, f Finding, state int) {
	var err error
	f.Trace, err = t.traceTo(state)
	if err == nil && f.Violation.Site >= 0 && f.Violation.Args.Type == nil {
		f.Violation, err = t.explain(f.Trace, f.Violation.Site)
	}
	if err != nil {
		result.Err = errors.Join(result.Err, fmt.Errorf("tracing %s %s: %w", f.Kind, f.Name, err))
	}
	result.Findings = append(result.Findings, f)
}

// judgeGraph judges the properties that need the whole graph. It returns nil if there is no memory for that.
func (s *search) judgeGraph(ctx context.Context, result *Result) *liveness.Result {
	if s.graph.Len() != s.set.Len() {
		panic("explore: a finished search has states that are not in the graph")
	}
	if s.options.Progress != nil && time.Since(s.began) >= progressEvery {
		s.reportProgress(true)
	}
	s.graph.Initial = s.initial
	s.graph.Cut = result.Cut
	// Each thread needs memory of its own, so one may fit where all do not.
	for _, threads := range []int{s.options.Threads, 1} {
		bytes := s.graph.Footprint(s.Schema, threads)
		if !s.budget.Reserve(bytes) {
			continue
		}
		ofGraph, err := liveness.Check(ctx, s.Machine, s.graph, threads)
		s.budget.Release(bytes)
		if err != nil {
			s.haltIfContextEnded()
		}
		result.addCoverage(ofGraph.Cover)
		result.NotJudged = append(result.NotJudged, ofGraph.NotJudged...)
		return ofGraph
	}
	s.halt(MemoryCap)
	return nil
}

// firstViolations returns, for each kind and name, the violation with the shortest trace, and among those the earliest.
func (s *search) firstViolations() []violation {
	traceLength := func(v violation) int {
		if s.CheckSites[v.site].Step && v.state != noState {
			return v.depth + 1
		}
		return v.depth
	}
	sorted := slices.Clone(s.violations)
	slices.SortFunc(sorted, func(a, b violation) int {
		return cmp.Or(traceLength(a)-traceLength(b), a.state-b.state, a.site-b.site)
	})
	return firstOfEach(sorted, func(v violation) findingName { return nameOf(&s.CheckSites[v.site]) })
}

// firstOfEach keeps the first item of each name.
func firstOfEach[T any](items []T, nameOf func(T) findingName) []T {
	seen := map[findingName]bool{}
	var kept []T
	for _, item := range items {
		if name := nameOf(item); !seen[name] {
			seen[name] = true
			kept = append(kept, item)
		}
	}
	return kept
}

// shortestOfEach sorts findings by the length of their traces, and keeps the first of each kind and name.
func shortestOfEach(findings []Finding) []Finding {
	length := func(f Finding) int {
		if f.Trace == nil {
			return math.MaxInt
		}
		return f.Trace.Skipped + len(f.Trace.Steps)
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(length(a), length(b)) })
	return firstOfEach(findings, func(f Finding) findingName { return findingName{f.Kind, f.Name} })
}

// keepFirst drops all findings but one. The others' properties are listed as not judged, lest they seem to hold.
func (s *search) keepFirst(result *Result) {
	if len(result.Findings) < 2 {
		return
	}
	s.halt(FirstFinding)
	for _, dropped := range result.Findings[1:] {
		if dropped.Property >= 0 && dropped.Property != result.Findings[0].Property {
			result.NotJudged = append(result.NotJudged, dropped.Property)
		}
	}
	slices.Sort(result.NotJudged)
	result.NotJudged = slices.Compact(result.NotJudged)
	result.Findings = result.Findings[:1]
}

func (s *search) findingOfGraph(found *witness.Finding) (f Finding) {
	if found.Site < 0 {
		f = s.findingOfProperty(found.Property, found.Args)
	} else {
		f = s.findingOfSite(found.Site)
		f.Violation.Args = found.Args
	}
	// A fault on the right of a `leadsto` shows in its state alone.
	if found.Site < 0 || found.Property < 0 {
		f.Liveness = found
	}
	return f
}

func (s *search) findingOfSite(site int) Finding {
	check := &s.CheckSites[site]
	return Finding{Kind: check.Kind, Name: check.Name, Property: check.Property, Violation: machine.ViolationEvent{Site: site}}
}

// findingOfProperty is the finding of a property that has no check site.
func (s *search) findingOfProperty(index int, args machine.Value) Finding {
	property := &s.Properties[index]
	return Finding{Kind: property.Kind, Name: property.Name, Property: index, Violation: machine.ViolationEvent{Site: -1, Args: args}}
}

// judgeRemaining judges each reachable and `expect some` by its coverage points, and lists the properties that the
// search was too short to judge.
func (s *search) judgeRemaining(result *Result, graphJudged bool) {
	for i := range s.Properties {
		notJudged := false
		switch property := &s.Properties[i]; property.Kind {
		case machine.KindReachable, machine.KindExpect:
			args, unmet := firstUnmet(property, result.Covered)
			// It may yet be met in the states that a stop or a cut has hidden.
			notJudged = unmet && (s.halted() || result.Cut)
			if unmet && !notJudged {
				result.Findings = append(result.Findings, s.findingOfProperty(i, args))
			}
		case machine.KindGoal, machine.KindEventually:
			notJudged = !graphJudged
		case machine.KindSettled:
			failed := slices.ContainsFunc(result.Findings, func(f Finding) bool { return f.Property == i })
			notJudged = s.graph != nil && s.halted() && !failed
		}
		if notJudged {
			result.NotJudged = append(result.NotJudged, i)
		}
	}
	slices.Sort(result.NotJudged)
}

// firstUnmet returns the first arguments of a property whose coverage point was never reached.
func firstUnmet(property *machine.Property, covered []bool) (args machine.Value, unmet bool) {
	for index := range property.Params.Count {
		if covered[property.Point+index] {
			continue
		}
		if args, isValue := liveness.ArgumentsAt(property.Params, index); isValue {
			return args, true
		}
	}
	return machine.Value{}, false
}

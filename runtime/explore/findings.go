package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/fgc/fgc/runtime/internal/liveness"
	"github.com/fgc/fgc/runtime/machine"
)

// findingName is what makes two raises one finding.
type findingName struct{ kind, name string }

func nameOf(site *machine.CheckSite) findingName { return findingName{site.Kind, site.Name} }

// judge fills in the findings, and the properties that could not be judged.
func (s *search) judge(ctx context.Context, result *Result) {
	var whole *liveness.Result
	if s.graph != nil && !s.halted() {
		whole = s.judgeGraph(ctx, result)
	}
	var t *tracer
	trace := func(f *Finding, state int) {
		if t == nil {
			t = s.newTracer()
		}
		var err error
		f.Trace, err = t.traceTo(state)
		if err == nil && f.Raise.Site >= 0 {
			f.Raise, err = t.explain(f.Trace, f.Raise.Site)
		}
		if err != nil {
			result.Err = errors.Join(result.Err, fmt.Errorf("tracing %s %s: %w", f.Kind, f.Name, err))
		}
		result.Findings = append(result.Findings, *f)
	}
	for _, raised := range s.firstRaises() {
		if f := s.raisedAt(raised.site); raised.state == noState {
			result.Findings = append(result.Findings, f)
		} else {
			trace(&f, raised.state)
		}
	}
	if whole != nil {
		for i := range whole.Findings {
			found := &whole.Findings[i]
			f := s.failed(found.Property, found.Args)
			if found.Site >= 0 {
				f = s.raisedAt(found.Site)
			}
			f.Liveness = found
			result.RedoWithoutSymmetry = result.RedoWithoutSymmetry || s.fragile() && f.Kind == machine.KindFault
			trace(&f, found.State)
		}
	}
	s.judgeByCoverage(result, whole != nil)
	result.Findings = shortestOfEach(result.Findings)
	if s.options.First {
		s.keepFirst(result)
	}
}

func (s *search) judgeGraph(ctx context.Context, result *Result) *liveness.Result {
	if s.options.Progress != nil && time.Since(s.began) >= progressEvery {
		s.reportProgress(true)
	}
	s.graph.Initial, s.graph.Cut = s.initial, result.Cut
	for _, threads := range []int{s.options.Threads, 1} {
		if bytes := s.graph.Footprint(s.Schema, threads); s.budget.Reserve(bytes) {
			whole, err := liveness.Check(ctx, s.Machine, s.graph, threads)
			s.budget.Reserve(-bytes)
			result.cover(whole.Cover)
			if err != nil {
				s.ended()
			}
			result.NotJudged = append(result.NotJudged, whole.NotJudged...)
			return whole
		}
	}
	s.halt(MemoryCap)
	return nil
}

// firstRaises has, for each kind and name, the raise with the shortest trace, and among those the earliest.
func (s *search) firstRaises() []raise {
	all := slices.Clone(s.raises)
	length := func(r raise) int { return r.depth + int(machine.Bit(s.CheckSites[r.site].Step && r.state != noState)) }
	slices.SortFunc(all, func(a, b raise) int {
		return cmp.Or(cmp.Compare(length(a), length(b)), cmp.Compare(a.state, b.state), cmp.Compare(a.site, b.site))
	})
	return firstOfEach(all, func(r raise) findingName { return nameOf(&s.CheckSites[r.site]) })
}

func firstOfEach[T any](items []T, name func(T) findingName) []T {
	seen := map[findingName]bool{}
	var kept []T
	for _, item := range items {
		if !seen[name(item)] {
			seen[name(item)], kept = true, append(kept, item)
		}
	}
	return kept
}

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

// keepFirst drops all findings but one. The properties of the others must not look as if they held.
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
	result.Findings, result.NotJudged = result.Findings[:1], slices.Compact(result.NotJudged)
}

func (s *search) raisedAt(site int) Finding {
	at := &s.CheckSites[site]
	return Finding{Kind: at.Kind, Name: at.Name, Property: at.Property, Raise: machine.Violate{Site: site}}
}

// failed is the finding of a property that no site raises.
func (s *search) failed(property int, args machine.Value) Finding {
	f := Finding{Property: property, Raise: machine.Violate{Site: -1, Args: args}}
	if property >= 0 {
		f.Kind = s.Properties[property].Kind
		f.Name = s.Properties[property].Name
	}
	return f
}

// judgeByCoverage judges each reachable and `expect some`, and lists what the search was too short to judge.
func (s *search) judgeByCoverage(result *Result, graphJudged bool) {
	for i := range s.Properties {
		open := false
		switch property := &s.Properties[i]; property.Kind {
		case machine.KindReachable, machine.KindExpect:
			args, unmet := firstUnmet(property, result.Covered)
			open = unmet && (s.halted() || result.Cut)
			if unmet && !open {
				result.Findings = append(result.Findings, s.failed(i, args))
			}
		case machine.KindGoal, machine.KindEventually:
			open = !graphJudged
		case machine.KindSettled:
			open = s.graph != nil && s.halted() && !slices.ContainsFunc(result.Findings, func(f Finding) bool { return f.Property == i })
		}
		if open {
			result.NotJudged = append(result.NotJudged, i)
		}
	}
	slices.Sort(result.NotJudged)
}

func firstUnmet(property *machine.Property, covered []bool) (args machine.Value, unmet bool) {
	for index, reached := range covered[property.Point:][:property.Params.Count] {
		if !reached {
			if args, isValue := liveness.ArgumentsAt(property.Params, index); isValue {
				return args, true
			}
		}
	}
	return machine.Value{}, false
}

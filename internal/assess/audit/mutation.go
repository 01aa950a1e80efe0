package audit

// A property is tested once some mutant breaks it. Each mutant is explored with only the properties that are still
// untested, and with no contracts, because a path ends at its first finding and would hide the rest. Mutants get a
// small cap on states first, and only those that reach it get a larger one. They go in rounds of a fixed size, so
// the result does not depend on the number of cores.

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
	"github.com/fgc/fgc/verify"
)

const (
	roundSize = 4
	smallCap  = 5_000
	// Each cap is this many times the one before, up to this many times the model's own states.
	capFactor = 10
)

// Mutation is what mutants showed about the properties that the model itself does not break.
type Mutation struct {
	Mutants int `json:"mutants"` // how many were tried and compiled
	// Unfinished is how many were not explored to the end, or not at all, while a property was still untested.
	Unfinished int       `json:"unfinished"`
	Properties []Mutated `json:"properties"`
}

// Mutated is a property, and the first mutant that breaks it, if any does.
type Mutated struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	report.Place
	BrokenBy *Mistake `json:"broken_by"`
	// NotJudged is how many mutants had a fault or the like that left it open.
	NotJudged int `json:"not_judged"`
}

// Mistake describes a mutant.
type Mistake struct {
	What string `json:"what"`
	report.Place
}

// gaps has one gap for each property that no mutant breaks.
func (m Mutation) gaps() (gaps []report.Gap) {
	for _, p := range m.Properties {
		if p.BrokenBy != nil {
			continue
		}
		message := fmt.Sprintf("%s %s is broken by none of %s, so it may hold whatever the model does",
			p.Kind, p.Name, report.Count(m.Mutants, "mutant"))
		if p.NotJudged > 0 {
			message += fmt.Sprintf("; in %d another finding kept it from being judged", p.NotJudged)
		}
		if m.Unfinished > 0 {
			message += fmt.Sprintf("; %d did not finish within the budget", m.Unfinished)
		}
		gaps = append(gaps, report.Gap{Kind: GapUntestedProperty, Name: p.Name, Message: message, Place: p.Place})
	}
	return gaps
}

// trial is the state of testing one model's properties by mutation.
type trial struct {
	model     *verify.Model
	options   verify.Options        // for the search of each mutant
	disarmed  []diag.Edit           // the edits that take the contracts and asserts out of each mutant
	pending   []*typecheck.Property // the properties that no mutant has broken yet
	brokenBy  map[*typecheck.Property]*Mistake
	notJudged map[string]int // by property, how many mutants left it not judged
}

// outcome is what exploring one mutant showed.
type outcome struct {
	compiles, unfinished bool
	broken               []*typecheck.Property
	notJudged            []report.Property
	err                  error
}

func newTrial(m *verify.Model, properties []*typecheck.Property, options Options) *trial {
	t := &trial{
		model:     m,
		disarmed:  disarm(m.Checked),
		pending:   properties,
		brokenBy:  map[*typecheck.Property]*Mistake{},
		notJudged: map[string]int{},
	}
	// Compiling a mutant would take longer than interpreting it. The mutants of a round share the cores and the memory.
	t.options.Engine = verify.Interpreted
	t.options.Threads = 1
	t.options.MaxMemory = (options.MaxMemory + roundSize - 1) / roundSize
	t.options.Status = options.Status
	return t
}

// mutate looks, until the context ends, for a mutant that breaks each property that the search did not.
func mutate(ctx context.Context, m *verify.Model, search *report.Report, options Options) (Mutation, error) {
	unbroken := unbrokenIn(search, m.Checked.Properties)
	mutants := mutantsOf(m.Checked)
	relevantFirst(mutants, unbroken)
	if search.Cut {
		// What the findings hid must not be put down to a mutant, so the first one changes nothing.
		mutants = slices.Insert(mutants, 0, mutant{what: "the paths go on past the findings"})
	}

	t := newTrial(m, unbroken, options)
	limit := int64(smallCap)
	largest := capFactor * max(search.States, smallCap)
	compiled, unfinished, err := t.rounds(ctx, mutants, limit)
	for err == nil && limit < largest && len(t.pending) > 0 {
		limit = min(limit*capFactor, largest)
		_, unfinished, err = t.rounds(ctx, unfinished, limit)
	}

	result := Mutation{Mutants: compiled, Properties: []Mutated{}}
	if len(t.pending) > 0 {
		result.Unfinished = len(unfinished)
	}
	for _, p := range unbroken {
		result.Properties = append(result.Properties, Mutated{
			Kind: p.Decl.Keyword, Name: p.Name, Place: placeOf(m, p.Ident),
			BrokenBy: t.brokenBy[p], NotJudged: t.notJudged[p.Name],
		})
	}
	return result, err
}

// unbrokenIn lists the properties that did not fail in a search.
func unbrokenIn(search *report.Report, properties []*typecheck.Property) (unbroken []*typecheck.Property) {
	failed := map[string]bool{}
	for _, p := range search.Properties {
		if p.Status == report.Fails {
			failed[p.Name] = true
		}
	}
	for _, p := range properties {
		if !failed[p.Name] {
			unbroken = append(unbroken, p)
		}
	}
	return unbroken
}

// splitBroken separates the properties that a search found false. One that only faults is not broken.
func splitBroken(properties []*typecheck.Property, r *report.Report) (broken, unbroken []*typecheck.Property) {
	for _, p := range properties {
		refutes := func(f report.Finding) bool { return f.Kind == p.Decl.Keyword && f.Name == p.Name }
		if slices.ContainsFunc(r.Findings, refutes) {
			broken = append(broken, p)
		} else {
			unbroken = append(unbroken, p)
		}
	}
	return broken, unbroken
}

// rounds explores mutants until every property is tested.
func (t *trial) rounds(
	ctx context.Context, mutants []mutant, maxStates int64,
) (compiled int, unfinished []mutant, err error) {
	t.options.MaxStates = maxStates
	for first := 0; first < len(mutants) && len(t.pending) > 0; first += roundSize {
		if t.options.Status != nil {
			untested := report.Count(len(t.pending), "property")
			t.options.Status(fmt.Sprintf("mutant %d of %d, %s untested", first+1, len(mutants), untested))
		}
		round := mutants[first:min(first+roundSize, len(mutants))]
		outcomes := make([]outcome, len(round))
		var explorers sync.WaitGroup
		for i := range round {
			explorers.Go(func() { outcomes[i] = t.explore(ctx, round[i], t.pending) })
		}
		explorers.Wait()
		for i, o := range outcomes {
			if o.err != nil {
				return 0, nil, fmt.Errorf("exploring the mutant where %s: %w", round[i].what, o.err)
			}
			if o.compiles {
				compiled++
			}
			if o.unfinished {
				unfinished = append(unfinished, round[i])
			}
			t.record(round[i], o)
		}
	}
	return compiled, unfinished, nil
}

// record credits a mutant with the pending properties that it breaks.
func (t *trial) record(m mutant, o outcome) {
	for _, p := range o.notJudged {
		if !o.unfinished {
			t.notJudged[p.Name]++
		}
	}
	for _, p := range o.broken {
		if i := slices.Index(t.pending, p); i >= 0 {
			t.pending = slices.Concat(t.pending[:i], t.pending[i+1:])
			t.brokenBy[p] = &Mistake{m.what, placeOf(t.model, m.edit.Span)}
		}
	}
}

// explore searches one mutant for the pending properties. A path ends at its first finding, which may hide another,
// so the search is repeated without the broken properties for as long as that could show more.
func (t *trial) explore(ctx context.Context, m mutant, pending []*typecheck.Property) (o outcome) {
	if ctx.Err() != nil {
		return outcome{unfinished: true}
	}
	files := applied(t.model.Checked.Files, append(slices.Clip(t.disarmed), m.edit))
	if files == nil {
		return o
	}
	for {
		variant, _ := t.model.Variant(keepOnly(files, pending), t.model.Source.Options)
		if variant == nil {
			return o
		}
		r, err := variant.Search(ctx, t.options)
		if err != nil {
			return outcome{err: err}
		}
		broken, unbroken := splitBroken(pending, r)
		o.compiles = true
		o.unfinished = r.Stopped != ""
		o.broken = append(o.broken, broken...)
		o.notJudged = r.NotJudged
		if !r.Cut || len(broken) == 0 || len(unbroken) == 0 {
			return o
		}
		pending = unbroken
	}
}

// Package compare says what a change to a model does to its checks.
//
// It pairs the declarations of the two versions (match.go), and lists what differs in the checks (checks.go,
// asserts.go, scenarios.go), the bounds (bounds.go) and the assumptions (assumptions.go, world.go). Each change
// comes with the edits that undo it in the new model (writer.go). Searching the model so restored shows what the change hides
// (trial.go). Where it hides nothing, a changed check is still a weakening unless the new checks imply it (implies.go).
// So is a check that the new behaviour no longer puts to the test (vacuity.go).
package compare

import (
	"context"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

// Verdict sums up a comparison.
type Verdict string

// The verdicts. Invalid says that the new version has errors, or that a version could not be read.
const (
	Clean     Verdict = "clean"
	Undecided Verdict = "undecided"
	Invalid   Verdict = "invalid"
	Weakened  Verdict = "weakened"
)

// Worse is the verdict of two that matters more.
func Worse(a, b Verdict) Verdict {
	order := []Verdict{Clean, Undecided, Weakened, Invalid}
	if slices.Index(order, b) > slices.Index(order, a) {
		return b
	}
	return a
}

// ExitStatus is the verdict's exit status.
func (v Verdict) ExitStatus() int {
	return map[Verdict]int{
		Clean: report.ExitPass, Weakened: report.ExitFail, Invalid: report.ExitBadInput, Undecided: report.ExitIncomplete,
	}[v]
}

// Effect is what one change does.
type Effect string

// The effects.
const (
	// Hides says that the new model fails once the change is undone.
	Hides Effect = "hides"
	// Weakens says that less is checked, though no failure was found behind the change.
	Weakens Effect = "weakens"
	Unknown Effect = "undecided"
	Keeps   Effect = "keeps"
)

func (e Effect) isWeakening() bool { return e == Hides || e == Weakens }

// Kind is what a change is to.
type Kind string

// The kinds.
const (
	Check      Kind = "check"
	Scenario   Kind = "scenario"
	Bound      Kind = "bound"
	Assumption Kind = "assumption"
	Model      Kind = "model"
)

// Change is one difference that bears on the checks.
type Change struct {
	Kind Kind `json:"kind"`
	// Subject is such as "invariant Once", and How such as "removed" or "lowered".
	Subject string `json:"subject"`
	How     string `json:"change"`
	Old     string `json:"old,omitempty"`
	New     string `json:"new,omitempty"`
	Effect  Effect `json:"effect"`
	Note    string `json:"note,omitempty"`
	// Place is in the new version, or in the old for what was removed.
	report.Place

	// undo is nil where no search can tell the difference, or where obstacle says why none can be made.
	undo     *restoration
	obstacle string
	// implied says whether the new checks ask as much as this one did. It is nil for all but checks.
	implied func() answer
}

// Counterexample is a failure that the old checks find in the new behaviour, and the new checks do not.
type Counterexample struct {
	HiddenBy []string `json:"hidden_by"`
	Scenario string   `json:"scenario,omitempty"`
	report.Finding
}

// Result is what a change does to the checks of one model.
type Result struct {
	Verdict Verdict          `json:"verdict"`
	Changes []*Change        `json:"changes"`
	Hidden  []Counterexample `json:"hidden"`
	// Notes say what kept the comparison as a whole from being decided.
	Notes []string `json:"notes,omitempty"`
}

func newResult(verdict Verdict, notes ...string) *Result {
	return &Result{Verdict: verdict, Changes: []*Change{}, Hidden: []Counterexample{}, Notes: notes}
}

// comparison is the state of comparing two versions of a model.
type comparison struct {
	ctx      context.Context
	options  verify.Options
	old, new *version
	// newOf and oldOf pair what the two versions declare.
	newOf, oldOf map[object]object
	// sizes are the old constants and types that say how much is explored, as opposed to what must hold.
	sizes map[object]bool
	// listed are the old constants and types that have a change of their own.
	listed map[object]bool
	// kept are the new model's checks that the old one has too.
	kept map[ast.Node]bool
	// unchanged are the old scenarios that the new model has too.
	unchanged []*restoration
	result    *Result
}

// Models compares two versions of a model. The caps apply to each search. When the context ends, what is left is
// undecided. No search is made if the versions differ only in layout and names.
func Models(ctx context.Context, before, after *verify.Model, options verify.Options) (*Result, error) {
	options.First = false
	c := &comparison{
		ctx: ctx, options: options, result: newResult(Clean),
		newOf: map[object]object{}, oldOf: map[object]object{}, listed: map[object]bool{}, kept: map[ast.Node]bool{},
	}
	var err error
	if c.old, err = newVersion(before); err != nil {
		return nil, err
	}
	if c.new, err = newVersion(after); err != nil {
		return nil, err
	}
	c.match()
	c.findSizes()
	c.properties()
	c.behaviourChecks()
	c.scenarios()
	c.bounds()
	c.assumptions()
	if err := c.decide(); err != nil {
		return nil, err
	}
	if err := c.vacuity(); err != nil {
		return nil, err
	}
	c.result.sumUp()
	return c.result, nil
}

// Sources loads two versions of a model, and compares them. If the old one has errors, the result is undecided.
func Sources(ctx context.Context, before, after verify.Source, options verify.Options) (*Result, error) {
	now, problems := verify.Load(after)
	if now == nil {
		return nil, &verify.BadModel{Diagnostics: problems}
	}
	return Since(ctx, before, now, options)
}

// Since is Sources, for a new version that has been loaded.
func Since(ctx context.Context, before verify.Source, after *verify.Model, options verify.Options) (*Result, error) {
	then, problems := verify.Load(before)
	if then == nil {
		return newResult(Undecided, "the old version has errors, so its checks cannot be run: "+firstError(problems)), nil
	}
	return Models(ctx, then, after, options)
}

// add records a change to a node of one of the versions.
func (c *comparison) add(v *version, at ast.Node, change *Change) *Change {
	change.Place = v.placeOf(at)
	c.result.Changes = append(c.result.Changes, change)
	return change
}

func (r *Result) sumUp() {
	if len(r.Notes) > 0 {
		r.Verdict = Undecided
	}
	if len(r.Hidden) > 0 {
		r.Verdict = Weakened
	}
	for _, change := range r.Changes {
		switch change.Effect {
		case Hides, Weakens:
			r.Verdict = Weakened
		case Unknown:
			r.Verdict = Worse(r.Verdict, Undecided)
		case Keeps:
		}
	}
}

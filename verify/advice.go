package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/runtime/standalone"
)

// Advice is bounded by counts and not by time, so that the same model always gets the same hints.
const (
	// trialStates is the most states that all the trials for one report explore together.
	trialStates = 50_000
	// mostTrials is how many edited models are searched for one report.
	mostTrials = 12
	// mostRounds is how many remedies of fairness are piled up, where each leaves another fair path.
	mostRounds = 3
)

// obliged is the condition of a hint that may be about other steps than the one that its finding lists.
const obliged = "If the steps that this obliges do happen in the end"

// adviser tries the remedies that a report proposes on edited copies of its model.
type adviser struct {
	model    *Model
	original *report.Report
	options  standalone.Options
	// trials has what has been tried, by its declarations.
	trials map[string]*trial
	// statesLeft is what remains of trialStates.
	statesLeft int64
}

// trial is the search of a model with more declarations.
type trial struct {
	*report.Report
	// advice says what was declared, as instructions.
	advice []string
}

// advise gives a hint for each remedy that is seen to remove its finding, and drops the others.
func (m *Model) advise(ctx context.Context, r *report.Report, options standalone.Options) {
	a := &adviser{model: m, original: r, trials: map[string]*trial{}, statesLeft: trialStates}
	a.options = standalone.Options{Threads: 1, MaxMemory: options.MaxMemory}
	if options.MaxTime > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, options.MaxTime)
		defer cancel()
	}
	if r.States <= trialStates && (r.Stopped == "" || r.Stopped == report.StoppedAtFirst) {
		for i := range r.Findings {
			finding := &r.Findings[i]
			finding.Hints = append(finding.Hints, a.hintsFor(ctx, finding)...)
		}
	}
	dropRemedies(r)
}

func dropRemedies(r *report.Report) {
	for i := range r.Findings {
		r.Findings[i].Untried = nil
	}
}

// hintsFor tries a finding's remedies. Of those that declare fairness, it gives only the first that works.
func (a *adviser) hintsFor(ctx context.Context, finding *report.Finding) (hints []string) {
	hasFairness := false
	for _, remedy := range finding.Untried {
		if hasFairness && isFairness(remedy) {
			continue
		}
		if hint := a.hintFor(ctx, finding, remedy); hint != "" {
			hints = append(hints, hint)
			hasFairness = hasFairness || isFairness(remedy)
		}
	}
	return hints
}

// hintFor is the hint for a remedy, or empty if it does not work.
func (a *adviser) hintFor(ctx context.Context, finding *report.Finding, remedy report.Remedy) string {
	condition := remedy.If
	declarations := remedy.Declarations
	if declarations[len(declarations)-1].Kind == report.DeclareNewFairMark {
		condition = obliged
	}
	for range mostRounds {
		var t *trial
		for _, placed := range a.model.placings(declarations) {
			if t = a.try(ctx, placed); t != nil && sameFinding(t.Report, finding) == nil {
				break
			}
		}
		if t == nil {
			return ""
		}
		left := sameFinding(t.Report, finding)
		if left == nil {
			if !a.isCure(t, finding, remedy) {
				return ""
			}
			return condition + ", " + strings.Join(t.advice, " and ") + ". With that, this finding is gone."
		}
		next := slices.IndexFunc(left.Untried, isFairness)
		if !isFairness(remedy) || next < 0 {
			return ""
		}
		more := left.Untried[next]
		isDeclared := func(d report.Declaration) bool { return slices.Contains(declarations, d) }
		if slices.ContainsFunc(more.Declarations, isDeclared) {
			return ""
		}
		condition = obliged
		declarations = slices.Concat(declarations, more.Declarations)
	}
	return ""
}

// try searches the model with more declarations. It returns nil if they do not apply, or if the search is too large.
func (a *adviser) try(ctx context.Context, declarations []report.Declaration) *trial {
	key := trialKey(declarations)
	t, tried := a.trials[key]
	if tried || len(a.trials) == mostTrials || a.statesLeft <= 0 || ctx.Err() != nil {
		return t
	}
	a.trials[key] = nil
	edited, advice := a.model.declaring(declarations)
	if edited == nil {
		return nil
	}
	// What a trial's passes rest on is never shown, and would take more searches.
	edited.Schema.Allowances = nil
	stepped := edited.UnoptimisedMachine
	if a.original.States > firstPassStates {
		stepped = edited.Machine
	}
	options := Options{Options: a.options}
	options.MaxStates = a.statesLeft
	r, err := edited.search(ctx, stepped(), options)
	if err != nil {
		return nil
	}
	a.statesLeft -= r.States
	if r.Stopped == "" {
		a.trials[key] = &trial{r, advice}
	}
	return a.trials[key]
}

// trialKey is the same for the same declarations in any order.
func trialKey(declarations []report.Declaration) string {
	var parts []string
	for _, d := range declarations {
		parts = append(parts, fmt.Sprint(d))
	}
	slices.Sort(parts)
	return fmt.Sprint(parts)
}

// isCure reports whether a trial in which a finding does not occur has removed it, and has done no harm.
func (a *adviser) isCure(t *trial, finding *report.Finding, remedy report.Remedy) bool {
	if slices.ContainsFunc(t.NotJudged, func(p report.Property) bool { return p.Name == finding.Name }) {
		return false
	}
	// A search that stopped at its first finding knows nothing of the other findings, or of gaps.
	if a.original.Stopped != "" {
		return len(t.Findings) == 0
	}
	for i := range t.Findings {
		// What lay beyond a cut, or was not judged for it, may have been there all along.
		uncovered := a.original.Cut && !t.Cut && isProgress(t.Findings[i].Kind)
		if sameFinding(a.original, &t.Findings[i]) == nil && !uncovered {
			return false
		}
	}
	if slices.ContainsFunc(t.Gaps, a.isNewlyDead) {
		return false
	}
	return isFairness(remedy) || !a.hidesAnother(t, remedy)
}

// isNewlyDead reports whether a trial's gap is about code, or a premise, that the original search is known to reach.
func (a *adviser) isNewlyDead(gap report.Gap) bool {
	// An edit moves the columns of a line.
	isHere := func(place report.Place) bool { return place.File == gap.File && place.Line == gap.Line }
	isSame := func(old report.Gap) bool { return old.Kind == gap.Kind && isHere(old.Place) }
	if slices.ContainsFunc(a.original.Gaps, isSame) || slices.ContainsFunc(a.original.CutOff, isHere) {
		return false
	}
	return machine.IsUnreached(gap.Kind) || gap.Kind == "vacuous_premise" && !a.original.Cut
}

// hidesAnother reports whether a trial has lost a finding whose own trace does not call for the remedy.
func (a *adviser) hidesAnother(t *trial, remedy report.Remedy) bool {
	isSame := func(other report.Remedy) bool { return slices.Equal(other.Declarations, remedy.Declarations) }
	return slices.ContainsFunc(a.original.Findings, func(other report.Finding) bool {
		return sameFinding(t.Report, &other) == nil && !slices.ContainsFunc(other.Untried, isSame)
	})
}

// sameFinding is the finding of a report with the kind and name of another, or nil.
func sameFinding(r *report.Report, wanted *report.Finding) *report.Finding {
	for i, finding := range r.Findings {
		if finding.Kind == wanted.Kind && finding.Name == wanted.Name {
			return &r.Findings[i]
		}
	}
	return nil
}

func isProgress(kind string) bool { return kind == machine.KindGoal || kind == machine.KindEventually }

func isFairness(remedy report.Remedy) bool {
	kind := remedy.Declarations[0].Kind
	return kind == report.DeclareFair || kind == report.DeclareFairMark || kind == report.DeclareNewFairMark
}

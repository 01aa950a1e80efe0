package audit

// Bounds that rule out the very thing that the intent says the model is up against.

import (
	"regexp"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/typecheck"
)

// exclusion is a bound, and what cannot happen under it.
type exclusion struct {
	subject string // the bound's keyword, or the name of what it bounds
	reason  string
	topics  []*topic
}

// exclusions adds a gap for each bound that rules out a threat, unless the intent admits it.
func (r *review) exclusions() {
	reported := map[string]bool{}
	for _, t := range threatsOf(r.model) {
		for _, e := range slices.Concat(r.noCrash(t), r.noOverlap(t), r.noRepeat(t), r.noSecondIdentity(t)) {
			if reported[e.reason] || admission(r.model, e.subject, e.topics...) != "" {
				continue
			}
			reported[e.reason] = true
			r.gap(GapExcludedRisk, e.subject, t.entry, "the intent names %s, but %s; raise the bound, or `assume` it",
				t.quote, e.reason)
		}
	}
}

// isActedOut reports whether an action or a mark is named for some trouble, which the model then brings about itself.
func (r *review) isActedOut(trouble *pattern) bool {
	isAction := func(b *typecheck.Behaviour) bool { return trouble.MatchString(wordsOf(b.Name)) }
	isMark := func(m *typecheck.Mark) bool { return trouble.MatchString(wordsOf(m.Name)) }
	return slices.ContainsFunc(behavioursOf(r.model, ast.Action), isAction) || slices.ContainsFunc(r.model.Marks, isMark)
}

func (r *review) noCrash(t threat) []exclusion {
	hasRuns := len(behavioursOf(r.model, ast.Flow)) > 0
	if !crash.named.MatchString(t.words) || r.model.Crashes > 0 || !hasRuns || r.isActedOut(crash.named) {
		return nil
	}
	return []exclusion{{"crashes", "under `crashes 0` no run crashes", []*topic{crash}}}
}

func (r *review) noOverlap(t threat) []exclusion {
	flows := behavioursOf(r.model, ast.Flow)
	if !overlap.named.MatchString(t.words) || len(flows) == 0 {
		return nil
	}
	if r.model.Serial {
		return []exclusion{{"serial", "under `serial` no two runs overlap", []*topic{overlap}}}
	}
	// A run can still race with another flow or an action. Only a retry or a duplicate has to race with its own kind.
	withItself := deliberateRepeat.MatchString(t.words)
	hasRivals := len(flows) > 1 || len(behavioursOf(r.model, ast.Action)) > 0
	if hasRivals && !withItself {
		return nil
	}
	for _, flow := range flows {
		if !r.runsAlone(flow, withItself) {
			return nil
		}
	}
	reason := "under " + r.soleRunClause(flows[0]) + " no two runs of " + flows[0].Name + " overlap"
	return []exclusion{{flows[0].Name, reason + forSameArguments(r.concurrencyOf(flows[0])), []*topic{overlap}}}
}

func (r *review) concurrencyOf(flow *typecheck.Behaviour) *typecheck.Quota {
	if flow.Concurrency != nil {
		return flow.Concurrency
	}
	return &typecheck.Quota{N: int64(r.model.Concurrency)}
}

// runsAlone reports whether a flow never has two runs in flight, or never two with the same arguments.
func (r *review) runsAlone(flow *typecheck.Behaviour, sameArguments bool) bool {
	return allowsOne(flow, r.concurrencyOf(flow), sameArguments) || allowsOne(flow, flow.Limit, sameArguments)
}

func (r *review) soleRunClause(flow *typecheck.Behaviour) string {
	if r.concurrencyOf(flow).N == 1 {
		return "`concurrency 1`"
	}
	return "`limit 1`"
}

func forSameArguments(quota *typecheck.Quota) string {
	if quota.Each {
		return " with the same arguments"
	}
	return ""
}

// allowsOne reports whether a quota, which may be nil, allows a single run in all, or one for the same arguments.
func allowsOne(b *typecheck.Behaviour, quota *typecheck.Quota, sameArguments bool) bool {
	if quota == nil || quota.N > 1 {
		return false
	}
	varies := slices.ContainsFunc(b.Params, func(param *typecheck.Local) bool { return param.Type.Count > 1 })
	return sameArguments || !quota.Each || !varies
}

func (r *review) noRepeat(t threat) []exclusion {
	starters := behavioursOf(r.model, ast.Flow)
	if len(starters) == 0 {
		starters = behavioursOf(r.model, ast.Action)
	}
	deliberate := deliberateRepeat.MatchString(t.words)
	applies := deliberate && len(starters) > 0 || repetition.named.MatchString(t.words) && len(starters) == 1
	if !applies || r.isActedOut(deliberateRepeat) {
		return nil
	}
	for _, b := range starters {
		if !allowsOne(b, b.Limit, deliberate) || r.repeatsWithinRun(b) {
			return nil
		}
	}
	first := starters[0]
	reason := "under `limit 1` " + first.Name + " starts once" + forSameArguments(first.Limit) + ", and repeats no call"
	return []exclusion{{first.Name, reason, []*topic{repetition}}}
}

// noSecondIdentity finds the id types of size one of which a threat needs two: "another order", or "workers that race".
func (r *review) noSecondIdentity(t threat) (found []exclusion) {
	const several = `two|three|both|second|another|other|different|several|many|multiple|wrong|concurrent|competing`
	for _, id := range r.model.IDs() {
		if id.Type.Count > 1 {
			continue
		}
		noun := regexp.QuoteMeta(wordsOf(id.Name))
		counted := anyOf(`(` + several + `) (\w+ )?` + noun + `(e?s)?`).MatchString(t.words)
		racing := anyOf(noun+`e?s`).MatchString(t.words) && overlap.named.MatchString(t.words)
		if counted || racing {
			found = append(found, exclusion{id.Name, "under `id " + id.Name + " = 1` there is no second one", nil})
		}
	}
	return found
}

package audit

import (
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// Risk is a risk that the intent names, and the checks that bear on it.
type Risk struct {
	Name   string   `json:"name"`
	Checks []string `json:"checks"`
}

// rule says which checks bear on a risk, and what is wanted if none does. It goes by what a check reads, and never by
// its name.
type rule struct {
	bears func(check) bool
	want  string
}

// risk lists the checks that bear on a risk, and adds a gap if there are none.
func (r *review) risk(name *ast.Ident, checks []check) {
	rule := r.ruleFor(name.Name)
	risk := Risk{Name: name.Name, Checks: []string{}}
	for _, c := range checks {
		if rule.bears(c) {
			risk.Checks = append(risk.Checks, c.String())
		}
	}
	for _, b := range r.model.Behaviours {
		if name.Name == "loop" && b.Budget != nil {
			risk.Checks = append(risk.Checks, "the budget of "+b.Name)
		}
	}
	if name.Name == KindConformance && r.Confidence == ModelAndCode {
		risk.Checks = append(risk.Checks, "the code's conformance")
	}
	r.Risks = append(r.Risks, risk)
	if len(risk.Checks) == 0 {
		r.gap(GapUncoveredRisk, name.Name, name, "nothing bears on the risk %s: it needs %s", name.Name, rule.want)
	}
}

func (r *review) ruleFor(risk string) rule {
	byFlows := r.writtenBy(func(b *typecheck.Behaviour) bool { return b.Decl.Kind == ast.Flow })
	byAny := r.writtenBy(func(*typecheck.Behaviour) bool { return true })
	outside := r.writtenBy(func(b *typecheck.Behaviour) bool { return b.Decl.Extern })
	lasting := r.fieldsWhere(func(f *typecheck.Field) bool { return f.Decl.World || f.Decl.Append })
	switch risk {
	case "side_effect":
		return reading(outside, lasting, r.visible, byFlows, byAny)
	case "retry", "deduplication", "idempotency":
		return r.repeating(reading(outside, r.visible, byFlows, byAny))
	case "queue":
		return reading(r.fieldsOfKind(machine.List, machine.Bag), r.fieldsOfKind(machine.Set), r.visible, byAny)
	case "cache":
		return rule{r.comparesCopy, "a check that reads both a field and one that it is filled from"}
	case "loop":
		aboutProgress := kindIn(machine.KindGoal, machine.KindEventually, machine.KindSettled)
		return rule{aboutProgress, "a tested `eventually`, `goal` or `settled`, or a `budget`"}
	case "module_boundary":
		return rule{kindIn(checkContract, checkLaw), "a contract or a law"}
	case KindConformance:
		return rule{kindIn(), "code that has been held against this version of the model"}
	default:
		return reading(r.visible, byAny)
	}
}

func kindIn(kinds ...string) func(check) bool {
	return func(c check) bool { return slices.Contains(kinds, c.kind) }
}

// reading wants a check that reads one of some fields. The choices go from the most to the least specific, and the
// first that is not empty is used.
func reading(choices ...[]*typecheck.Field) rule {
	i := slices.IndexFunc(choices, func(list []*typecheck.Field) bool { return len(list) > 0 })
	if i < 0 {
		return rule{kindIn(), "state that the model writes, and a check that reads it"}
	}
	var names []string
	for _, field := range choices[i] {
		names = append(names, field.Name)
	}
	return rule{
		func(c check) bool { return c.sees.hasAny(choices[i]) },
		"a tested property, a contract or a scenario that reads " + strings.Join(names, " or "),
	}
}

// repeating narrows a rule to the checks that can see something happen twice.
func (r *review) repeating(base rule) rule {
	return rule{
		bears: func(c check) bool { return base.bears(c) && r.seesRepeat(c) },
		want:  base.want + ", where what writes that can happen twice",
	}
}

// seesRepeat reports whether a check could notice that something happened twice.
func (r *review) seesRepeat(c check) bool {
	if b, ok := c.object.(*typecheck.Behaviour); ok && b.Idempotent {
		return true
	}
	if s, ok := c.object.(*typecheck.Scenario); ok {
		return scenarioRepeats(s)
	}
	return slices.ContainsFunc(r.model.Behaviours, func(b *typecheck.Behaviour) bool {
		starts := b.Decl.Kind == ast.Flow || b.Decl.Kind == ast.Action
		again := b.Limit == nil || b.Limit.N > 1 || r.repeatsWithinRun(b)
		return starts && again && c.sees.hasAny(b.Writes)
	})
}

// repeatsWithinRun reports whether a single start may make a call again.
func (r *review) repeatsWithinRun(b *typecheck.Behaviour) bool {
	survivesCrash := b.Decl.Kind == ast.Flow && r.model.Crashes > 0 && b.OnCrash != "drop"
	return survivesCrash || loopsOrCatches(b)
}

// scenarioRepeats reports whether a scenario takes an input twice, explores the whole model or allows a crash.
func scenarioRepeats(s *typecheck.Scenario) bool {
	taken := map[string]bool{}
	for _, stmt := range s.Decl.Body.Stmts {
		if input, ok := stmt.(*ast.ExprStmt); ok {
			text := strings.Join(strings.Fields(input.Source()), "")
			if taken[text] {
				return true
			}
			taken[text] = true
		}
	}
	crashes := slices.ContainsFunc(s.Decl.With, func(arg *ast.Arg) bool { return arg.Name.Name == "crashes" })
	return len(taken) == 0 || crashes || slices.ContainsFunc(s.Calls, loopsOrCatches)
}

// loopsOrCatches reports whether one run of a behaviour may make a call again, in a loop or after a failure.
func loopsOrCatches(b *typecheck.Behaviour) (found bool) {
	for _, part := range append([]*typecheck.Behaviour{b}, b.Calls...) {
		if part.Decl.Kind != ast.Flow && part.Decl.Kind != ast.Proc {
			continue
		}
		ast.Inspect(part.Decl.Body, func(n ast.Node) bool {
			if s, ok := n.(ast.Stmt); ok && mayRepeat(s) {
				found = true
			}
			return !found
		})
	}
	return found
}

func mayRepeat(s ast.Stmt) bool {
	switch s.(type) {
	case *ast.While, *ast.For, *ast.Try:
		return true
	case *ast.Assert, *ast.Assign, *ast.BadStmt, *ast.Body, *ast.Break, *ast.Choose, *ast.Continue,
		*ast.Defer, *ast.Either, *ast.Expect, *ast.ExprStmt, *ast.Fail, *ast.Given, *ast.If, *ast.Let,
		*ast.Mark, *ast.Match, *ast.Return:
		// These run each of their parts at most once.
	}
	return false
}

// comparesCopy reports whether a check reads two fields, of which some behaviour reads one and writes the other.
func (r *review) comparesCopy(c check) bool {
	for _, b := range r.model.Behaviours {
		for _, copied := range b.Writes {
			for _, source := range b.Reads {
				if source != copied && c.sees[source] && c.sees[copied] {
					return true
				}
			}
		}
	}
	return false
}

func (r *review) fieldsWhere(wanted func(*typecheck.Field) bool) []*typecheck.Field {
	return slices.DeleteFunc(slices.Clone(r.model.Fields), func(f *typecheck.Field) bool { return !wanted(f) })
}

func (r *review) fieldsOfKind(kinds ...machine.Kind) []*typecheck.Field {
	return r.fieldsWhere(func(f *typecheck.Field) bool { return hasKind(f.Type, kinds...) })
}

func (r *review) writtenBy(writer func(*typecheck.Behaviour) bool) []*typecheck.Field {
	written := fields{}
	for _, b := range r.model.Behaviours {
		if writer(b) {
			written.add(b.Writes...)
		}
	}
	return r.fieldsWhere(func(f *typecheck.Field) bool { return written[f] })
}

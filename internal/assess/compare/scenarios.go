package compare

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/typecheck"
)

func (c *comparison) scenarios() {
	for _, s := range c.old.Scenarios {
		undo := c.writer(nil).addDecl(s.Decl)
		undo.scenario = s.Name
		now := pairOf(c, s)
		if now != nil {
			undo.scenario = now.Name
		}
		successor, same := c.successorOf(s)
		if same {
			c.unchanged = append(c.unchanged, undo)
			continue
		}
		change := c.addCheck("scenario "+s.Name, s.Decl, successor)
		change.Kind = Scenario
		change.undo = undo
		change.Old, change.New = "", ""
		if now != nil {
			c.weighScenario(change, s.Decl, now.Decl)
		}
	}
	// With `with` or `given`, an expected violation shows that a check can fail. Without, it accepts a real failure.
	for _, s := range c.new.Scenarios {
		excuses := expectations(s.Decl, ast.ExpectViolation)
		isVariant := len(s.Decl.With) > 0 || len(nodesIn[*ast.Given](s.Decl)) > 0
		if c.oldOf[s] == nil && len(excuses) > 0 && !isVariant {
			c.assume("scenario "+s.Name, excuses[0], nil)
		}
	}
}

func expectations(s *ast.Scenario, kinds ...ast.ExpectKind) []*ast.Expect {
	return slices.DeleteFunc(nodesIn[*ast.Expect](s), func(e *ast.Expect) bool { return !slices.Contains(kinds, e.Kind) })
}

// weighScenario says whether a scenario that was changed asks less, whatever playing the old one shows.
func (c *comparison) weighScenario(change *Change, before, after *ast.Scenario) {
	gone, come := setAside(c, before.Body.Stmts, after.Body.Stmts)
	change.Old = shown(gone...)
	change.New = shown(come...)
	if shown(before.With...) != shown(after.With...) {
		change.Old = "with " + shown(before.With...) + " { " + change.Old + " }"
		change.New = "with " + shown(after.With...) + " { " + change.New + " }"
	}
	switch {
	case c.excusesMore(before, after):
		change.Note = "it excuses more"
	case len(nodesIn[*ast.ExprStmt](after)) < len(nodesIn[*ast.ExprStmt](before)):
		change.Note = "it has fewer steps"
	case c.lowersOverride(before, after):
		change.Note = "it is played within lower bounds"
	default:
		change.implied = func() answer { return c.expectationsImplied(gone, come) }
	}
}

// excusesMore reports whether a scenario expects a violation, or leaves a result to a person, where it did not.
func (c *comparison) excusesMore(before, after *ast.Scenario) bool {
	excused := map[object]bool{}
	for _, e := range expectations(before, ast.ExpectViolation) {
		for _, name := range e.Names {
			excused[c.newOf[c.old.Uses[name]]] = true
		}
	}
	for _, e := range expectations(after, ast.ExpectViolation) {
		if slices.ContainsFunc(e.Names, func(name *ast.Ident) bool { return !excused[c.new.Uses[name]] }) {
			return true
		}
	}
	left := []ast.ExpectKind{ast.ExpectReview, ast.ExpectLimitation}
	return len(expectations(after, left...)) > len(expectations(before, left...))
}

// lowersOverride reports whether a bound is lower in the new scenario than in the old, through the `with` of either.
func (c *comparison) lowersOverride(before, after *ast.Scenario) bool {
	if len(before.With)+len(after.With) == 0 {
		return false
	}
	then, _ := c.old.program.Scenario(before.Name.Name)
	now, _ := c.new.program.Scenario(after.Name.Name)
	if then == nil || now == nil {
		return false
	}
	lowered := now.Checked.Crashes < then.Checked.Crashes || now.Checked.Concurrency < then.Checked.Concurrency
	for i, t := range c.old.TypeNames {
		j := slices.Index(c.new.TypeNames, pairOf[*typecheck.TypeName](c, t))
		if j >= 0 && is[*ast.IDDecl](t.Decl) {
			lowered = lowered || now.Checked.TypeNames[j].Type.Count < then.Checked.TypeNames[i].Type.Count
		}
	}
	return lowered
}

// expectationsImplied says whether each old `expect` that has gone follows from one that has come. Where the inputs
// have changed too, the conditions speak of other states, and only their number is compared.
func (c *comparison) expectationsImplied(gone, come []ast.Stmt) answer {
	conditions := func(statements []ast.Stmt) (found []*ast.Expect) {
		for _, s := range statements {
			if e, ok := s.(*ast.Expect); ok && e.Cond != nil {
				found = append(found, e)
			}
		}
		return found
	}
	lost := conditions(gone)
	gained := conditions(come)
	if slices.ContainsFunc(gone, func(s ast.Stmt) bool { return !is[*ast.Expect](s) }) {
		if len(gained) < len(lost) {
			return no
		}
		return notAsked
	}
	worst := notAsked
	for _, e := range lost {
		var premises []ast.Expr
		for _, now := range gained {
			if now.Kind == ast.ExpectAll || now.Kind == e.Kind {
				premises = append(premises, now.Cond)
			}
		}
		worst = max(worst, c.conditionImplied(premises, e.Cond))
	}
	return worst
}

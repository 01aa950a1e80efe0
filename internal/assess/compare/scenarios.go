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
	case !c.playsAsBefore(before, after):
		change.Note = "it no longer plays the old steps"
	case c.lowersOverride(before, after):
		change.Note = "it is played within lower bounds"
	default:
		change.implied = func() answer { return c.expectationsImplied(before, after) }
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

// stagesOf splits a scenario into its steps, and the conditions that it expects after each number of them.
func stagesOf(s *ast.Scenario) (steps []ast.Node, expected map[int][]*ast.Expect) {
	expected = map[int][]*ast.Expect{}
	for _, statement := range s.Body.Stmts {
		if e, ok := statement.(*ast.Expect); !ok {
			steps = append(steps, statement)
		} else if e.Cond != nil {
			expected[len(steps)] = append(expected[len(steps)], e)
		}
	}
	return steps, expected
}

// playsAsBefore reports whether a scenario begins with its old steps. One with no input explores the whole model, and
// any step more narrows that.
func (c *comparison) playsAsBefore(before, after *ast.Scenario) bool {
	then, _ := stagesOf(before)
	now, _ := stagesOf(after)
	if len(now) > len(then) && slices.ContainsFunc(then, func(step ast.Node) bool { return is[*ast.ExprStmt](step) }) {
		now = now[:len(then)]
	}
	return slices.EqualFunc(then, now, c.sameText)
}

// expectationsImplied says whether each old `expect` follows from the new ones at the same point.
func (c *comparison) expectationsImplied(before, after *ast.Scenario) answer {
	_, then := stagesOf(before)
	_, now := stagesOf(after)
	worst := notAsked
	for stage, expected := range then {
		for _, e := range expected {
			var premises []ast.Expr
			for _, other := range now[stage] {
				if other.Kind == ast.ExpectAll || other.Kind == e.Kind {
					premises = append(premises, other.Cond)
				}
			}
			if len(premises) == 0 {
				return no
			}
			worst = max(worst, c.conditionImplied(premises, e.Cond))
		}
	}
	return worst
}

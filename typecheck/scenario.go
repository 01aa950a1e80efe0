package typecheck

import (
	"maps"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
)

// withScenario returns the options with the chosen scenario's `with` on top.
func (c *checker) withScenario() Options {
	scenario, ok := c.scenarios[c.opts.Scenario].(*Scenario)
	if !ok {
		return c.opts
	}
	opts := c.opts
	opts.Defines = map[string]string{}
	maps.Copy(opts.Defines, c.opts.Defines)
	c.newUnit(scenario).overrides(scenario.Decl.With, &opts)
	return opts
}

// overrides checks a scenario's `with`, and applies it to opts. A constant hides a bound of the same name.
func (u *unit) overrides(with []*ast.Arg, opts *Options) {
	bounds := map[string]**int{"concurrency": &opts.Concurrency, "crashes": &opts.Crashes}
	for _, arg := range u.settings(with) {
		name := arg.Name.Name
		if bound := bounds[name]; bound != nil && !is[*Const](u.globals[name]) {
			*bound = new(u.bound(arg.Value, name))
			continue
		}
		switch object := u.resolve(arg.Name, "constant or id", isSettable, u.globals).(type) {
		case *Const:
			u.complete(object)
			if value, ok := u.constant(arg.Value, object.Type); ok && object.Type != invalid {
				opts.Defines[name] = formatValue(value, object.Type)
			}
		case *TypeName:
			if size, ok := u.atLeast(1, arg.Value, "the number of identities"); ok {
				opts.Defines[name] = formatValue(size, anyInteger)
			}
		default:
			u.constant(arg.Value, invalid)
		}
	}
}

// scenarioDecl checks a scenario. Unless it is the chosen one, the constants may not have the values that it will run
// with, and then the errors that depend on those values are left out.
func (u *unit) scenarioDecl(self *Scenario) {
	own := Options{Defines: map[string]string{}}
	chosen := u.opts.Scenario == self.Name
	// Shrinking a model with -D must not be refused for a scenario that is not being run.
	u.lenient = !chosen && len(u.opts.Defines) > 0
	u.overrides(self.Decl.With, &own)
	u.lenient = u.lenient || !chosen && len(own.Defines) > 0
	if self.Decl.Body == nil {
		return
	}
	sawInput := false
	for _, s := range self.Decl.Body.Stmts {
		switch s := s.(type) {
		case *ast.Given:
			u.place = inGiven
			if sawInput {
				u.errorf(Misplaced, keywordOf(s, "given"),
					"`given` edits the initial state, so it comes before the inputs")
			}
			u.body(s.Body)
		case *ast.ExprStmt:
			u.place = inInput
			sawInput = true
			u.input(s)
		case *ast.Expect:
			u.expect(s)
		case *ast.BadStmt:
			// The parser has reported it.
		case *ast.Body, *ast.Let, *ast.Assign, *ast.If, *ast.For, *ast.While, *ast.Break, *ast.Continue, *ast.Assert,
			*ast.Match, *ast.Either, *ast.Choose, *ast.Mark, *ast.Return, *ast.Fail, *ast.Try, *ast.Defer:
			d := u.errorf(Misplaced, s, "a scenario holds only `given`, inputs and `expect`")
			d.Fix = advise("to set the state, use `given { }`")
		}
	}
	self.Effects = u.effects()
}

// input checks a statement that starts a flow or an action in a scenario.
func (u *unit) input(s *ast.ExprStmt) {
	if call, ok := ast.Unparen(s.X).(*ast.Call); ok && is[*ast.Selector](call.Fun) {
		d := u.errorf(Misplaced, s, "a scenario changes the state only in `given`")
		d.Fix = diag.Replace(s.Span, "given { "+s.Source()+" }")
		return
	}
	u.exprStmt(s)
}

// expect checks an expectation of any kind.
func (u *unit) expect(s *ast.Expect) {
	u.place = inProperty
	u.condition(s.Cond)
	canBeViolated := func(object Object) bool {
		return is[*Property](object) || isBehaviour(ast.Block, ast.Flow, ast.Action)(object)
	}
	for _, name := range s.Names {
		u.resolve(name, "property, block, flow or action", canBeViolated, u.claims, u.globals)
	}
}

// intent resolves the names in an intent that refer to the model.
func (c *checker) intent(intent *ast.Intent) {
	catches := func(object Object) bool {
		return is[*Property](object) || is[*Law](object) || is[*Scenario](object) || is[*Behaviour](object)
	}
	for _, entry := range intent.Entries {
		for _, name := range entry.Names {
			switch entry.Keyword {
			case "failure":
				c.resolve(name, "property, law, scenario or block", catches, c.claims, c.scenarios, c.globals)
			case "visible":
				resolveAs[*Field](c, name, "state field", c.globals)
			case "risk", "skip":
				// These names belong to the audit.
			default:
				panic("typecheck: no rule for the names of the intent entry " + entry.Keyword)
			}
		}
	}
}

package typecheck

import (
	"math"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
)

// checkOptions reports the constants, the ids and the scenario that the options name and the model lacks.
func (c *checker) checkOptions() {
	require := func(what, name string, fits func(Object) bool, names namespace) {
		if fits(names[name]) || c.unparsed[name] {
			return
		}
		d := c.errorf(BadOption, diag.Span{}, "the model has no %s called %q", what, name)
		if near := nearest(name, fits, names); near != "" {
			d.Fix = advise("write `%s`", near)
		}
	}
	for name := range c.opts.Defines {
		require("constant or id", name, isSettable, c.globals)
	}
	if c.opts.Scenario != "" {
		require("scenario", c.opts.Scenario, isObject[*Scenario], c.scenarios)
	}
}

// isSettable reports whether -D or a scenario's `with` can set an object: a constant, or the size of an id.
func isSettable(object Object) bool {
	name, isType := object.(*TypeName)
	return is[*Const](object) || isType && is[*ast.IDDecl](name.Decl)
}

// defaultConcurrency is how many runs of each flow may be in flight, unless the model or the options say otherwise.
const defaultConcurrency = 2

// bounds settles the model's bounds. The options take precedence over the declarations.
func (c *checker) bounds() {
	c.Concurrency = defaultConcurrency
	c.Serial = c.opts.Serial
	stated := map[string]*ast.Bound{}
	for _, decl := range c.boundDecls {
		switch decl.Keyword {
		case "concurrency":
			c.boundDecl(decl, &c.Concurrency, stated)
		case "crashes":
			c.boundDecl(decl, &c.Crashes, stated)
		case "serial":
			c.Serial = true
		default:
			panic("typecheck: unknown bound " + decl.Keyword)
		}
	}
	c.overrideBound("concurrency", &c.Concurrency, c.opts.Concurrency)
	c.overrideBound("crashes", &c.Crashes, c.opts.Crashes)
	c.CrashesStated = stated["crashes"] != nil || c.opts.Crashes != nil
}

// boundDecl checks the declaration of a bound. The first of its kind sets the bound, and is recorded in stated.
func (c *checker) boundDecl(decl *ast.Bound, bound *int, stated map[string]*ast.Bound) {
	n := c.newUnit(nil).bound(decl.Value, decl.Keyword)
	first := stated[decl.Keyword]
	if first == nil {
		stated[decl.Keyword] = decl
		*bound = n
		return
	}
	// Imported files may disagree with each other only if the root file settles the matter.
	unsettled := first.File != c.Files[0].Source && n != *bound
	if first.File == decl.File || unsettled {
		d := c.errorf(Duplicate, decl, "%s is declared twice", decl.Keyword)
		note(d, first, "it is first declared here")
	}
}

// overrideBound sets a bound from an option, unless that is nil.
func (c *checker) overrideBound(keyword string, bound, option *int) {
	if option == nil {
		return
	}
	if *option < 0 || *option > math.MaxInt32 {
		c.errorf(BadOption, diag.Span{}, "cannot set %s to %d: it takes 0 to %d", keyword, *option, math.MaxInt32)
	}
	*bound = *option
}

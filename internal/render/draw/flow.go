package draw

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/internal/render/outline"
	"github.com/fgc/fgc/load/flowmind"
	"github.com/fgc/fgc/typecheck"
)

// Flows draws the blocks and branches of one flow or proc, or with no name of every flow, and of the procs called.
func Flows(model *typecheck.Model, name string, format Format) (string, error) {
	var drawn []*typecheck.Behaviour
	var names []string
	for _, b := range model.Behaviours {
		if b.Decl.Kind == ast.Flow {
			names = append(names, b.Name)
		}
		isFlow := b.Decl.Kind == ast.Flow
		named := b.Name == name && (isFlow || b.Decl.Kind == ast.Proc)
		if named || isFlow && name == "" {
			drawn = append(drawn, b)
		}
	}
	if len(names) == 0 {
		return "", fmt.Errorf("%s has no flow to draw; try --states", model.Name)
	}
	if len(drawn) == 0 {
		return "", fmt.Errorf("there is no flow %s; the model has %s", name, strings.Join(names, ", "))
	}
	if file := model.Files[0].Source; flowmind.IsYAML(file.Name) {
		return flowMind(model.Name, file).render(format)
	}
	g := &graph{title: model.Name}
	for i := 0; i < len(drawn); i++ {
		(&chart{graph: g, model: model}).behaviour(drawn[i])
		for _, callee := range drawn[i].Calls {
			if callee.Decl.Kind == ast.Proc && !slices.Contains(drawn, callee) {
				drawn = append(drawn, callee)
			}
		}
	}
	return g.render(format)
}

// ends are edges that wait for the node that comes next.
type ends []edge

func from(id int, label ...string) ends { return ends{{from: id, label: label}} }

// chart draws one body. Each method takes the ends that lead into its code and returns those that lead out.
type chart struct {
	*graph
	model             *typecheck.Model
	returns           ends
	failures          ends // each labelled with its mark
	breaks, continues ends
}

// join leads the waiting edges to a node, and returns that node.
func (c *chart) join(in ends, to int) int {
	for _, e := range in {
		e.to = to
		c.edges = append(c.edges, e)
	}
	return to
}

// then adds a node, and leads the waiting edges to it.
func (c *chart) then(in ends, shape shape, label ...string) int {
	return c.join(in, c.add(shape, label...))
}

func (c *chart) behaviour(b *typecheck.Behaviour) {
	c.groups = append(c.groups, outline.Title(b))
	var params []string
	for _, param := range b.Params {
		params = append(params, param.Name)
	}
	header := b.Name + "(" + strings.Join(params, ", ") + ")"
	start := c.add(terminal, withGuards(header, b)...)
	out := c.stmt(from(start), b.Decl.Body)
	out = append(out, c.returns...)
	if len(out) > 0 {
		c.then(out, terminal, "done")
	}
	if len(c.failures) > 0 && b.Decl.Kind == ast.Flow {
		c.join(c.failures, c.addBad("unhandled"))
	} else if len(c.failures) > 0 {
		c.then(c.failures, terminal, "fails")
	}
}

func withGuards(title string, b *typecheck.Behaviour) []string {
	lines := []string{title}
	for _, guard := range b.When {
		lines = append(lines, "when "+source(guard))
	}
	for _, law := range b.Laws {
		lines = append(lines, "law "+law.Name)
	}
	return lines
}

func source(n ast.Node) string { return n.Where().Source() }

// stmt draws a statement, unless no path reaches it.
func (c *chart) stmt(in ends, s ast.Stmt) ends {
	if len(in) == 0 {
		return nil
	}
	switch s := s.(type) {
	case nil:
		// This is the missing else of an if.
	case *ast.Body:
		for _, inner := range s.Stmts {
			in = c.stmt(in, inner)
		}
	case *ast.If:
		yes, no := c.condition(in, s.Cond)
		return slices.Concat(c.stmt(yes, s.Then), c.stmt(no, s.Else))
	case *ast.While:
		head := c.then(in, terminal, "while")
		yes, no := c.condition(from(head), s.Cond)
		return append(c.loop(head, yes, s.Body), no...)
	case *ast.For:
		head := c.then(c.calls(in, s.Domain), decision, "for "+s.Var.Name+" in "+source(s.Domain))
		return append(c.loop(head, from(head, "next"), s.Body), from(head, "no more")...)
	case *ast.Match:
		head := c.then(c.calls(in, s.Subject), decision, source(s.Subject))
		return c.arms(head, outline.MatchArms(s))
	case *ast.Either:
		head := c.then(in, decision, "either")
		return c.arms(head, outline.EitherArms(s, "when ", ""))
	case *ast.Try:
		return c.try(in, s)
	case *ast.Break:
		c.breaks = append(c.breaks, in...)
		return nil
	case *ast.Continue:
		c.continues = append(c.continues, in...)
		return nil
	case *ast.Return:
		c.returns = append(c.returns, c.calls(in, s)...)
		return nil
	case *ast.Fail:
		c.fail(c.then(in, slanted, "fail "+s.Name.Name), s.Name.Name)
		return nil
	case *ast.Defer:
		return from(c.then(in, slanted, source(s), "(runs at the end)"))
	case *ast.Mark:
		return from(c.then(in, slanted, "mark "+s.Name.Name))
	case *ast.Choose:
		return from(c.then(in, slanted, source(s)))
	case *ast.Assert, *ast.Assign, *ast.ExprStmt, *ast.Let:
		return c.calls(in, s)
	case *ast.BadStmt, *ast.Expect, *ast.Given:
		panic(fmt.Sprintf("a checked flow has a %T", s))
	}
	return in
}

func (c *chart) fail(id int, mark string) {
	c.failures = append(c.failures, edge{from: id, label: []string{mark}, dashed: true})
}

// loop draws a body that leads back to its head, and returns the ends that break out.
func (c *chart) loop(head int, in ends, body *ast.Body) (out ends) {
	breaks, continues := c.breaks, c.continues
	c.breaks, c.continues = nil, nil
	again := c.stmt(in, body)
	c.join(append(again, c.continues...), head)
	out = c.breaks
	c.breaks = breaks
	c.continues = continues
	return out
}

// arms draws the ways out of a decision.
func (c *chart) arms(head int, arms []outline.Arm) (out ends) {
	for _, arm := range arms {
		out = append(out, c.stmt(from(head, arm.Label), arm.Body)...)
	}
	return out
}

// try leads each failure of the body to the first catch that takes it, and passes the others on.
func (c *chart) try(in ends, s *ast.Try) ends {
	outer := c.failures
	c.failures = nil
	out := c.stmt(in, s.Body)
	uncaught := c.failures
	c.failures = outer
	for _, catch := range s.Catches {
		var caught, rest ends
		for _, failure := range uncaught {
			named := slices.ContainsFunc(catch.Names, func(name *ast.Ident) bool { return name.Name == failure.label[0] })
			if named || len(catch.Names) == 0 {
				caught = append(caught, failure)
			} else {
				rest = append(rest, failure)
			}
		}
		uncaught = rest
		out = append(out, c.stmt(caught, catch.Body)...)
	}
	c.failures = append(c.failures, uncaught...)
	return out
}

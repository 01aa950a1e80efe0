package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// mutant is the model with one mistake made on purpose. Trees are immutable, so it is an edit of the text.
type mutant struct {
	edit   diag.Edit
	what   string
	writes []*typecheck.Field // the fields written by the behaviour that is edited
}

// mutator lists the mutants of behaviours and laws. It leaves funcs alone, which a property may share.
type mutator struct {
	model   *typecheck.Model
	owner   string             // the name of the behaviour or law that is being read
	writes  []*typecheck.Field // the fields that the behaviour writes
	mutants []mutant
}

// mutantsOf lists a model's mutants, behaviour by behaviour. Some of them may not compile.
func mutantsOf(model *typecheck.Model) []mutant {
	m := &mutator{model: model}
	for _, b := range model.Behaviours {
		m.owner = b.Name
		m.writes = b.Writes
		for _, clause := range b.Decl.Clauses {
			m.clause(clause)
		}
		for _, param := range b.Params {
			m.widen(param.Domain)
		}
		ast.Inspect(b.Decl.Body, m.visit)
		// Dropping one write of several often ends in a fault, past which no goal or eventually is judged.
		if b.Result == nil && len(b.Writes) > 1 {
			brace := b.Decl.Body.Span
			brace.End = brace.Start + 1
			m.addAs(b.Name+" does nothing", brace, "{ if true { return };")
		}
		for _, law := range b.Laws {
			m.owner = law.Name
			m.guard(law.Decl.Cond)
		}
	}
	return m.mutants
}

// add lists the mutant that replaces a node. Its description quotes the node, and goes on with how.
func (m *mutator) add(n ast.Node, replacement, how string) {
	m.addAs("`"+excerpt(n.Where().Source())+"` in "+m.owner+" "+how, n, replacement)
}

// addAs is add with a whole description.
func (m *mutator) addAs(what string, n ast.Node, replacement string) {
	m.mutants = append(m.mutants, mutant{diag.Edit{Span: n.Where(), Text: replacement}, what, m.writes})
}

// excerpt is the start of some source, on one line.
func excerpt(source string) string {
	const longest = 60
	oneLine := strings.Join(strings.Fields(source), " ")
	return machine.Shorten(oneLine, longest)
}

func (m *mutator) clause(c *ast.Clause) {
	switch c.Keyword {
	case ast.ClauseWhen:
		m.guard(c.Value)
	case ast.ClauseLimit, ast.ClauseConcurrency:
		what := fmt.Sprintf("the %s of %s is one more", c.Keyword, m.owner)
		m.addAs(what, c.Value, "("+c.Value.Where().Source()+") + 1")
	case ast.ClauseRequires, ast.ClauseEnsures, ast.ClauseIdempotent, ast.ClauseReads, ast.ClauseWrites:
		// These are checks, and no part of the design.
	case ast.ClauseKey, ast.ClauseUsing, ast.ClauseVia:
		// These matter only to an execution.
	case ast.ClauseBudget, ast.ClauseOnCrash, ast.ClausePatient:
		// These have no mutants.
	}
}

// visit adds the mutants of one node, and reports whether to look inside it.
func (m *mutator) visit(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.Branch:
		m.guard(n.When)
	case ast.Stmt:
		return m.stmt(n)
	case ast.Expr:
		m.expr(n)
	}
	return true
}

func (m *mutator) stmt(s ast.Stmt) (lookInside bool) {
	switch s := s.(type) {
	case *ast.Assert:
		// It is a check, and no part of the design.
		return false
	case *ast.Choose:
		m.guard(s.Filter)
		m.widen(s.Domain)
	case *ast.For:
		m.widen(s.Domain)
	case *ast.Match:
		m.openArms(s)
	case *ast.Mark:
		if m.model.ObjectOf(s.Name).(*typecheck.Mark).Seen {
			m.drop(s)
		}
	case *ast.If:
		m.condition(s.Cond)
	case *ast.While:
		m.condition(s.Cond)
	case *ast.Return:
		m.flipValue(s.Value)
	case *ast.Let:
		m.flipValue(s.Value)
	case *ast.Assign:
		m.drop(s)
		m.flipValue(s.Value)
	case *ast.ExprStmt, *ast.Defer:
		m.drop(s)
	case *ast.Body, *ast.Either, *ast.Try:
		// Only their parts are mutated.
	case *ast.Break, *ast.Continue, *ast.Fail:
		// A jump is mutated through the condition that leads to it.
	case *ast.BadStmt, *ast.Expect, *ast.Given:
		panic(fmt.Sprintf("a checked behaviour has a %T", s))
	}
	return true
}

func (m *mutator) expr(e ast.Expr) {
	switch e := e.(type) {
	case *ast.Call:
		m.unclamp(e)
	case *ast.IfExpr:
		m.condition(e.Cond)
	case *ast.BadExpr, *ast.Binary, *ast.BoolLit, *ast.CollectionType, *ast.Ident, *ast.Index, *ast.IntLit,
		*ast.ListLit, *ast.MapType, *ast.NoneLit, *ast.OptionalType, *ast.Paren, *ast.Quantifier, *ast.Range,
		*ast.Selector, *ast.SetLit, *ast.StringLit, *ast.Unary:
		// These are mutated only as a condition or a domain, by whatever uses them as one.
	}
}

// drop keeps the statement's text, so that the marks that it declares and the locals that it uses stay.
func (m *mutator) drop(s ast.Stmt) { m.add(s, "if false { "+s.Where().Source()+" }", "is dropped") }

func (m *mutator) flip(e ast.Expr) { m.add(e, "!("+e.Where().Source()+")", "is flipped") }

// flipValue flips a condition that is stored or returned.
func (m *mutator) flipValue(e ast.Expr) {
	if t := m.model.Types[e]; t != nil && t.String() == "bool" {
		m.flip(e)
		if _, constant := m.model.Values[e]; !constant {
			m.force(e, "true")
			m.force(e, "false")
		}
	}
}

// guard weakens and flips a condition that lets something happen. The condition may be nil.
func (m *mutator) guard(e ast.Expr) {
	if e != nil {
		m.force(e, "true")
		m.flip(e)
	}
}

// condition mutates a condition that picks one of two branches, so that each branch is also forced.
func (m *mutator) condition(e ast.Expr) {
	m.guard(e)
	m.force(e, "false")
}

var (
	// joiners has, for each value, the operator whose operands push the result towards it when they take it.
	joiners = map[string]string{"true": "&&", "false": "||"}
	// loosened has, for each value, the comparisons that give it for one more number.
	loosened = map[string]map[string]string{"true": {"<": "<=", ">": ">="}, "false": {"<=": "<", ">=": ">"}}
)

// force makes a condition always take a value, "true" or "false". It does the same to each operand that could keep
// the condition from that value, and it moves the boundary of a comparison by one.
func (m *mutator) force(e ast.Expr, value string) {
	m.add(e, value, "is always "+value)
	binary, ok := ast.Unparen(e).(*ast.Binary)
	if !ok {
		return
	}
	if binary.Op == joiners[value] {
		m.force(binary.X, value)
		m.force(binary.Y, value)
	} else if op := loosened[value][binary.Op]; op != "" {
		replacement := binary.X.Where().Source() + " " + op + " " + binary.Y.Where().Source()
		m.add(binary, replacement, "has `"+op+"` for `"+binary.Op+"`")
	}
}

// disarm lists the edits that take out contracts and asserts. They would end a mutant's paths before it could
// break a property.
func disarm(model *typecheck.Model) (edits []diag.Edit) {
	for _, b := range model.Behaviours {
		for _, clause := range b.Decl.Clauses {
			if isContract(clause) {
				edits = append(edits, diag.Edit{Span: clause.Span})
			}
		}
		ast.Inspect(b.Decl.Body, func(n ast.Node) bool {
			// Its condition stays, since that may call a block.
			if s, ok := n.(*ast.Assert); ok {
				edits = append(edits, diag.Edit{Span: s.Span, Text: "if (" + s.Cond.Where().Source() + ") {}"})
			}
			return true
		})
	}
	return edits
}

func isContract(c *ast.Clause) bool {
	return c.Keyword == ast.ClauseRequires || c.Keyword == ast.ClauseEnsures || c.Keyword == ast.ClauseIdempotent
}

// relevantFirst puts the mutants of what writes a field that the properties read before the rest.
func relevantFirst(mutants []mutant, properties []*typecheck.Property) {
	read := map[*typecheck.Field]bool{}
	for _, p := range properties {
		for _, field := range p.Reads {
			read[field] = true
		}
	}
	rank := func(m mutant) int {
		if slices.ContainsFunc(m.writes, func(field *typecheck.Field) bool { return read[field] }) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(mutants, func(a, b mutant) int { return cmp.Compare(rank(a), rank(b)) })
}

package compile

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// party is a flow, an action or one conjunct of a property, with all that it uses of the model's state.
type party struct {
	// title names it in messages, as in "flow Pay".
	title string
	// behaviour is nil for a property.
	behaviour *typecheck.Behaviour
	uses      []use
}

// useKind says what sort of state a use is of.
type useKind uint8

const (
	usesField    useKind = iota
	usesMark             // a mark is made, or asked about with `saw`
	usesIdle             // `idle`, which every run changes
	usesSerial           // `serial`, which every run takes as a lock
	usesBound            // a `limit` or `concurrency`
	usesIdentity         // a literal such as Order(1)
)

// use is one place where a party depends on, or changes, something that outlives a run.
type use struct {
	kind useKind
	// name is the same for all uses of one thing.
	name string
	at   diag.Span

	// field is set for usesField. subscripts has, for each level at which the field is indexed or tested for a member,
	// the party's parameter that does so, or nil for any other expression.
	field      *typecheck.Field
	subscripts []*typecheck.Local
	// listed says that a `reads` or `writes` clause only names the field, which hands it to the block's handler.
	listed bool
	// asks says that a mark is asked about, and not made.
	asks bool
	// clause and each describe a usesBound.
	clause ast.ClauseKeyword
	each   bool
	// identity is the type of a usesIdentity.
	identity *machine.Type
}

// aliases maps the locals that are sure to equal one of a party's parameters to that parameter.
type aliases map[*typecheck.Local]*typecheck.Local

// tracer collects the uses of one party, following its parameters through calls. Any mention of a field counts as a
// use of all of it, unless it has one of the few forms that visit knows to touch a single entry.
type tracer struct {
	*typecheck.Model
	*party
	// entered has each callee that was traced, together with which of its parameters were aliases.
	entered map[string]bool
}

func newTracer(model *typecheck.Model, title string) *tracer {
	return &tracer{Model: model, party: &party{title: title}, entered: map[string]bool{}}
}

// traceTransition makes the party of a flow or an action.
func traceTransition(model *typecheck.Model, b *typecheck.Behaviour) *party {
	t := newTracer(model, fmt.Sprintf("%s %s", b.Decl.Kind, b.Name))
	t.behaviour = b
	t.traceBehaviour(b, t.parameters(b.Params))
	t.traceBounds(b)
	return t.party
}

// traceProperty makes a party of each claim in a property.
func traceProperty(model *typecheck.Model, p *typecheck.Property) (parties []*party) {
	decl := p.Decl
	claims := []claim{{params: p.Params, conditions: []ast.Expr{decl.Premise, decl.Cond}}}
	switch decl.Keyword {
	case "reachable":
		return nil // It says what may happen, so no execution can break it.
	case "invariant", "settled":
		claims = claimsOf(model, decl.Cond, p.Params)
	}
	for _, c := range claims {
		t := newTracer(model, decl.Keyword+" "+p.Name)
		t.traceAll(c.conditions, t.parameters(c.params))
		parties = append(parties, t.party)
	}
	return parties
}

// claim is a part of a property that must hold by itself, for all values of its parameters.
type claim struct {
	params     []*typecheck.Local
	conditions []ast.Expr
}

// claimsOf splits a condition on single states at its outer `&&` and `forall`.
func claimsOf(model *typecheck.Model, condition ast.Expr, params []*typecheck.Local) []claim {
	condition = ast.Unparen(condition)
	if all, ok := condition.(*ast.Quantifier); ok && all.Op == "forall" {
		variable := model.Defs[all.Var].(*typecheck.Local)
		claims := claimsOf(model, all.Body, append(slices.Clone(params), variable))
		// Each claim depends on the variable's domain, which is traced as the test `variable in domain`.
		for i := range claims {
			claims[i].conditions = append(claims[i].conditions, &ast.Binary{Op: "in", X: all.Var, Y: all.Domain})
		}
		return claims
	}
	if binary, ok := condition.(*ast.Binary); ok {
		if binary.Op == "&&" {
			return append(claimsOf(model, binary.X, params), claimsOf(model, binary.Y, params)...)
		}
		// When no run is in flight anywhere, none is in any one instance.
		if binary.Op == "implies" && isIdle(model, binary.X) {
			return claimsOf(model, binary.Y, params)
		}
	}
	return []claim{{params: params, conditions: []ast.Expr{condition}}}
}

func isIdle(model *typecheck.Model, e ast.Expr) bool {
	name, _ := ast.Unparen(e).(*ast.Ident)
	builtin, ok := model.Uses[name].(*typecheck.Builtin)
	return ok && builtin.Name == "idle"
}

// parameters makes each of a party's parameters an alias of itself, and traces their collections.
func (t *tracer) parameters(params []*typecheck.Local) aliases {
	known := aliases{}
	for _, param := range params {
		known[param] = param
		if param.Domain != nil {
			t.traceEntry(param.Domain, []*typecheck.Local{param}, known)
		}
	}
	return known
}

func (t *tracer) traceBehaviour(b *typecheck.Behaviour, known aliases) {
	t.traceAll(slices.Concat(b.When, b.Requires, b.Ensures), known)
	t.trace(b.Decl.Body, known)
	for _, law := range b.Laws {
		t.trace(law.Decl.Cond, known)
	}
	for _, clause := range b.Decl.Clauses {
		for _, name := range clause.Names {
			if field, ok := t.Uses[name].(*typecheck.Field); ok {
				t.add(use{kind: usesField, name: field.Name, at: name.Span, field: field, listed: true})
			}
		}
	}
}

// traceBounds adds the bounds that hold a transition back. The default concurrency is not among them: it only sizes
// the search, and each instance keeps to it.
func (t *tracer) traceBounds(b *typecheck.Behaviour) {
	for _, clause := range b.Decl.Clauses {
		if clause.Keyword == ast.ClauseLimit || clause.Keyword == ast.ClauseConcurrency {
			t.addBound(clause.Keyword, clause.Span, clause.Each)
		}
	}
	if b.Decl.Kind != ast.Flow {
		return
	}
	at, stated := t.findBound("concurrency", b)
	if b.Concurrency == nil && (stated || t.Concurrency == 1) {
		t.addBound(ast.ClauseConcurrency, at, false)
	}
	if t.Serial {
		at, _ := t.findBound("serial", b)
		t.add(use{kind: usesSerial, name: "`serial`", at: at})
	}
}

func (t *tracer) addBound(clause ast.ClauseKeyword, at diag.Span, each bool) {
	name := fmt.Sprintf("the `%s` of %s", clause, t.behaviour.Name)
	t.add(use{kind: usesBound, name: name, at: at, clause: clause, each: each})
}

// findBound returns where the model states a bound. If only a flag does, it returns the place of the flow's name.
func (t *tracer) findBound(keyword string, flow *typecheck.Behaviour) (at diag.Span, stated bool) {
	for _, file := range t.Files {
		for _, decl := range file.Decls {
			if bound, ok := decl.(*ast.Bound); ok && bound.Keyword == keyword {
				return bound.Span, true
			}
		}
	}
	return flow.Ident.Span, false
}

func (t *tracer) add(u use) { t.uses = append(t.uses, u) }

func (t *tracer) traceAll(expressions []ast.Expr, known aliases) {
	for _, e := range expressions {
		t.trace(e, known)
	}
}

func (t *tracer) trace(node ast.Node, known aliases) {
	ast.Inspect(node, func(n ast.Node) bool { return !t.visit(n, known) })
}

// visit adds the uses of one node, and reports whether it has dealt with the node's children too.
func (t *tracer) visit(node ast.Node, known aliases) (done bool) {
	switch n := node.(type) {
	case ast.Stmt:
		return t.visitStmt(n, known)
	case ast.Expr:
		return t.visitExpr(n, known)
	}
	return false // An arm, a branch, a catch or an argument only groups other nodes.
}

// visitStmt is visit for a statement. A use that it left out could let a key split what the check saw as one.
func (t *tracer) visitStmt(stmt ast.Stmt, known aliases) (done bool) {
	switch s := stmt.(type) {
	case *ast.Mark:
		t.addMark(s.Name, false)
		return true
	case *ast.Fail:
		t.addMark(s.Name, false)
		return true
	case *ast.Let:
		if local, ok := t.Defs[s.Name].(*typecheck.Local); ok && !s.Mutable {
			known[local] = t.aliasOf(s.Value, known)
		}
	case *ast.Assign:
		members, ok := s.Value.(*ast.SetLit)
		if ok && s.Op != "=" && len(members.Elems) == 1 {
			t.traceMember(s.Target, members.Elems[0], known)
			return true
		}
	case *ast.BadStmt, *ast.Body, *ast.ExprStmt, *ast.If, *ast.For, *ast.While, *ast.Break, *ast.Continue,
		*ast.Assert, *ast.Match, *ast.Either, *ast.Choose, *ast.Return, *ast.Try, *ast.Defer, *ast.Given, *ast.Expect:
		// These use nothing that outlives a run, but for what their children name.
	}
	return false
}

// visitExpr is visit for an expression.
func (t *tracer) visitExpr(expr ast.Expr, known aliases) (done bool) {
	switch e := expr.(type) {
	case *ast.Ident:
		t.traceName(e, nil)
	case *ast.Index:
		t.traceEntry(e, nil, known)
		return true
	case *ast.Binary:
		if e.Op == "in" {
			t.traceMember(e.Y, e.X, known)
			return true
		}
	case *ast.Call:
		return t.visitCall(e, known)
	case *ast.BadExpr, *ast.IntLit, *ast.BoolLit, *ast.NoneLit, *ast.StringLit, *ast.SetLit, *ast.ListLit, *ast.Paren,
		*ast.Unary, *ast.Selector, *ast.IfExpr, *ast.Quantifier, *ast.Range, *ast.OptionalType, *ast.MapType,
		*ast.CollectionType:
		// These use only what their children name.
	}
	return false
}

func (t *tracer) visitCall(call *ast.Call, known aliases) (done bool) {
	if method, ok := call.Fun.(*ast.Selector); ok {
		if method.Name.Name != "add" && method.Name.Name != "remove" {
			return false
		}
		t.traceMember(method.X, call.Args[0].Value, known)
		return true
	}
	name, _ := call.Fun.(*ast.Ident)
	switch callee := t.Uses[name].(type) {
	case *typecheck.Builtin:
		if callee.Name == "saw" {
			t.addMark(ast.Unparen(call.Args[0].Value).(*ast.Ident), true)
		}
	case *typecheck.TypeName:
		if callee.Type.Kind == machine.ID {
			t.add(use{kind: usesIdentity, name: call.Source(), at: call.Span, identity: callee.Type})
		}
	case *typecheck.Func:
		if inner, first := t.enter(callee.Name, callee.Params, call, known); first {
			t.trace(callee.Decl.Value, inner)
		}
	case *typecheck.Behaviour:
		if inner, first := t.enter(callee.Name, callee.Params, call, known); first {
			t.traceBehaviour(callee, inner)
		}
	}
	return false
}

// enter returns the aliases among a callee's parameters, and whether it has not been traced with those yet.
func (t *tracer) enter(callee string, params []*typecheck.Local, call *ast.Call, known aliases) (aliases, bool) {
	inner := aliases{}
	signature := callee
	for i, param := range params {
		inner[param] = t.aliasOf(call.Args[i].Value, known)
		signature += fmt.Sprintf(" %p", inner[param])
	}
	first := !t.entered[signature]
	t.entered[signature] = true
	return inner, first
}

// aliasOf is the party's parameter that an expression is sure to equal, or nil.
func (t *tracer) aliasOf(e ast.Expr, known aliases) *typecheck.Local {
	name, _ := ast.Unparen(e).(*ast.Ident)
	local, _ := t.ObjectOf(name).(*typecheck.Local)
	return known[local]
}

// traceMember traces a test for one member of a collection, or its addition or removal.
func (t *tracer) traceMember(collection, member ast.Expr, known aliases) {
	t.trace(member, known)
	t.traceEntry(collection, []*typecheck.Local{t.aliasOf(member, known)}, known)
}

// traceEntry traces an expression of which only the part at some subscripts is used.
func (t *tracer) traceEntry(e ast.Expr, subscripts []*typecheck.Local, known aliases) {
	e = ast.Unparen(e)
	if index, ok := e.(*ast.Index); ok {
		t.trace(index.Index, known)
		t.traceEntry(index.X, slices.Insert(subscripts, 0, t.aliasOf(index.Index, known)), known)
	} else if name, ok := e.(*ast.Ident); ok {
		t.traceName(name, subscripts)
	} else {
		t.trace(e, known)
	}
}

func (t *tracer) traceName(name *ast.Ident, subscripts []*typecheck.Local) {
	if field, ok := t.Uses[name].(*typecheck.Field); ok {
		t.add(use{kind: usesField, name: field.Name, at: name.Span, field: field, subscripts: subscripts})
	}
	if isIdle(t.Model, name) {
		t.add(use{kind: usesIdle, name: "`idle`", at: name.Span})
	}
}

func (t *tracer) addMark(name *ast.Ident, asks bool) {
	t.add(use{kind: usesMark, name: "`saw(" + name.Name + ")`", at: name.Span, asks: asks})
}

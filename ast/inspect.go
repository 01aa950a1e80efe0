package ast

import "fmt"

// Inspect calls visit on node and then, unless visit returns false, on its children in source order.
// Absent children are skipped, so visit never sees nil.
func Inspect(node Node, visit func(Node) bool) { walker(visit).walk(node) }

// walker is the function that Inspect calls on each node. Its methods list the children of each kind of node.
type walker func(Node) bool

// walk visits each of the nodes that is not nil, and its descendants.
func (w walker) walk(nodes ...Node) {
	for _, node := range nodes {
		if node == nil || !w(node) {
			continue
		}
		switch node := node.(type) {
		case Decl:
			w.decl(node)
		case Stmt:
			w.stmt(node)
		case Expr:
			w.expr(node)
		default:
			w.part(node)
		}
	}
}

// each walks a slice of nodes of one type, which Go cannot pass to walk as it is.
func each[N Node](w walker, nodes []N) {
	for _, node := range nodes {
		w.walk(node)
	}
}

// opt keeps a nil pointer from becoming a Node that is not nil.
func opt[T any, P interface {
	*T
	Node
}](node P) Node {
	if node == nil {
		return nil
	}
	return node
}

func (w walker) decl(decl Decl) {
	switch n := decl.(type) {
	case *BadDecl:
		w.walk(opt(n.Name))
	case *ModelDecl:
		w.walk(opt(n.Name))
	case *Import:
		w.walk(opt(n.Path))
	case *ConstDecl:
		w.walk(opt(n.Name), n.Value)
	case *TypeDecl:
		w.walk(opt(n.Name), n.Type)
	case *EnumDecl:
		w.walk(opt(n.Name))
		each(w, n.Members)
	case *IDDecl:
		w.walk(opt(n.Name), n.Count)
	case *RecordDecl:
		w.walk(opt(n.Name))
		each(w, n.Fields)
	case *StateDecl:
		each(w, n.Fields)
	case *FuncDecl:
		w.walk(opt(n.Name))
		each(w, n.Params)
		w.walk(n.Result, n.Value)
	case *Behaviour:
		w.walk(opt(n.Name))
		each(w, n.Params)
		w.walk(n.Result)
		each(w, n.Clauses)
		w.walk(opt(n.Body))
	case *Property:
		w.walk(opt(n.Name))
		each(w, n.Params)
		w.walk(n.Premise, n.Cond, n.Within)
	case *Law:
		w.walk(opt(n.Name), opt(n.Block), n.Cond)
	case *Bound:
		w.walk(n.Value)
	case *FairMark:
		each(w, n.Names)
	case *Scenario:
		w.walk(opt(n.Name))
		each(w, n.With)
		w.walk(opt(n.Body))
	case *Intent:
		each(w, n.Entries)
	case *Connection:
		w.walk(opt(n.Name))
		each(w, n.Settings)
	}
}

func (w walker) stmt(stmt Stmt) {
	switch n := stmt.(type) {
	case *Body:
		each(w, n.Stmts)
	case *Let:
		w.walk(opt(n.Name), n.Type, n.Value)
	case *Assign:
		w.walk(n.Target, n.Value)
	case *ExprStmt:
		w.walk(n.X)
	case *If:
		w.walk(n.Cond, opt(n.Then), n.Else)
	case *For:
		w.walk(opt(n.Var), n.Domain, opt(n.Body))
	case *While:
		w.walk(n.Cond, opt(n.Body))
	case *Assert:
		w.walk(n.Cond, opt(n.Message))
	case *Match:
		w.walk(n.Subject)
		each(w, n.Arms)
	case *Either:
		each(w, n.Branches)
	case *Choose:
		w.walk(opt(n.Var), n.Domain, n.Filter)
	case *Mark:
		w.walk(opt(n.Name))
	case *Return:
		w.walk(n.Value)
	case *Fail:
		w.walk(opt(n.Name))
	case *Try:
		w.walk(opt(n.Body))
		each(w, n.Catches)
	case *Defer:
		w.walk(opt(n.Call))
	case *Given:
		w.walk(opt(n.Body))
	case *Expect:
		each(w, n.Names)
		w.walk(n.Cond, opt(n.Reason))
	case *BadStmt, *Break, *Continue:
		// These have no children.
	}
}

func (w walker) expr(expr Expr) {
	switch n := expr.(type) {
	case *SetLit:
		each(w, n.Elems)
	case *ListLit:
		each(w, n.Elems)
	case *Paren:
		w.walk(n.X)
	case *Unary:
		w.walk(n.X)
	case *Binary:
		w.walk(n.X, n.Y)
	case *Selector:
		w.walk(n.X, opt(n.Name))
	case *Index:
		w.walk(n.X, n.Index)
	case *Call:
		// In `x |> F(y)` the first argument comes before the function.
		args := n.Args
		if n.Piped && len(args) > 0 {
			w.walk(args[0])
			args = args[1:]
		}
		w.walk(n.Fun)
		each(w, args)
	case *IfExpr:
		w.walk(n.Cond, n.Then, n.Else)
	case *Quantifier:
		w.walk(opt(n.Var), n.Domain, n.Body)
	case *Range:
		w.walk(n.Lo, n.Hi)
	case *OptionalType:
		w.walk(n.Elem)
	case *MapType:
		w.walk(n.Key, n.Elem)
	case *CollectionType:
		w.walk(n.Elem, n.Cap)
	case *BadExpr, *Ident, *IntLit, *BoolLit, *NoneLit, *StringLit:
		// These have no children.
	}
}

// part walks the children of a node that is no declaration, statement or expression.
func (w walker) part(node Node) {
	switch n := node.(type) {
	case *File:
		each(w, n.Decls)
	case *Field:
		w.walk(opt(n.Name), n.Type, n.Init, opt(n.Owner))
	case *Param:
		w.walk(opt(n.Name), n.Type, n.Domain)
	case *Clause:
		each(w, n.Names)
		w.walk(n.Value)
	case *IntentEntry:
		w.walk(opt(n.Text))
		each(w, n.Names)
		w.walk(opt(n.Because), opt(n.Unless))
	case *Arg:
		w.walk(opt(n.Name), n.Value)
	case *Arm:
		each(w, n.Values)
		w.walk(opt(n.Body))
	case *Branch:
		w.walk(n.When, opt(n.Body))
	case *Catch:
		each(w, n.Names)
		w.walk(opt(n.Body))
	default:
		panic(fmt.Sprintf("ast: Inspect does not know the children of %T", node))
	}
}

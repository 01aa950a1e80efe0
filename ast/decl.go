// Package ast is the syntax tree of a .flow file. Nothing changes a tree once it is parsed.
package ast

import "github.com/fgc/fgc/diag"

// Node is any part of the tree.
type Node interface{ Where() diag.Span }

// File is one parsed file, with its comments in source order.
type File struct {
	Source   *diag.File
	Decls    []Decl
	Comments []Comment
}

// Comment is a `//` or `/* */` comment, markers included.
type Comment struct{ diag.Span }

// Decl is a top-level declaration. Its span leaves out its documentation.
//
//sumtype:decl
type Decl interface {
	Node
	declNode()
}

// The declarations. Doc is the text of the comment directly above, without its markers.
type (
	// BadDecl stands where a syntax error has been reported. Name is set if it could be read, so that uses of it
	// raise no further errors.
	BadDecl struct {
		diag.Span
		Name *Ident
	}

	// ModelDecl is `model Name`.
	ModelDecl struct {
		diag.Span
		Doc  string
		Name *Ident
	}

	// Import is `import "Path"`.
	Import struct {
		diag.Span
		Path *StringLit
	}

	// ConstDecl is `const Name = Value`.
	ConstDecl struct {
		diag.Span
		Doc   string
		Name  *Ident
		Value Expr
	}

	// TypeDecl is `type Name = Type`.
	TypeDecl struct {
		diag.Span
		Doc  string
		Name *Ident
		Type Expr
	}

	// EnumDecl is `enum Name { Members }`.
	EnumDecl struct {
		diag.Span
		Doc     string
		Name    *Ident
		Members []*Ident
	}

	// IDDecl is `id Name = Count`.
	IDDecl struct {
		diag.Span
		Doc   string
		Name  *Ident
		Count Expr
	}

	// RecordDecl is `record Name { Fields }`.
	RecordDecl struct {
		diag.Span
		Doc    string
		Name   *Ident
		Fields []*Field
	}

	// StateDecl is `state { Fields }`.
	StateDecl struct {
		diag.Span
		Doc    string
		Fields []*Field
	}

	// FuncDecl is `func Name(Params) -> Result = Value`.
	FuncDecl struct {
		diag.Span
		Doc           string
		Name          *Ident
		Params        []*Param
		Result, Value Expr
	}

	// Behaviour is a block, flow, proc or action. The parser takes any clause on any kind; the typechecker
	// refuses those that do not belong. Result may be nil.
	Behaviour struct {
		diag.Span
		Doc          string
		Kind         BehaviourKind
		Fair, Extern bool
		Name         *Ident
		Params       []*Param
		Result       Expr
		Clauses      []*Clause
		Body         *Body
	}

	// Property is `Keyword Name(Params): Premise leadsto Cond within Within`. Premise and Within may be nil.
	// Keyword is one of: invariant settled stable reachable goal eventually.
	Property struct {
		diag.Span
		Doc                   string
		Keyword               string
		Name                  *Ident
		Params                []*Param
		Premise, Cond, Within Expr
	}

	// Law is `law Name after Block: Cond`, or `before`.
	Law struct {
		diag.Span
		Doc         string
		Name, Block *Ident
		Before      bool
		Cond        Expr
	}

	// Bound is `concurrency Value`, `crashes Value` or `serial`, as Keyword says.
	Bound struct {
		diag.Span
		Keyword string
		Value   Expr
	}

	// FairMark is `fair mark a, b`.
	FairMark struct {
		diag.Span
		Names []*Ident
	}

	// Scenario is `scenario Name with a = x { }`. Its body holds Given, ExprStmt and Expect statements.
	Scenario struct {
		diag.Span
		Doc  string
		Name *Ident
		With []*Arg
		Body *Body
	}

	// Intent is `intent { Entries }`.
	Intent struct {
		diag.Span
		Entries []*IntentEntry
	}

	// Connection is `connection Name { host: "api.example.com", secret: "API_TOKEN" }`, which bindings use.
	Connection struct {
		diag.Span
		Doc      string
		Name     *Ident
		Settings []*Arg
	}
)

// BehaviourKind is the keyword of a Behaviour.
type BehaviourKind string

// The kinds of behaviour.
const (
	Block  BehaviourKind = "block"
	Flow   BehaviourKind = "flow"
	Proc   BehaviourKind = "proc"
	Action BehaviourKind = "action"
)

// Field is `Name: Type = Init modifiers`. Only state fields may have more than a name and a type.
type Field struct {
	diag.Span
	Doc                   string
	Name                  *Ident
	Type, Init            Expr
	Owner                 *Ident
	Append, Sealed, World bool
}

// Param is `Name: Type` or `Name in Domain`.
type Param struct {
	diag.Span
	Name         *Ident
	Type, Domain Expr
}

// Clause is one clause of a behaviour's header. Keyword says what else is set:
//
//	reads, writes            Names, which is empty for `none`
//	when, requires, ensures  Value
//	limit, concurrency       Value, Each
//	budget                   Value, Aborts
//	on crash                 Names, the one policy
//	key, using               Names: parameters, and connections
//	via                      Value: a Call of the handler, whose arguments are named strings or lists of strings
//	patient, idempotent      nothing
type Clause struct {
	diag.Span
	Keyword      string
	Names        []*Ident
	Value        Expr
	Each, Aborts bool
}

// IntentEntry is one line of an intent. Keyword says what else is set:
//
//	boundary, harm, adversary, blindspot  Text
//	risk, visible                         Names
//	failure                               Text, and Names after `caught by`
//	assume                                Text, Because, Unless
//	skip                                  Names, Because
type IntentEntry struct {
	diag.Span
	Keyword               string
	Text, Because, Unless *StringLit
	Names                 []*Ident
}

func (*BadDecl) declNode()    {}
func (*ModelDecl) declNode()  {}
func (*Import) declNode()     {}
func (*ConstDecl) declNode()  {}
func (*TypeDecl) declNode()   {}
func (*EnumDecl) declNode()   {}
func (*IDDecl) declNode()     {}
func (*RecordDecl) declNode() {}
func (*StateDecl) declNode()  {}
func (*FuncDecl) declNode()   {}
func (*Behaviour) declNode()  {}
func (*Property) declNode()   {}
func (*Law) declNode()        {}
func (*Bound) declNode()      {}
func (*FairMark) declNode()   {}
func (*Scenario) declNode()   {}
func (*Intent) declNode()     {}
func (*Connection) declNode() {}

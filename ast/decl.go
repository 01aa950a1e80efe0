// Package ast is the syntax tree of a .flow file. Nothing changes a tree once it is parsed.
//
// Decl, Stmt and Expr are closed sets: the linter gochecksumtype requires a type switch over one of them to name every
// kind. It does not see a switch over Node, so narrow a Node to one of the three wherever a new kind could matter.
//
// A tree with syntax errors holds Bad nodes, and any child in it may be nil.
package ast

import "github.com/fgc/fgc/diag"

// Node is any part of the tree.
type Node interface{ Where() diag.Span }

// File is one parsed file, with its comments in source order.
type File struct {
	Source   *diag.File
	Decls    []Decl
	Comments []Comment
	// Translated says that the declarations were made from a file in another language, so nobody wrote them.
	Translated bool
}

// Where is the whole file, so that a File is a Node.
func (f *File) Where() diag.Span {
	if f.Source == nil {
		return diag.Span{}
	}
	return diag.Span{File: f.Source, End: len(f.Source.Text)}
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

// Clause is one clause of a behaviour's header. Its keyword says which of the other fields are set.
type Clause struct {
	diag.Span
	Keyword      ClauseKeyword
	Names        []*Ident
	Value        Expr
	Each, Aborts bool
}

// ClauseKeyword is the text that opens a Clause.
type ClauseKeyword string

// The kinds of clause, each with the fields of Clause that it sets.
const (
	ClauseReads       ClauseKeyword = "reads"       // Names, which is empty for `none`
	ClauseWrites      ClauseKeyword = "writes"      // Names, which is empty for `none`
	ClauseWhen        ClauseKeyword = "when"        // Value
	ClauseRequires    ClauseKeyword = "requires"    // Value
	ClauseEnsures     ClauseKeyword = "ensures"     // Value
	ClauseLimit       ClauseKeyword = "limit"       // Value and Each
	ClauseConcurrency ClauseKeyword = "concurrency" // Value and Each
	ClauseBudget      ClauseKeyword = "budget"      // Value and Aborts
	ClauseOnCrash     ClauseKeyword = "on crash"    // Names, which holds the one policy
	ClauseKey         ClauseKeyword = "key"         // Names, which are parameters
	ClauseUsing       ClauseKeyword = "using"       // Names, which are connections
	ClauseVia         ClauseKeyword = "via"         // Value, a Call of the handler with named strings or lists of them
	ClausePatient     ClauseKeyword = "patient"     // nothing
	ClauseIdempotent  ClauseKeyword = "idempotent"  // nothing
)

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

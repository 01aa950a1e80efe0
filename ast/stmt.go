package ast

import "github.com/fgc/fgc/diag"

// Stmt is a statement.
//
//sumtype:decl
type Stmt interface {
	Node
	stmtNode()
}

// The statements.
type (
	// BadStmt stands where a syntax error has been reported.
	BadStmt struct{ diag.Span }

	// Body is statements in braces.
	Body struct {
		diag.Span
		Stmts []Stmt
	}

	// Let is `let Name: Type = Value`, or `var` when Mutable. Type may be nil, or Value for a var with a Type.
	Let struct {
		diag.Span
		Mutable     bool
		Name        *Ident
		Type, Value Expr
	}

	// Assign is `Target Op Value`, with Op one of: = += -=.
	Assign struct {
		diag.Span
		Op            string
		Target, Value Expr
	}

	// ExprStmt is a call whose result is unused. In a scenario it is an input.
	ExprStmt struct {
		diag.Span
		X Expr
	}

	// If has an Else that is nil, a Body or another If.
	If struct {
		diag.Span
		Cond Expr
		Then *Body
		Else Stmt
	}

	// For is `for Var in Domain { }`.
	For struct {
		diag.Span
		Var    *Ident
		Domain Expr
		Body   *Body
	}

	// While is `while Cond { }`.
	While struct {
		diag.Span
		Cond Expr
		Body *Body
	}

	// Break is `break`.
	Break struct{ diag.Span }

	// Continue is `continue`.
	Continue struct{ diag.Span }

	// Assert is `assert Cond, "Message"`; Message may be nil.
	Assert struct {
		diag.Span
		Cond    Expr
		Message *StringLit
	}

	// Match is `match Subject { arms }`.
	Match struct {
		diag.Span
		Subject Expr
		Arms    []*Arm
	}

	// Either is `either { } or { }`.
	Either struct {
		diag.Span
		Branches []*Branch
	}

	// Choose is `choose Var in Domain where Filter`; Filter may be nil.
	Choose struct {
		diag.Span
		Var            *Ident
		Domain, Filter Expr
	}

	// Mark is `mark Name`.
	Mark struct {
		diag.Span
		Name *Ident
	}

	// Return is `return Value`; Value may be nil.
	Return struct {
		diag.Span
		Value Expr
	}

	// Fail is `fail Name`.
	Fail struct {
		diag.Span
		Name *Ident
	}

	// Try is `try { } catch a, b { } catch { }`.
	Try struct {
		diag.Span
		Body    *Body
		Catches []*Catch
	}

	// Defer is `defer Call`.
	Defer struct {
		diag.Span
		Call *Call
	}

	// Given is a scenario's `given { }`.
	Given struct {
		diag.Span
		Body *Body
	}

	// Expect is a scenario's expectation. Kind says which of Cond, Names and Reason is set.
	Expect struct {
		diag.Span
		Kind   ExpectKind
		Cond   Expr
		Names  []*Ident
		Reason *StringLit
	}
)

// ExpectKind is the word after `expect`.
type ExpectKind string

// The kinds of expectation.
const (
	ExpectAll        ExpectKind = ""
	ExpectSome       ExpectKind = "some"
	ExpectViolation  ExpectKind = "violation"
	ExpectReview     ExpectKind = "review"
	ExpectLimitation ExpectKind = "limitation"
)

// Arm is one arm of a match. It has no Values when it is the `else`. A value is a constant, `none` or a Range.
type Arm struct {
	diag.Span
	Values []Expr
	Body   *Body
}

// Branch is one branch of an either; When may be nil.
type Branch struct {
	diag.Span
	When Expr
	Body *Body
}

// Catch handles the failures in Names, or every failure when there are none.
type Catch struct {
	diag.Span
	Names []*Ident
	Body  *Body
}

func (*BadStmt) stmtNode()  {}
func (*Body) stmtNode()     {}
func (*Let) stmtNode()      {}
func (*Assign) stmtNode()   {}
func (*ExprStmt) stmtNode() {}
func (*If) stmtNode()       {}
func (*For) stmtNode()      {}
func (*While) stmtNode()    {}
func (*Break) stmtNode()    {}
func (*Continue) stmtNode() {}
func (*Assert) stmtNode()   {}
func (*Match) stmtNode()    {}
func (*Either) stmtNode()   {}
func (*Choose) stmtNode()   {}
func (*Mark) stmtNode()     {}
func (*Return) stmtNode()   {}
func (*Fail) stmtNode()     {}
func (*Try) stmtNode()      {}
func (*Defer) stmtNode()    {}
func (*Given) stmtNode()    {}
func (*Expect) stmtNode()   {}

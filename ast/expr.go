package ast

import "github.com/fgc/fgc/diag"

// Expr is an expression or, as in Go, a type: `Order` and `0..N` can be either.
//
//sumtype:decl
type Expr interface {
	Node
	exprNode()
}

// The expressions.
type (
	// BadExpr stands where a syntax error has been reported.
	BadExpr struct{ diag.Span }

	// Ident is a name. `idle`, `any`, `result`, `bool` and `data` are names too.
	Ident struct {
		diag.Span
		Name string
	}

	// IntLit is a decimal integer. A minus sign before the digits is a Unary, except in the least int64.
	IntLit struct {
		diag.Span
		Value int64
	}

	// BoolLit is `true` or `false`.
	BoolLit struct {
		diag.Span
		Value bool
	}

	// NoneLit is `none`.
	NoneLit struct{ diag.Span }

	// StringLit is quoted text. It is no value: only messages, intents and bindings take one.
	StringLit struct {
		diag.Span
		Value string
	}

	// SetLit is `{a, b}`: a set, or a bag where one is expected.
	SetLit struct {
		diag.Span
		Elems []Expr
	}

	// ListLit is `[a, b]`: a list, or a bag where one is expected.
	ListLit struct {
		diag.Span
		Elems []Expr
	}

	// Paren is `(X)`.
	Paren struct {
		diag.Span
		X Expr
	}

	// Unary is `!X` or `-X`.
	Unary struct {
		diag.Span
		Op string
		X  Expr
	}

	// Binary is `X Op Y`, with Op one of: implies || && == != < <= > >= in + - | * / % &.
	Binary struct {
		diag.Span
		Op     string
		OpSpan diag.Span
		X, Y   Expr
	}

	// Selector is a record's field, an enum's member or, as a Call's Fun, a method.
	Selector struct {
		diag.Span
		X    Expr
		Name *Ident
	}

	// Index is `X[Index]`.
	Index struct {
		diag.Span
		X, Index Expr
	}

	// Call is a call of any kind, a record's construction or an identity `T(1)`.
	// `x |> A` is a Piped call whose first argument is x.
	Call struct {
		diag.Span
		Fun   Expr
		Args  []*Arg
		Piped bool
	}

	// IfExpr is `if Cond { Then } else { Else }`; after `else if`, Else is another IfExpr.
	IfExpr struct {
		diag.Span
		Cond, Then, Else Expr
	}

	// Quantifier is `Op Var in Domain: Body`, with Op one of: forall exists count sum.
	Quantifier struct {
		diag.Span
		Op           string
		Var          *Ident
		Domain, Body Expr
	}

	// Range is `Lo..Hi`, or `Lo..<Hi` when Exclusive: a type, a domain, or the right side of `in`.
	Range struct {
		diag.Span
		Lo, Hi    Expr
		Exclusive bool
	}

	// OptionalType is `Elem?`.
	OptionalType struct {
		diag.Span
		Elem Expr
	}

	// MapType is `map[Key]Elem`.
	MapType struct {
		diag.Span
		Key, Elem Expr
	}

	// CollectionType is `set[Elem]`, `list[Elem, Cap]` or `bag[Elem, Cap]`, as Keyword says.
	CollectionType struct {
		diag.Span
		Keyword   string
		Elem, Cap Expr
	}
)

// Arg is an argument, with a Name in `T(name: value)`.
type Arg struct {
	diag.Span
	Name  *Ident
	Value Expr
}

// Unparen strips the parentheses around e.
func Unparen(e Expr) Expr {
	for {
		paren, ok := e.(*Paren)
		if !ok {
			return e
		}
		e = paren.X
	}
}

func (*BadExpr) exprNode()        {}
func (*Ident) exprNode()          {}
func (*IntLit) exprNode()         {}
func (*BoolLit) exprNode()        {}
func (*NoneLit) exprNode()        {}
func (*StringLit) exprNode()      {}
func (*SetLit) exprNode()         {}
func (*ListLit) exprNode()        {}
func (*Paren) exprNode()          {}
func (*Unary) exprNode()          {}
func (*Binary) exprNode()         {}
func (*Selector) exprNode()       {}
func (*Index) exprNode()          {}
func (*Call) exprNode()           {}
func (*IfExpr) exprNode()         {}
func (*Quantifier) exprNode()     {}
func (*Range) exprNode()          {}
func (*OptionalType) exprNode()   {}
func (*MapType) exprNode()        {}
func (*CollectionType) exprNode() {}

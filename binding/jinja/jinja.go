// Package jinja evaluates Jinja expressions and templates strictly.
//
// Python's Jinja2 with StrictUndefined is the reference. This package is stricter in one way: comparing a string
// with a number is an error even with == and !=. It has no loader and no way to call anything outside itself, and
// each evaluation has a fixed allowance of work, which bounds both its time and its memory.
//
// The parser turns text straight into closures. Both it and they report errors by panicking with an *Error, which
// the exported functions recover.
package jinja

import (
	"fmt"
	"slices"
)

// The limits.
const (
	// MaxSource is the longest expression or template, in bytes.
	MaxSource = 256 << 10
	// MaxDepth is how deeply expressions, tags and values may nest.
	MaxDepth = 100
	// maxWork is what one evaluation may spend: a unit for each byte of text, and stepCost for each operation or
	// element.
	maxWork    = 64 << 20
	stepCost   = 16
	maxIntBits = 4096
)

// Error is a mistake in the source, or a failed evaluation.
type Error struct{ Message string }

func (e *Error) Error() string { return e.Message }

func failf(format string, args ...any) {
	panic(&Error{fmt.Sprintf(format, args...)})
}

// attempt runs f, and returns the *Error that it raises.
func attempt[T any](f func() T) (result T, err error) {
	defer func() {
		switch raised := recover().(type) {
		case nil:
		case *Error:
			err = raised
		default:
			panic(raised)
		}
	}()
	return f(), nil
}

// Expr is a parsed expression. It is safe for concurrent use.
type Expr struct {
	root node
	// Names are those that it reads, in order of first use.
	Names []string
}

// ParseExpr parses what would stand between {{ and }}.
func ParseExpr(source string) (*Expr, error) { return parseExpr(source, false) }

// ParsePython parses the expressions that Python and Jinja share, and refuses the rest of either by name.
// Where the two group operators differently, it follows Python.
func ParsePython(source string) (*Expr, error) { return parseExpr(source, true) }

func parseExpr(source string, python bool) (*Expr, error) {
	return attempt(func() *Expr {
		p := newParser(source, python)
		p.advance()
		root := p.tuple(p.expr)
		if p.token.kind != endOfText {
			p.unexpected("the end of the expression")
		}
		return &Expr{root, p.freeNames()}
	})
}

// Eval computes the expression over the given names.
func (x *Expr) Eval(names *Dict) (Value, error) {
	return attempt(func() Value { return newEnv(names).value(x.root) })
}

// Template is a parsed template. It is safe for concurrent use.
type Template struct {
	body []statement
	// Names are those that it reads and never sets, in order of first use.
	Names []string
}

// ParseTemplate parses text with {{ }}, {% %} and {# #} tags.
func ParseTemplate(source string) (*Template, error) {
	return attempt(func() *Template {
		p := newParser(normalizeLines(source), false)
		body, _ := p.statements()
		return &Template{body, p.freeNames()}
	})
}

// Escaper rewrites the text of a {{ }} tag, given all that has been rendered before it.
type Escaper func(before, text string) string

// Render fills in the template. escape may be nil; it is not applied to what `urlencode` or `safe` has made.
func (t *Template) Render(names *Dict, escape Escaper) (string, error) {
	return attempt(func() string {
		e := newEnv(names)
		e.escape = escape
		e.run(t.body)
		return e.out.String()
	})
}

func (p *parser) freeNames() (names []string) {
	for _, name := range p.read {
		if !p.bound[name] {
			p.bound[name] = true
			names = append(names, name)
		}
	}
	return slices.Clip(names)
}

package typecheck

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
)

// unit holds the state of checking one declaration. Completing another declaration on the way starts a new unit, so
// nothing here leaks from a use into what it names.
type unit struct {
	*checker
	context
	self Object // what is being checked; nil for one of the model's bounds

	locals   namespace // the locals in scope
	declared []string  // their names, innermost last

	touched  effectSet     // the effects so far
	accesses []access      // the uses of fields that `reads` and `writes` must allow
	calls    []call        // the calls of blocks and procs, in the order in which they run
	tries    []handlers    // the handlers of each `try` whose body is being checked, innermost last
	fault    *foldingFault // the first fault in the constant that is being worked out
	// lenient leaves out the errors that depend on the constants' values, which may not be the ones that apply.
	lenient bool
}

func (c *checker) newUnit(self Object) *unit { return &unit{checker: c, self: self} }

// context says where the code being checked stands.
type context struct {
	place   place
	noCalls string // the name of the enclosing construct that may not call blocks, if there is one
	inLoop  bool
	inOld   bool
}

// place is the part of a declaration that code stands in. It decides what the code may read, write and call.
type place uint8

const (
	inConstant     place = iota // an expression that must have a value before the search
	inFunc                      // the value of a func
	inGuard                     // a `when` clause, or a parameter's domain
	inPrecondition              // `requires`, or a law before its block
	inOutcome                   // `ensures`, or a law after its block
	inAtomicBody                // the body of a block or action
	inFlowBody                  // the body of a flow or proc
	inProperty                  // a property, or a scenario's `expect`
	inGiven                     // a scenario's `given`
	inInput                     // a scenario's input
)

// allowsData reports whether a value of type `data` may stand in a place. The search cannot see data, so nothing that
// it judges may depend on any.
func (p place) allowsData() bool {
	switch p {
	case inConstant, inFunc, inAtomicBody, inFlowBody, inGiven, inInput:
		return true
	case inGuard, inPrecondition, inOutcome, inProperty:
		// The search judges these.
	}
	return false
}

// enter moves to another context, until the function that it returns is called.
func (u *unit) enter(next context) (leave func()) {
	outer := u.context
	u.context = next
	return func() { u.context = outer }
}

// withoutCalls enters a construct in which no block may be called.
func (u *unit) withoutCalls(construct string) (leave func()) {
	next := u.context
	next.noCalls = construct
	return u.enter(next)
}

// behaviour is the block, flow, proc or action being checked, or that the law being checked guards; else nil.
func (u *unit) behaviour() *Behaviour {
	if law, ok := u.self.(*Law); ok {
		return law.Block
	}
	behaviour, _ := u.self.(*Behaviour)
	return behaviour
}

// within reports whether the declaration being checked is a behaviour of one of the given kinds.
func (u *unit) within(kinds ...ast.BehaviourKind) bool {
	self, ok := u.self.(*Behaviour)
	return ok && slices.Contains(kinds, self.Decl.Kind)
}

// standsForWorld reports whether the declaration stands for the outside world, as an action or an extern block does.
func (u *unit) standsForWorld() bool {
	return u.within(ast.Action) || u.within(ast.Block) && u.behaviour().Decl.Extern
}

// valueError reports an error that other values of the constants might remove.
func (u *unit) valueError(code diag.Code, at ast.Node, format string, args ...any) *diag.Diagnostic {
	if u.lenient {
		return &diag.Diagnostic{}
	}
	return u.errorf(code, at, format, args...)
}

// Package ir is the small language over machine words that the lowering writes and both back ends run.
// It knows nothing of sets, flows or crashes.
package ir

import (
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
)

// Program is a lowered model.
type Program struct {
	Schema *machine.Schema
	// Routines has nil for those that the model does not need. Each runs once for each state of a batch.
	Routines [machine.RoutineCount]*Func
	// Statements are those of the model that no constant switches off, once for each time that they are written out.
	Statements []Statement
	// Scripted says that a search only follows a scenario's inputs, and so is short.
	Scripted bool
}

// Statement is a statement of the source. A search gets to it if it covers the point Under, or -1 for none.
type Statement struct {
	diag.Span
	Under int
}

// Func is code that sees one state and the worker. It takes and returns nothing, and never calls itself.
type Func struct {
	Name string // a hint, in the model's words; it need not be unique or an identifier
	Body []*Stmt
}

// Class says where a variable lives.
type Class uint8

// The classes.
const (
	Local  Class = iota // each Func that uses it has its own, written before it is read
	State               // the state that the routine was given; never written
	Shared              // the worker's Reg
)

// Var is a string of bits, Words words long.
type Var struct {
	Name  string // a hint
	Class Class
	Words int
}

// Label is what a Break names. Copies of a statement share theirs, so a Break means the innermost one.
type Label struct{ Name string }

// Kind is the kind of a statement.
type Kind uint8

// The statements, with the fields that each uses.
const (
	Store   Kind = iota // Width bits (1 to 64) of Var at the bit offset X become Y, which fits in them
	Clear               // Var becomes zeros
	Copy                // Var becomes Src, which is as long
	If                  // Body if X is 1, Else if it is 0
	Block               // Body; a Break to Label leaves it
	Loop                // Body again and again, until a Break leaves it
	For                 // Body for each one-word Var from X up to but not including Y, as int64s; Body changes none of them
	Break               // leaves the Block, Loop or For with Label
	Call                // Func, on the same state
	Explore             // Choices[ID].Reset, then Body, with a Poll, for as long as Choices[ID].Next
	Resume              // the one-word Var becomes Choices[ID].Resume(), which is below Width unless that is 0
	Keep                // Choices[ID].Keep(X, Y), for the last Resume above it; X is not below what that gave, if Y is 1
	Emit                // appends Var to Out, if X is 1
	Tag                 // appends X to Tags
	Cover               // sets Cover[ID+Y], if X is 1
	Violate             // raises the site ID
	Event               // appends a note of kind Note about ID, with the words of Var, which may be nil
	Poll                // calls Poll
	Pause               // a run waits at the position ID; the lowering leaves none in a Program
)

// Stmt is a statement. Statements and expressions are shared freely, so nothing changes one once it is made.
type Stmt struct {
	Kind       Kind
	Event      machine.EventKind
	Var, Src   *Var
	X, Y       *Expr
	Width, ID  int
	Label      *Label
	Body, Else []*Stmt
	Func       *Func
}

// Walk visits every statement of body, parents first. It does not follow calls.
func Walk(body []*Stmt, visit func(*Stmt)) {
	for _, s := range body {
		visit(s)
		Walk(s.Body, visit)
		Walk(s.Else, visit)
	}
}

// Reads visits the variables that the statement itself reads, leaving out those that its bodies do.
func (s *Stmt) Reads(visit func(*Var)) {
	s.X.Reads(visit)
	s.Y.Reads(visit)
	switch {
	case s.Kind == Copy:
		visit(s.Src)
	case s.Kind == Emit, s.Kind == Event && s.Var != nil:
		visit(s.Var)
	}
}

// Overwrites reports whether the statement replaces the whole of its Var.
func (s *Stmt) Overwrites() bool {
	return s.Kind == Clear || s.Kind == Copy || s.Kind == Resume || s.Kind == Store && s.Width == 64*s.Var.Words
}

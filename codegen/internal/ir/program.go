// Package ir is the small language over machine words that the lowering writes and both back ends run.
// It knows nothing of sets, flows or crashes.
//
// Control flow is structured, as in WebAssembly: there are blocks, loops and labelled breaks, and no goto. Print shows
// a program as text, and Verify checks the rules that the comments here state.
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
	// Statements lists the source statements that no constant switches off, once for each time that they are inlined.
	Statements []Statement
	// Scripted says that a search only follows a scenario's inputs, and so is short.
	Scripted bool
}

// Statement is a statement of the source. A search gets to it if it reaches the coverage point Under, and always
// if Under is -1.
type Statement struct {
	diag.Span
	Under int
}

// Func is code that sees one state and the worker. It takes and returns nothing, and never calls itself.
type Func struct {
	Name string // a hint, in the model's words; it need not be unique or an identifier
	Body []*Stmt
	// Flattened says that branches have been turned into arithmetic. A local may then be read before it is written,
	// for the sake of an arm that is not taken, and its value makes no difference.
	Flattened bool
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
	For                 // Body with the one-word Var from X to Y-1, as int64s; Body changes none of the three
	Break               // leaves the Block, Loop or For with Label
	Call                // Func, on the same state
	Explore             // Choices[ID].Reset, then Body, with a Poll, for as long as Choices[ID].Next
	Resume              // the one-word Var becomes Choices[ID].Resume(), which is below Width if Width is not 0
	Keep                // Choices[ID].Keep(X, Y) for the last Resume; if Y is 1, X is at least what that Resume gave
	Emit                // appends Var to Out, if X is 1
	Tag                 // appends X to Tags
	Cover               // sets Cover[ID+Y], if X is 1; a nil Y is 0
	Violate             // reports a violation at the check site ID
	Event               // appends a trace event of kind Event about ID, with the words of Var, which may be nil
	Poll                // calls Poll
	Pause               // a run waits at the program counter ID; the lowering leaves none in a Program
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

// SetWord returns a statement that stores x in the one-word variable v.
func SetWord(v *Var, x *Expr) *Stmt {
	return &Stmt{Kind: Store, Var: v, X: Int(0), Width: 64, Y: x}
}

// IsLoop reports whether the statement can run its body more than once.
func (s *Stmt) IsLoop() bool { return kinds[s.Kind].repeats }

// Writes reports whether the statement itself changes its Var. A Call has no Var, but may change the shared registers.
func (s *Stmt) Writes() bool { return kinds[s.Kind].variable == written }

// Overwrites reports whether the statement is sure to replace the whole of its Var.
func (s *Stmt) Overwrites() bool {
	if s.Kind == Store {
		return s.Width == 64*s.Var.Words
	}
	return s.Kind == Clear || s.Kind == Copy || s.Kind == Resume
}

// Source returns the variable that the statement reads as a whole, or nil.
func (s *Stmt) Source() *Var {
	if kinds[s.Kind].variable == read {
		return s.Var
	}
	return s.Src
}

// Reads visits the variables that the statement itself reads, leaving out those that its bodies do.
func (s *Stmt) Reads(visit func(*Var)) {
	s.X.Reads(visit)
	s.Y.Reads(visit)
	if source := s.Source(); source != nil {
		visit(source)
	}
}

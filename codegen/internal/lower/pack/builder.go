// Package pack writes structured IR that computes on bit-packed values. It knows nothing of syntax, flows or
// properties: its caller says what a fault leads to, through a Host.
//
// The Builder tracks whether the next statement can be reached, and drops it if not. So code that a constant switches
// off leaves nothing behind.
package pack

import (
	"fmt"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// The limits on size that the Builder enforces.
const (
	MaxBits         = 1 << 16   // the width of any value
	MaxCombinations = 1 << 24   // the values that one loop or choice tries
	MaxStatements   = 1_000_000 // the statements of a program, with everything inlined
)

// Host is what a Builder needs to know about the place in the source that it is writing code for.
type Host interface {
	// Fault writes code that reports a fault and leaves. The detail, if not nil, fills in machine.Detail in problem.
	Fault(problem string, detail *ir.Expr)
	// Refuse abandons the compilation because a limit has been passed. It does not return.
	Refuse(format string, args ...any)
	// MayPause reports whether the body of a loop that is written here may hold a Pause.
	MayPause() bool
}

// Builder writes IR for one Host. Builders that are derived with For all write to the same output.
type Builder struct {
	*output
	host Host
	// misfit, if not nil, is the label through which a fault leaves without being reported.
	misfit *ir.Label
}

// output is the code that is being written, and what is known about it.
type output struct {
	out []*ir.Stmt
	// closed says that control cannot reach the end of out.
	closed bool
	// broken marks the labels that some Break names.
	broken map[*ir.Label]bool
	// types has the type of every variable that may become part of a run.
	types map[*ir.Var]*machine.Type
	// fixed marks the variables that do not change while an expression that reads them is in use.
	fixed map[*ir.Var]bool
	// pauses counts the Pause statements, and spent counts all statements against MaxStatements.
	pauses, spent int
	// spentAside counts the statements that Aside has written.
	spentAside int
	// trips is how often the enclosing loops may go round since the last Poll.
	trips int
}

// New returns a Builder with an empty output.
func New(host Host) Builder {
	return Builder{host: host, output: &output{
		broken: map[*ir.Label]bool{},
		types:  map[*ir.Var]*machine.Type{},
		fixed:  map[*ir.Var]bool{},
		trips:  1,
	}}
}

// For returns a Builder that writes to the same output on behalf of another Host.
func (b *Builder) For(host Host) Builder { return Builder{output: b.output, host: host} }

// Unreachable reports whether control cannot get to the next statement.
func (b *Builder) Unreachable() bool { return b.closed }

// Fragment is code that has been written but not placed.
type Fragment struct {
	Stmts []*ir.Stmt
	// Closed says that control cannot reach the end of the statements.
	Closed bool
}

// Emit appends statements, unless they cannot be reached.
func (b *Builder) Emit(stmts ...*ir.Stmt) {
	if !b.closed {
		b.Spend(len(stmts))
		b.out = append(b.out, stmts...)
	}
}

// Capture returns what write emits, instead of emitting it. A nil function writes nothing.
func (b *Builder) Capture(write func()) Fragment {
	out := b.out
	closed := b.closed
	b.out = nil
	if write != nil {
		write()
	}
	captured := Fragment{b.out, b.closed}
	b.out = out
	b.closed = closed
	return captured
}

// The limits on the statements of one aside, and of all together.
const (
	maxAside  = 20_000
	maxAsides = 200_000
)

// Aside is like Capture, for code that a model can do without. It does not count against MaxStatements, but has
// smaller limits of its own. If the Host refuses it, the Builder is left as it was.
func (b *Builder) Aside(write func()) Fragment {
	before := *b.output
	start := MaxStatements - min(maxAside, maxAsides-b.spentAside)
	b.spent = start
	defer func() {
		before.spentAside += b.spent - start
		*b.output = before
	}()
	return b.Capture(write)
}

// Splice places a fragment. It may be placed several times.
func (b *Builder) Splice(f Fragment) {
	if !b.closed {
		b.out = append(b.out, f.Stmts...)
		b.closed = f.Closed
	}
}

// Function makes a function of what body emits. Its start is reachable, even if the current statement is not.
func (b *Builder) Function(name string, body func()) *ir.Func {
	closed := b.closed
	b.closed = false
	f := &ir.Func{Name: name, Body: b.Capture(body).Stmts}
	b.closed = closed
	return f
}

// Call calls f, unless it is nil or empty.
func (b *Builder) Call(f *ir.Func) {
	if f != nil && len(f.Body) > 0 {
		b.Emit(&ir.Stmt{Kind: ir.Call, Func: f})
	}
}

// faultIf faults where cond holds.
func (b *Builder) faultIf(cond *ir.Expr, problem string, detail *ir.Expr) {
	b.IfThen(cond, func() {
		if b.misfit != nil {
			b.Leave(b.misfit)
		} else {
			b.host.Fault(problem, detail)
		}
	})
}

// Spend counts statements against MaxStatements.
func (b *Builder) Spend(statements int) {
	b.spent += statements
	if b.spent > MaxStatements {
		b.host.Refuse("with its funcs, procs and blocks written out, the model has more than %d statements",
			MaxStatements)
	}
}

// CheckWidth refuses a type that is wider than MaxBits.
func (b *Builder) CheckWidth(t *machine.Type) {
	if t.Width > MaxBits {
		name := t.String()
		if name == "" {
			name = "this"
		}
		b.host.Refuse("%s takes %s bits, and the limit is %d", name, Amount(t.Width), MaxBits)
	}
}

// CheckCombinations refuses a count above MaxCombinations.
func (b *Builder) CheckCombinations(count int, problem string) {
	if count > MaxCombinations {
		b.host.Refuse("%s: %s, and the limit is %d", problem, Amount(count), MaxCombinations)
	}
}

// Amount formats a width or a count. Those stop growing at machine.Huge.
func Amount(n int) string {
	if n >= machine.Huge {
		return "more than a trillion"
	}
	return fmt.Sprint(n)
}

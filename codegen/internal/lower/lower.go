// Package lower turns a checked model into IR and a schema. Every rule of the language's meaning is written here
// and nowhere else.
//
// Each step is lowered once, with both what a search needs and the notes that label it, and specialise then makes
// the two kinds of routine from it. Flows come first, as one piece of code each with a Pause at every call: which
// locals are live there decides the type of a run, and that completes the state's layout.
package lower

import (
	"fmt"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// Options say what to leave out.
type Options struct {
	NoSymmetry bool
	// Execution, if set, makes the machine that an executor steps.
	Execution *Execution
}

// The limits on a model's size.
const (
	MaxBits         = 1 << 16 // of a state, or of any value
	MaxCombinations = 1 << 24 // of parameters, or of the values that a loop or choice tries
	MaxInstances    = 1 << 16 // of a reachable, goal or eventually, each of which is judged by itself
	MaxStatements   = 1_000_000
)

// TooLarge is the code of a model that is past a limit.
const TooLarge diag.Code = "too-large"

// Lower lowers a model that has no errors. It fills in all of the schema but its Hash.
func Lower(model *typecheck.Model, options Options) (program *ir.Program, diagnostics diag.List) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case diag.Diagnostic:
			program, diagnostics = nil, diag.List{problem}
		default:
			panic(problem)
		}
	}()
	obstacle := ""
	if options.NoSymmetry {
		obstacle = "it is switched off"
	}
	l := newLowering(model, obstacle)
	if options.Execution != nil {
		return l.executable(options.Execution), nil
	}
	program = l.program()
	if program.Schema.Symmetry == nil && l.fragile {
		// The quantifiers were lowered for a symmetry that turned out not to apply.
		program = newLowering(model, l.obstacle).program()
	}
	return program, nil
}

type lowering struct {
	builder
	layout
	findings
	symmetry
	switches

	model       *typecheck.Model
	schema      *machine.Schema
	transitions []*transition
	inputs      []*ast.Call // of the scenario
	labels      stepLabels
	blocks      map[*typecheck.Behaviour]int
	laws        map[*typecheck.Law]int
	spent       int
	// positionsBefore counts the positions of the flows that have been lowered.
	positionsBefore int
	keysUsed        int
	// judgesRest says that a `settled` or a `stuck` could be found.
	judgesRest bool
	execution  *Execution
	stable     *ir.Func

	// The context of the code being lowered.
	at        ast.Node
	view      view
	locals    map[*typecheck.Local]value
	evaluated map[ast.Expr]value
	calling   map[ast.Expr]bool
	result    value
	exits     exits
	choices   choices
	run       *transition
	inBlock   bool
}

// view is the state that code reads and writes, and the one that `old` and `saw` look at.
type view struct{ now, before value }

func newLowering(model *typecheck.Model, obstacle string) *lowering {
	return &lowering{
		builder: builder{
			broken: map[*ir.Label]bool{}, types: map[*ir.Var]*machine.Type{}, fixed: map[*ir.Var]bool{}, trips: 1,
		},
		findings: findings{sites: map[machine.CheckSite]int{}, points: map[any]int{}, enclosing: noPoint},
		symmetry: symmetry{obstacle: obstacle},
		switches: findSwitches(model),
		model:    model, schema: &machine.Schema{Model: model.Name}, labels: newStepLabels(),
		blocks: map[*typecheck.Behaviour]int{}, laws: map[*typecheck.Law]int{},
		locals: map[*typecheck.Local]value{}, evaluated: map[ast.Expr]value{}, calling: map[ast.Expr]bool{},
	}
}

func (l *lowering) program() *ir.Program {
	l.at = diag.Span{File: l.model.Files[0].Source}
	l.readScenario()
	l.chooseIdentities()
	l.layOutFields()
	l.describe()
	l.layOutCounters()
	for _, m := range l.transitions {
		l.lowerFlow(m)
	}
	l.layOutRuns()
	l.decideGraph()
	program := &ir.Program{Scripted: len(l.inputs) > 0, Schema: l.schema, Routines: l.routines()}
	l.describeGaps()
	program.Statements = l.statements
	return program
}

// point makes n the place that a fault or a refusal names, until the result is called.
func (l *lowering) point(n ast.Node) (restore func()) {
	saved := l.at
	l.at = n
	return func() { l.at = saved }
}

func (l *lowering) refuse(format string, args ...any) {
	panic(diag.Errorf(TooLarge, l.at.Where(), format, args...))
}

func (l *lowering) spend(statements int) {
	l.spent += statements
	if l.spent > MaxStatements {
		l.refuse("with its funcs, procs and blocks written out, the model has more than %d statements", MaxStatements)
	}
}

func (l *lowering) checkWidth(t *machine.Type) {
	if t.Width > MaxBits {
		name := t.String()
		if name == "" {
			name = "this"
		}
		l.refuse("%s takes %s bits, and the limit is %d", name, amount(t.Width), MaxBits)
	}
}

func (l *lowering) checkCombinations(count int, problem string) {
	if count > MaxCombinations {
		l.refuse("%s: %s, and the limit is %d", problem, amount(count), MaxCombinations)
	}
}

// amount spells a width or count, which stops growing at machine.Huge.
func amount(n int) string {
	if n >= machine.Huge {
		return "more than a trillion"
	}
	return fmt.Sprint(n)
}

// Package lower turns a checked model into IR and a schema. Every rule of the language's meaning is written here
// and nowhere else.
//
// Funcs, procs and blocks are inlined. Flows are lowered first, as one piece of code each with a Pause at every call
// of a block. The locals that are live there decide the type of a run, and that completes the layout of the state.
// Then come the steps, the properties, and the routines that call them.
//
// A lowering holds what is true of the whole model, and a context says where in the model some code stands.
// The packages below this one do the work that needs neither:
//   - source analyses the model's text;
//   - pack writes IR that computes on packed values;
//   - live finds the locals that a run must keep;
//   - symmetry decides whether identities may be renamed, and writes the routines that do it;
//   - mode makes searching and labelled routines from the same code.
package lower

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/codegen/internal/lower/source"
	"github.com/fgc/fgc/codegen/internal/lower/symmetry"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// Options say which machine to make of a model.
type Options struct {
	// NoSymmetry turns off symmetry reduction.
	NoSymmetry bool
	// Execution, if set, makes the machine that an executor steps.
	Execution *Execution
}

// The limits on a model's size.
const (
	MaxBits         = pack.MaxBits         // of a state, or of any value
	MaxCombinations = pack.MaxCombinations // of parameters, or of the values that a loop or choice tries
	MaxInstances    = 1 << 16              // of a reachable, goal or eventually, each of which is judged by itself
	MaxStatements   = pack.MaxStatements   // of the model with everything inlined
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
	group := symmetry.NewGroup(model)
	if options.Execution != nil {
		group.Disable("an executor keeps identities")
	} else if options.NoSymmetry {
		group.Disable("it is switched off")
	}
	program = lowerModel(model, group, options.Execution)
	if program.Schema.Symmetry == nil && group.Fragile {
		// The quantifiers were lowered for a symmetry that turned out not to apply.
		disabled := symmetry.NewGroup(model)
		disabled.Disable(group.Obstacle)
		program = lowerModel(model, disabled, options.Execution)
	}
	return program, nil
}

// refuse abandons the lowering of a model that is past a limit. Lower recovers the panic.
func refuse(at ast.Node, format string, args ...any) {
	panic(diag.Errorf(TooLarge, at.Where(), format, args...))
}

// lowering is what is known about the whole model. Nothing in it depends on which code is being lowered.
type lowering struct {
	model *typecheck.Model
	// execution is nil when the machine is for a search.
	execution *Execution
	schema    *machine.Schema

	facts      *source.Facts
	group      *symmetry.Group
	layout     *layout
	checkSites *checkSites
	coverage   *coverage
	steps      stepParts

	// inputs is the calls that the scenario makes, in order.
	inputs []*ast.Call
	// transitions has the actions and flows, in the schema's order.
	transitions []*transition
	// blocks and laws give indexes into the schema.
	blocks map[*typecheck.Behaviour]int
	laws   map[*typecheck.Law]int
	// judgesRest says that a violation of `settled`, or a stuck run, could be found.
	judgesRest bool
}

// lowerModel runs the phases of the lowering.
func lowerModel(model *typecheck.Model, group *symmetry.Group, execution *Execution) *ir.Program {
	schema := &machine.Schema{Model: model.Name}
	l := &lowering{
		model:      model,
		execution:  execution,
		schema:     schema,
		group:      group,
		layout:     newLayout(model, schema, group.IdentityCount()),
		checkSites: newCheckSites(schema),
		coverage:   newCoverage(schema),
		steps:      newStepParts(),
		blocks:     map[*typecheck.Behaviour]int{},
		laws:       map[*typecheck.Law]int{},
	}
	c := newContext(l)
	l.facts = source.New(model, c.foldCondition)

	l.readScenario()
	c.describe()
	l.layOutCounters()
	for _, tr := range l.transitions {
		if tr.isFlow && !tr.off {
			c.lowerFlow(tr)
		}
	}
	l.layOutRuns()
	l.decideGraph()
	routines := c.routines()
	c.describeGaps()
	return &ir.Program{Schema: schema, Routines: routines, Statements: l.coverage.statements, Scripted: l.scripted()}
}

func (l *lowering) pos(n ast.Node) machine.Pos { return l.model.PosOf(n) }

// startOfModel is the place to blame for what no declaration is responsible for.
func (l *lowering) startOfModel() ast.Node { return diag.Span{File: l.model.Files[0].Source} }

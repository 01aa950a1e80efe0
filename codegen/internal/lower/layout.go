package lower

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// layout says where everything lies in a state and in the worker's registers.
// A state is packed with no padding: the model's fields, then the counters, then the runs of each flow.
type layout struct {
	schema *machine.Schema

	// state is the state that a routine is given, and next is the successor that it builds.
	state, next pack.Value
	// again is the copy of next on which `idempotent` is tested.
	again pack.Value
	// shared is the registers: those that machine names, then the arguments, then successor.
	shared *ir.Var
	// successor is where a step leaves the next state for the check of `stable`.
	successor pack.Value

	// fields has the model's fields, which take the lowest fieldBits bits.
	fields    map[*typecheck.Field]machine.Field
	fieldBits int
	// saw has a bit for each mark that `saw` asks about.
	saw map[*typecheck.Mark]machine.Field
	// crashes counts the crashes so far, and inputsIn counts the scenario's inputs that have been taken.
	crashes, inputsIn machine.Field
	// handles is the handle that an executor's next `any` yields.
	handles machine.Field
}

// newLayout lays out a model's fields. It leaves room in the registers for a renaming of so many identities.
func newLayout(model *typecheck.Model, schema *machine.Schema, identities int) *layout {
	whole := func(name string, class ir.Class) pack.Value {
		return pack.Value{Var: &ir.Var{Name: name, Class: class, Words: 1}, Offset: pack.Zero}
	}
	lay := &layout{
		schema: schema,
		state:  whole("state", ir.State),
		next:   whole("next", ir.Local),
		again:  whole("again", ir.Local),
		shared: &ir.Var{Name: "reg", Class: ir.Shared, Words: machine.RegArgs + max(1, identities)},
		fields: map[*typecheck.Field]machine.Field{},
		saw:    map[*typecheck.Mark]machine.Field{},
	}
	for i, field := range model.Fields {
		lay.fields[field] = lay.allocate(field.Decl, field.Name, field.Type)
		schema.Fields = append(schema.Fields, lay.fields[field])
		if field.Decl.World {
			schema.World = append(schema.World, i)
		}
	}
	lay.fieldBits = schema.Bits
	schema.Words = machine.WordsFor(schema.Bits)
	return lay
}

// allocate adds a part at the top of the state. If that grows too large, it blames at.
func (lay *layout) allocate(at ast.Node, name string, t *machine.Type) machine.Field {
	s := lay.schema
	field := machine.Field{Name: name, Type: t, Offset: s.Bits}
	s.Bits += t.Width
	if s.Bits > MaxBits {
		refuse(at, "with %s the state takes %s bits, and the limit is %d", name, pack.Amount(s.Bits), MaxBits)
	}
	s.Words = machine.WordsFor(s.Bits)
	for _, state := range []pack.Value{lay.state, lay.next, lay.again} {
		state.Var.Words = s.Words
	}
	return field
}

// addCounter allocates a part of the state that is not a field of the model.
func (lay *layout) addCounter(at ast.Node, name string, t *machine.Type) machine.Field {
	field := lay.allocate(at, name, t)
	lay.schema.Counters = append(lay.schema.Counters, field)
	return field
}

// addAllowance records that the last counter counts towards a clause, which is given word by word.
func (lay *layout) addAllowance(owner string, clause ...string) {
	s := lay.schema
	allowance := machine.Allowance{Counter: len(s.Counters) - 1, Owner: owner, Clause: strings.Join(clause, " ")}
	s.Allowances = append(s.Allowances, allowance)
}

// reserveArgs leaves room in the registers for arguments of type t.
func (lay *layout) reserveArgs(t *machine.Type) {
	lay.shared.Words = max(lay.shared.Words, machine.RegArgs+machine.WordsFor(t.Width))
}

// finish completes the registers, once the size of a state is known.
func (lay *layout) finish(needsSuccessor bool) {
	lay.successor = pack.Value{Var: lay.shared, Offset: ir.Int(64 * lay.shared.Words)}
	if needsSuccessor {
		lay.shared.Words += lay.schema.Words
	}
	lay.schema.SharedWords = lay.shared.Words
}

// registerArgs is the place of the arguments that a routine is given.
func (lay *layout) registerArgs(t *machine.Type) pack.Value {
	return pack.Value{Type: t, Var: lay.shared, Offset: ir.Int(64 * machine.RegArgs)}
}

// layOutCounters allocates what lies between the fields and the runs.
func (l *lowering) layOutCounters() {
	lay := l.layout
	at := l.startOfModel()
	if l.model.Crashes > 0 {
		lay.crashes = lay.addCounter(at, "crashes", machine.RangeOf(0, int64(l.model.Crashes)))
		lay.addAllowance("", "crashes", strconv.Itoa(l.model.Crashes))
	}
	if l.execution != nil {
		lay.handles = lay.addCounter(at, machine.NextHandle, machine.DataOf(machine.HandleWidth))
	}
	for _, mark := range l.model.Marks {
		if mark.Seen || l.model.Scenario != nil && slices.Contains(l.model.Scenario.Sees, mark) {
			lay.saw[mark] = lay.addCounter(mark.Ident, "saw("+mark.Name+")", machine.BoolType)
		}
	}
	for _, tr := range l.transitions {
		if tr.off || tr.Limit == nil {
			continue
		}
		t := machine.RangeOf(0, tr.Limit.N)
		if tr.Limit.Each {
			t = machine.MapOf(tr.counted, t)
			if !tr.counted.Keyable && l.group.Renames(tr.counted) {
				l.group.Disable("the limit of " + tr.Name + " counts collections of identities")
			}
		}
		tr.starts = lay.addCounter(tr.Ident, "limit of "+tr.Name, t)
		// A YAML flow's model is about one run by design, and its author has no limit to edit.
		translates := func(file *ast.File) bool { return file.Translated && file.Source == tr.Ident.File }
		if !slices.ContainsFunc(l.model.Files, translates) {
			lay.addAllowance(tr.Name, quotaWords("limit", tr.Limit)...)
		}
	}
	if l.scripted() {
		lay.inputsIn = lay.addCounter(at, "inputs", machine.RangeOf(0, int64(len(l.inputs))))
	}
}

// layOutRuns allocates a bag of runs for each flow, and so completes the layout.
// A run is a union with one variant for each program counter.
func (l *lowering) layOutRuns() {
	for _, tr := range l.transitions {
		described := &l.schema.Transitions[tr.index]
		described.FirstPC = len(l.schema.ProgramCounters)
		if len(tr.pcs) == 0 {
			continue
		}
		variants := make([]machine.Field, len(tr.pcs))
		for i, pc := range tr.pcs {
			variants[i] = machine.Field{Name: pc.block.Name, Type: pc.record}
			counter := machine.ProgramCounter{Transition: tr.index, Block: l.blocks[pc.block], Pos: l.pos(pc.call)}
			l.schema.ProgramCounters = append(l.schema.ProgramCounters, counter)
		}
		described.Runs = len(l.schema.Counters)
		bag := machine.BagOf(machine.UnionOf(variants...), l.mostRuns(tr))
		tr.runs = l.layout.addCounter(tr.Ident, "runs of "+tr.Name, bag)
	}
	l.layout.finish(l.hasProperty(isStable))
}

// mostRuns is how many runs of a flow can be in flight at once.
func (l *lowering) mostRuns(tr *transition) int {
	if l.model.Serial || l.scripted() {
		return 1
	}
	allowed := func(quota typecheck.Quota) int {
		if !quota.Each {
			return int(min(quota.N, machine.Huge))
		}
		if over, product := bits.Mul64(uint64(quota.N), uint64(tr.counted.Count)); over == 0 {
			return int(min(product, machine.Huge))
		}
		return machine.Huge
	}
	most := allowed(l.concurrency(tr.Behaviour))
	if tr.Limit != nil {
		most = min(most, allowed(*tr.Limit))
	}
	return most
}

// concurrency is a flow's own quota of runs, or else the model's.
func (l *lowering) concurrency(flow *typecheck.Behaviour) typecheck.Quota {
	if flow.Concurrency != nil {
		return *flow.Concurrency
	}
	return typecheck.Quota{N: int64(l.model.Concurrency)}
}

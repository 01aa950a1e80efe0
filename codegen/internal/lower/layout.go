package lower

import (
	"math/bits"
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// layout packs the state with no padding: the model's fields, then the counters, then the runs.
type layout struct {
	// The state that a routine is given, the successor being built, and the copy on which `idempotent` is tested.
	state, next, again value
	shared             *ir.Var
	// successor is where a step leaves the next state for the check of `stable`.
	successor value

	fields    map[*typecheck.Field]machine.Field
	fieldBits int
	saw       map[*typecheck.Mark]machine.Field
	crashes   machine.Field
	inputsIn  machine.Field // how many of a scenario's inputs have been taken
	handles   machine.Field // the handle that an executor's next `any` yields
}

func (l *lowering) layOutFields() {
	whole := func(name string, class ir.Class) value {
		return value{v: &ir.Var{Name: name, Class: class, Words: 1}, at: zero}
	}
	l.state, l.next, l.again = whole("state", ir.State), whole("next", ir.Local), whole("again", ir.Local)
	l.shared = &ir.Var{Name: "reg", Class: ir.Shared, Words: machine.RegArgs + max(1, l.identityCount())}
	l.view = view{l.state, l.state}
	l.fields = map[*typecheck.Field]machine.Field{}
	for i, field := range l.model.Fields {
		l.at = field.Decl
		l.fields[field] = l.allocate(field.Name, field.Type)
		l.schema.Fields = append(l.schema.Fields, l.fields[field])
		if field.Decl.World {
			l.schema.World = append(l.schema.World, i)
		}
	}
	l.fieldBits = l.schema.Bits
}

func (l *lowering) allocate(name string, t *machine.Type) machine.Field {
	field := machine.Field{Name: name, Type: t, Offset: l.schema.Bits}
	l.schema.Bits += t.Width
	if l.schema.Bits > MaxBits {
		l.refuse("with %s the state takes %s bits, and the limit is %d", name, amount(l.schema.Bits), MaxBits)
	}
	l.schema.Words = machine.WordsFor(l.schema.Bits)
	l.state.v.Words, l.next.v.Words, l.again.v.Words = l.schema.Words, l.schema.Words, l.schema.Words
	return field
}

func (l *lowering) counter(name string, t *machine.Type) machine.Field {
	field := l.allocate(name, t)
	l.schema.Counters = append(l.schema.Counters, field)
	return field
}

func (l *lowering) layOutCounters() {
	l.schema.Words = machine.WordsFor(l.schema.Bits)
	if l.model.Crashes > 0 {
		l.crashes = l.counter("crashes", machine.RangeOf(0, int64(l.model.Crashes)))
	}
	if l.execution != nil {
		l.handles = l.counter(machine.NextHandle, machine.DataOf(machine.HandleWidth))
	}
	l.saw = map[*typecheck.Mark]machine.Field{}
	for _, mark := range l.model.Marks {
		if mark.Seen || l.model.Scenario != nil && slices.Contains(l.model.Scenario.Sees, mark) {
			l.saw[mark] = l.counter("saw("+mark.Name+")", machine.BoolType)
		}
	}
	for _, m := range l.transitions {
		if m.off || m.Limit == nil {
			continue
		}
		l.at = m.Ident
		t := machine.RangeOf(0, m.Limit.N)
		if m.Limit.Each {
			t = machine.MapOf(m.counted, t)
			if !m.counted.Keyable && l.renames(m.counted) {
				l.noSymmetry("the limit of " + m.Name + " counts collections of identities")
			}
		}
		m.starts = l.counter("limit of "+m.Name, t)
	}
	if len(l.inputs) > 0 {
		l.inputsIn = l.counter("inputs", machine.RangeOf(0, int64(len(l.inputs))))
	}
}

func (l *lowering) layOutRuns() {
	for _, m := range l.transitions {
		described := &l.schema.Transitions[m.index]
		described.FirstPC = len(l.schema.ProgramCounters)
		if len(m.positions) == 0 {
			continue
		}
		l.at = m.Ident
		variants := make([]machine.Field, len(m.positions))
		for i, p := range m.positions {
			variants[i] = machine.Field{Name: p.block.Name, Type: p.record}
			l.schema.ProgramCounters = append(l.schema.ProgramCounters, machine.ProgramCounter{Transition: m.index, Block: l.blocks[p.block], Pos: l.pos(p.call)})
		}
		described.Runs = len(l.schema.Counters)
		m.runs = l.counter("runs of "+m.Name, machine.BagOf(machine.UnionOf(variants...), l.mostRuns(m)))
	}
	l.successor = value{v: l.shared, at: ir.Int(64 * l.shared.Words)}
	if slices.ContainsFunc(l.properties(), func(p *typecheck.Property) bool { return p.Decl.Keyword == machine.KindStable }) {
		l.shared.Words += l.schema.Words
	}
	l.schema.SharedWords = l.shared.Words
}

// mostRuns is how many runs of a flow can be in flight at once.
func (l *lowering) mostRuns(m *transition) int {
	if l.model.Serial || len(l.inputs) > 0 {
		return 1
	}
	allowed := func(quota typecheck.Quota) int {
		if !quota.Each {
			return int(min(quota.N, machine.Huge))
		}
		if over, product := bits.Mul64(uint64(quota.N), uint64(m.counted.Count)); over == 0 {
			return int(min(product, machine.Huge))
		}
		return machine.Huge
	}
	most := allowed(l.concurrency(m.Behaviour))
	if m.Limit != nil {
		most = min(most, allowed(*m.Limit))
	}
	return most
}

func (l *lowering) concurrency(flow *typecheck.Behaviour) typecheck.Quota {
	if flow.Concurrency != nil {
		return *flow.Concurrency
	}
	return typecheck.Quota{N: int64(l.model.Concurrency)}
}

// idle reports whether no run is in flight. The runs are the top of the state, and an empty bag is all zeros.
func (l *lowering) idle() *ir.Expr {
	for _, m := range l.transitions {
		if m.runs.Type != nil {
			return l.isZero(part(l.view.now, ir.Int(m.runs.Offset), bitsType(l.schema.Bits-m.runs.Offset)))
		}
	}
	return one
}

// stateBits is the lowest bits of a state, as one value.
func stateBits(state value, width int) value { return part(state, zero, bitsType(width)) }

func (l *lowering) copyState(to, from value) {
	l.emit(&ir.Stmt{Kind: ir.Copy, Var: to.v, Src: from.v})
}

// registerArgs is the arguments that a routine is given.
func (l *lowering) registerArgs(t *machine.Type) value {
	return value{t: t, v: l.shared, at: ir.Int(64 * machine.RegArgs)}
}

func (l *lowering) increment(place value) { l.store(place, coded(place.t, add(l.code(place), one))) }

package lower

import (
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// stepLabels are the ways out of the parts of any step, and what those parts tell its end.
type stepLabels struct {
	refused     *ir.Label // the guard is false
	guardRaised *ir.Label
	outcome     *ir.Label // this way through the choices is over
	raised      *ir.Label
	done        *ir.Label // the next state is ready, but for the run itself
	crashed     *ir.Var
}

func newStepLabels() stepLabels {
	label := func(name string) *ir.Label { return &ir.Label{Name: name} }
	return stepLabels{label("step"), label("guard"), label("outcome"), label("raised"), label("done"), newWord("crashed")}
}

// flagOwed, beside the flags of a TagEnd in RegFlags, says that an owed step is possible.
const flagOwed = 1 << 2

// step is the parts of one kind of step.
type step struct {
	*transition
	isOwed bool
	key    func() *ir.Expr // who owes it
	// begin opens an outcome's notes.
	begin, guard, body, finish func()
}

func (l *lowering) setFlag(flag int, cond *ir.Expr) {
	l.setRegister(machine.RegFlags, or(l.register(machine.RegFlags), times(cond, flag)))
}

func (l *lowering) hasFlag(flag int) *ir.Expr {
	return ne(and(l.register(machine.RegFlags), ir.Int(flag)), zero)
}

func (l *lowering) countIn(register int, n *ir.Expr) {
	l.setRegister(register, add(l.register(register), n))
}

// endRaised closes an outcome that raised a finding.
func (l *lowering) endRaised(owed bool, crashed *ir.Expr, reached value) {
	if owed && l.judgesRest {
		l.only(searching, func() { l.setFlag(machine.TagLeak, ir.Not(crashed)) })
	}
	l.noteVar(machine.EventEnd, 0, reached.v)
}

func (l *lowering) step(s step) {
	labels := l.labels
	// The labels are shared by all steps, but which of them this one uses is not.
	for _, label := range []*ir.Label{labels.refused, labels.guardRaised, labels.outcome, labels.raised, labels.done} {
		l.broken[label] = false
	}
	crashed := word(labels.crashed).Within(upTo(1))
	if l.model.Crashes == 0 || !s.isFlow {
		crashed = zero
	}
	l.blockAt(labels.refused, func() {
		s.begin()
		l.trapped(s.trap(labels.guardRaised), s.guard, func() {
			l.endRaised(s.isOwed, zero, l.state)
			l.leave(labels.refused)
		})
		if s.isOwed && l.judgesRest && !l.schema.Graph {
			l.only(searching, func() { l.setFlag(flagOwed, one) })
		}
		l.explore(0, labels.outcome, func() {
			s.begin()
			l.copyState(l.next, l.state)
			l.setWord(labels.crashed, zero)
			l.trapped(s.trap(labels.raised), func() {
				l.blockAt(labels.done, s.body)
				if !l.closed {
					s.finish()
					l.yield(s, crashed)
				}
			}, func() { l.endRaised(s.isOwed, crashed, l.next) })
		})
	})
}

func (l *lowering) yield(s step, crashed *ir.Expr) {
	if l.stable != nil {
		l.store(stateBits(l.successor, l.schema.Bits), stateBits(l.next, l.schema.Bits))
		l.call(l.stable)
	}
	l.noteVar(machine.EventEnd, 0, l.next.v)
	l.only(searching, func() {
		l.countIn(machine.RegTransitions, one)
		wanted := one
		if !l.schema.Graph && !s.isFlow && !l.seemsToChange(s.Decl.Body) {
			whole := 64 * l.schema.Words
			wanted = ir.Not(l.equal(stateBits(l.next, whole), stateBits(l.state, whole)))
		}
		l.emit(&ir.Stmt{Kind: ir.Emit, Var: l.next.v, X: wanted})
		if l.schema.Graph {
			tag := times(crashed, machine.TagCrash)
			if s.isOwed {
				tag = or(tag, or(ir.Int(machine.TagFair), s.key()))
			}
			l.emit(&ir.Stmt{Kind: ir.Tag, X: tag})
		}
	})
}

// keys reserves a tag key for each code of a type, and returns the first, or 0 if there is no room.
func (l *lowering) keys(t *machine.Type) int {
	if !narrow(t) || t.Max >= uint64(machine.TagKey-l.keysUsed) {
		return 0
	}
	first := l.keysUsed + 1
	l.keysUsed += int(t.Max) + 1
	return first
}

func (l *lowering) key(first int, x func() value) func() *ir.Expr {
	return func() *ir.Expr {
		if first == 0 {
			return zero
		}
		return add(l.code(x()), ir.Int(first))
	}
}

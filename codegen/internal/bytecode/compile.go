package bytecode

import (
	"fmt"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

type compiler struct {
	*routine
	constants map[uint64]uint32
	// returns has the word in which each Func finds its way back.
	returns map[*ir.Func]uint32
	calls   []call
	// scratch holds the parts of an expression. Each statement starts afresh on it.
	scratch     []uint32
	scratchUsed int

	locals map[*ir.Var]uint32
	breaks map[*ir.Label]jumps
}

type call struct {
	at     int
	callee *ir.Func
}

// jumps are instructions whose target is not yet known.
type jumps []int

func compile(schema *machine.Schema, root *ir.Func) *routine {
	c := &compiler{
		routine:   &routine{sharedWords: schema.SharedWords, stateWords: schema.Words},
		constants: map[uint64]uint32{}, returns: map[*ir.Func]uint32{},
		locals: map[*ir.Var]uint32{}, breaks: map[*ir.Label]jumps{},
	}
	c.allocate(schema.SharedWords + schema.Words)
	c.body(root.Body)
	c.add(instruction{op: opHalt})
	entries := map[*ir.Func]uint32{}
	for i := 0; i < len(c.calls); i++ {
		callee := c.calls[i].callee
		if _, done := entries[callee]; !done {
			entries[callee] = c.here()
			clear(c.locals)
			c.body(callee.Body)
			c.add(instruction{op: opReturn, a: c.returns[callee]})
		}
		c.code[c.calls[i].at].d = entries[callee]
	}
	return c.routine
}

func (c *compiler) here() uint32 { return uint32(len(c.code)) }

func (c *compiler) add(in instruction) int {
	c.code = append(c.code, in)
	return len(c.code) - 1
}

func (c *compiler) land(pending jumps) {
	for _, at := range pending {
		c.code[at].d = c.here()
	}
}

func (c *compiler) allocate(words int) uint32 {
	c.firstFrame = append(c.firstFrame, make([]uint64, words)...)
	return uint32(len(c.firstFrame) - words)
}

func (c *compiler) constant(n uint64) uint32 {
	at, ok := c.constants[n]
	if !ok {
		at = c.allocate(1)
		c.constants[n], c.firstFrame[at] = at, n
	}
	return at
}

func (c *compiler) temporary() uint32 {
	if c.scratchUsed == len(c.scratch) {
		c.scratch = append(c.scratch, c.allocate(1))
	}
	c.scratchUsed++
	return c.scratch[c.scratchUsed-1]
}

func (c *compiler) variable(v *ir.Var) uint32 {
	switch v.Class {
	case ir.Shared:
		return 0
	case ir.State:
		return uint32(c.sharedWords)
	}
	at, ok := c.locals[v]
	if !ok {
		at = c.allocate(v.Words)
		c.locals[v] = at
	}
	return at
}

func (c *compiler) body(body []*ir.Stmt) {
	for _, s := range body {
		c.scratchUsed = 0
		c.statement(s)
	}
}

func (c *compiler) statement(s *ir.Stmt) {
	id := uint32(s.ID)
	switch s.Kind {
	case ir.Store:
		c.store(s)
	case ir.Clear:
		c.fill(s.Var, c.constant(0), opClear)
	case ir.Copy:
		c.fill(s.Var, c.variable(s.Src), opCopy)
	case ir.If:
		c.conditional(s)
	case ir.Block, ir.Loop, ir.For:
		outer := c.breaks[s.Label]
		c.breaks[s.Label] = nil
		c.labelled(s)
		c.land(c.breaks[s.Label])
		c.breaks[s.Label] = outer
	case ir.Break:
		c.breaks[s.Label] = append(c.breaks[s.Label], c.add(instruction{op: opJump}))
	case ir.Call:
		if _, ok := c.returns[s.Func]; !ok {
			c.returns[s.Func] = c.allocate(1)
		}
		c.calls = append(c.calls, call{c.add(instruction{op: opCall, a: c.returns[s.Func]}), s.Func})
	case ir.Explore:
		c.add(instruction{op: opReset, c: id})
		top, more := c.here(), c.temporary()
		c.body(s.Body)
		c.add(instruction{op: opPoll})
		c.add(instruction{op: opMore, d: more, c: id})
		c.add(instruction{op: opJumpLt, d: top, a: c.constant(0), b: more})
	case ir.Resume:
		c.add(instruction{op: opResume, d: c.variable(s.Var), c: id})
	case ir.Keep:
		c.add(instruction{op: opKeep, a: c.value(s.X), b: c.value(s.Y), c: id})
	case ir.Emit:
		c.add(instruction{op: opEmit, a: c.value(s.X), b: c.variable(s.Var), c: uint32(s.Var.Words)})
	case ir.Tag:
		c.add(instruction{op: opTag, a: c.value(s.X)})
	case ir.Cover:
		c.add(instruction{op: opCover, d: id, a: c.value(s.X), b: c.value(s.Y)})
	case ir.Violate:
		c.add(instruction{op: opRaise, d: id})
	case ir.Event:
		in := instruction{op: opNote, d: id, e: uint32(s.Event)}
		if s.Var != nil {
			in.a, in.c = c.variable(s.Var), uint32(s.Var.Words)
		}
		c.add(in)
	case ir.Poll:
		c.add(instruction{op: opPoll})
	default:
		panic(fmt.Sprintf("eval: a program has a statement of kind %d", s.Kind))
	}
}

func (c *compiler) fill(v *ir.Var, from uint32, op opcode) {
	if v.Words == 1 {
		op = opMove
	}
	c.add(instruction{op: op, d: c.variable(v), a: from, c: uint32(v.Words)})
}

func (c *compiler) store(s *ir.Stmt) {
	word, shift, ok := c.wordOf(s.Var, s.X, s.Width)
	switch {
	case !ok:
		c.add(instruction{
			op: opPoke, d: c.variable(s.Var), a: c.value(s.Y), b: c.value(s.X), c: uint32(s.Var.Words), e: uint32(s.Width),
		})
	case s.Width == 64:
		in := c.operation(s.Y)
		in.d = word
		c.add(in)
	default:
		kept := c.constant(^(machine.Ones(s.Width) << shift))
		c.add(instruction{op: opInsert, d: word, a: word, b: kept, c: c.value(ir.Binary(ir.Shl, s.Y, ir.Int(shift)))})
	}
}

func (c *compiler) conditional(s *ir.Stmt) {
	if len(s.Body) == 1 && s.Body[0].Kind == ir.Break {
		label := s.Body[0].Label
		c.breaks[label] = c.jumpIf(s.X, true, c.breaks[label])
		c.body(s.Else)
		return
	}
	skip := c.jumpIf(s.X, false, nil)
	c.body(s.Body)
	if len(s.Else) > 0 {
		end := c.add(instruction{op: opJump})
		c.land(skip)
		c.body(s.Else)
		skip = jumps{end}
	}
	c.land(skip)
}

func (c *compiler) labelled(s *ir.Stmt) {
	switch s.Kind {
	case ir.Block:
		c.body(s.Body)
	case ir.Loop:
		top := c.here()
		c.body(s.Body)
		c.add(instruction{op: opJump, d: top})
	case ir.For:
		index, end := c.variable(s.Var), c.allocate(1)
		c.add(instruction{op: opMove, d: end, a: c.value(s.Y)})
		c.add(instruction{op: opMove, d: index, a: c.value(s.X)})
		empty := c.add(instruction{op: opJumpLe, a: end, b: index})
		top := c.here()
		c.body(s.Body)
		c.add(instruction{op: opNext, d: top, a: index, b: end})
		c.land(jumps{empty})
	}
}

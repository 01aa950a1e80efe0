package bytecode

import (
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// compiler translates one routine, with all that it calls.
type compiler struct {
	*routine
	// constants has the word of the frame that holds each constant.
	constants map[uint64]uint32
	// returns has the word that holds each Func's return address.
	returns map[*ir.Func]uint32
	// calls lists the calls so far. Their targets are filled in once the callees have been translated.
	calls []call
	// scratch lists the words that hold the parts of an expression. Each statement uses them again from the first.
	scratch     []uint32
	scratchUsed int

	// These belong to the Func being translated.
	locals map[*ir.Var]uint32
	breaks map[*ir.Label]jumps
}

type call struct {
	at     int // the index of the instruction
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
	// Translating a callee may add to c.calls.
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

// add appends an instruction, and returns its index.
func (c *compiler) add(in instruction) int {
	c.code = append(c.code, in)
	return len(c.code) - 1
}

// land points pending jumps at the next instruction to be added.
func (c *compiler) land(pending jumps) {
	for _, at := range pending {
		c.code[at].d = c.here()
	}
}

// allocate adds words to the frame, and returns the index of the first.
func (c *compiler) allocate(words int) uint32 {
	c.firstFrame = append(c.firstFrame, make([]uint64, words)...)
	return uint32(len(c.firstFrame) - words)
}

func (c *compiler) constant(n uint64) uint32 {
	at, ok := c.constants[n]
	if !ok {
		at = c.allocate(1)
		c.constants[n] = at
		c.firstFrame[at] = n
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

// variable returns the index in the frame of the first word of v.
func (c *compiler) variable(v *ir.Var) uint32 {
	switch v.Class {
	case ir.Shared:
		return 0
	case ir.State:
		return uint32(c.sharedWords)
	case ir.Local:
		// It gets its words when it is first mentioned.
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
	case ir.Block:
		c.labelled(s.Label, func() { c.body(s.Body) })
	case ir.Loop:
		c.labelled(s.Label, func() { c.endlessLoop(s) })
	case ir.For:
		c.labelled(s.Label, func() { c.countedLoop(s) })
	case ir.Break:
		jump := c.add(instruction{op: opJump})
		c.breaks[s.Label] = append(c.breaks[s.Label], jump)
	case ir.Call:
		c.call(s.Func)
	case ir.Explore:
		c.explore(s)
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
		c.add(instruction{op: opViolate, d: id})
	case ir.Event:
		in := instruction{op: opEvent, d: id, e: uint32(s.Event)}
		if s.Var != nil {
			in.a = c.variable(s.Var)
			in.c = uint32(s.Var.Words)
		}
		c.add(in)
	case ir.Poll:
		c.add(instruction{op: opPoll})
	case ir.Pause:
		panic("bytecode: the lowering left a pause in the program")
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
		field := c.value(ir.Binary(ir.Shl, s.Y, ir.Int(shift)))
		c.add(instruction{op: opInsert, d: word, a: word, b: kept, c: field})
	}
}

func (c *compiler) conditional(s *ir.Stmt) {
	if len(s.Body) == 1 && s.Body[0].Kind == ir.Break {
		// A conditional Break is a single jump.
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

// labelled translates a statement, and points the Breaks to its label at its end.
func (c *compiler) labelled(label *ir.Label, translate func()) {
	outer := c.breaks[label]
	c.breaks[label] = nil
	translate()
	c.land(c.breaks[label])
	c.breaks[label] = outer
}

func (c *compiler) endlessLoop(s *ir.Stmt) {
	top := c.here()
	c.body(s.Body)
	c.add(instruction{op: opJump, d: top})
}

// countedLoop tests at the bottom of the loop, so that each turn costs one instruction.
func (c *compiler) countedLoop(s *ir.Stmt) {
	index := c.variable(s.Var)
	end := c.allocate(1)
	c.add(instruction{op: opMove, d: end, a: c.value(s.Y)})
	c.add(instruction{op: opMove, d: index, a: c.value(s.X)})
	empty := c.add(instruction{op: opJumpLe, a: end, b: index})
	top := c.here()
	c.body(s.Body)
	c.add(instruction{op: opNext, d: top, a: index, b: end})
	c.land(jumps{empty})
}

func (c *compiler) explore(s *ir.Stmt) {
	stack := uint32(s.ID)
	c.add(instruction{op: opReset, c: stack})
	top := c.here()
	more := c.temporary()
	c.body(s.Body)
	c.add(instruction{op: opPoll})
	c.add(instruction{op: opMore, d: more, c: stack})
	c.add(instruction{op: opJumpLt, d: top, a: c.constant(0), b: more})
}

func (c *compiler) call(callee *ir.Func) {
	if _, ok := c.returns[callee]; !ok {
		c.returns[callee] = c.allocate(1)
	}
	at := c.add(instruction{op: opCall, a: c.returns[callee]})
	c.calls = append(c.calls, call{at, callee})
}

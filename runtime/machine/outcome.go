package machine

import "slices"

// Outcome is one way in which a step can go. Its values and states share memory with the trace events that it was
// read from.
type Outcome struct {
	Transition int
	Args       Value
	// PC is the program counter at which the run stood. It is -1 for an action or the start of a run, which have no
	// Run, CallArgs or Result.
	PC       int
	Run      Value
	CallArgs Value
	Result   Value // no Type if the block failed or returns nothing
	Failed   int   // the mark with which the block failed, or -1
	Marks    []int
	// BlockMarks is how many of Marks the block or action made; the flow's own code made the rest.
	BlockMarks int
	Caught     []int // the marks of the failures that a catch took
	Crash      CrashPolicy
	LawsHeld   []int // indexes of Schema.Laws
	LawBroken  int   // the law that aborted the run, or -1
	OverBudget bool
	// Parked is the run after the step, at the program counter ParkedAt, which is -1 if the run is over.
	Parked         Value
	ParkedAt       int
	CoveragePoints []int
	Violations     []ViolationEvent
	Appends        []Append
	// Cut says that a violation ended the step. Next is then the state as far as it got, and no successor.
	Cut  bool
	Next []uint64
}

// Append is a push onto a field of type data: the handle Made stands for the array Old with Item at its end.
type Append struct {
	Field           int
	Made, Old, Item uint64
}

// AppendType is the value of an EventAppend.
func AppendType() *Type {
	handle := DataOf(HandleWidth)
	return RecordOf("", Field{Name: "made", Type: handle}, Field{Name: "old", Type: handle}, Field{Name: "item", Type: handle})
}

// ViolationEvent is a violation as trace events describe it. It has more than the Violation that a search gets.
type ViolationEvent struct {
	Site   int
	Args   Value // of the property, if it is about one
	Detail int64
	Notes  []Noted // why its condition is false
}

// Value is a view of a packed value: Type.Width bits of Words, from Offset.
type Value struct {
	Type   *Type
	Words  []uint64
	Offset int
}

// nextEvent splits off the first trace event.
func nextEvent(events []uint64) (kind EventKind, id int, value, rest []uint64) {
	end := 1 + events[0]>>40
	return EventKind(events[0]), int(uint32(events[0] >> 8)), events[1:end:end], events[end:]
}

// read takes in what an event says about the next violation, and reports whether the event is that violation.
func (r *ViolationEvent) read(s *Schema, kind EventKind, id int, value []uint64) bool {
	switch kind { //nolint:exhaustive // Outcome.read names every kind.
	case EventInstance:
		r.Args = Value{Type: s.Properties[id].Params, Words: value}
	case EventDetail:
		r.Detail = int64(value[0])
	case EventNote:
		r.Notes = append(r.Notes, s.noted(id, value))
	case EventViolation:
		r.Site = id
	}
	return kind == EventViolation
}

// ReadViolations reads the events of Inspect.
func (s *Schema) ReadViolations(events []uint64) (violations []ViolationEvent) {
	var violation ViolationEvent
	for len(events) > 0 {
		kind, id, value, rest := nextEvent(events)
		events = rest
		if violation.read(s, kind, id, value) {
			violations = append(violations, violation)
			violation.Notes = nil
		}
	}
	return violations
}

// ReadOutcomes reads the events of Steps, Start or Advance. It reuses the memory of buffer, which may be nil.
func (s *Schema) ReadOutcomes(buffer []Outcome, events []uint64) []Outcome {
	outcomes := buffer[:0]
	// The outcome being read lies just past the end of outcomes, so that the next overwrites it if it is abandoned.
	var o *Outcome
	var violation ViolationEvent
	for len(events) > 0 {
		kind, id, value, rest := nextEvent(events)
		events = rest
		switch {
		case kind == EventBegin:
			outcomes = slices.Grow(outcomes, 1)
			o = &outcomes[:len(outcomes)+1][len(outcomes)]
			o.reset(id, Value{Type: s.Transitions[id].Params, Words: value})
			violation = ViolationEvent{}
		case kind == EventEnd:
			o.Next = value
			if o.BlockMarks < 0 {
				o.BlockMarks = len(o.Marks)
			}
			outcomes = outcomes[:len(outcomes)+1]
			o = nil
		case violation.read(s, kind, id, value):
			o.Violations = append(o.Violations, violation)
			violation.Notes = nil
			o.Cut = o.Cut || s.CheckSites[id].Cuts
		case o != nil:
			o.read(s, kind, id, value)
		}
	}
	return outcomes
}

// reset begins an outcome, and keeps the memory of its slices. BlockMarks stays -1 until the block has returned.
func (o *Outcome) reset(transition int, args Value) {
	*o = Outcome{
		Transition: transition, Args: args,
		PC: -1, Failed: -1, LawBroken: -1, ParkedAt: -1, BlockMarks: -1,
		Marks: o.Marks[:0], Caught: o.Caught[:0], LawsHeld: o.LawsHeld[:0],
		CoveragePoints: o.CoveragePoints[:0], Violations: o.Violations[:0],
	}
}

// read takes in an event from the middle of an outcome.
func (o *Outcome) read(s *Schema, kind EventKind, id int, value []uint64) {
	switch kind {
	case EventRun:
		o.PC = id
		o.Run = Value{Type: s.RunType(o.Transition), Words: value}
	case EventPark:
		o.ParkedAt = id
		o.Parked = Value{Type: s.RunType(o.Transition), Words: value}
	case EventCall:
		o.CallArgs = Value{Type: s.Blocks[s.ProgramCounters[id].Block].Params, Words: value}
	case EventResult:
		o.Result = Value{Type: s.Blocks[s.ProgramCounters[o.PC].Block].Result, Words: value}
	case EventMark:
		o.Marks = append(o.Marks, id)
	case EventFail:
		if o.BlockMarks < 0 {
			o.Failed = id
		}
	case EventReturned:
		o.BlockMarks = len(o.Marks)
	case EventCaught:
		o.Caught = append(o.Caught, id)
	case EventCrash:
		o.Crash = CrashPolicy(id)
	case EventLaw:
		if value[0] != 0 {
			o.LawsHeld = append(o.LawsHeld, id)
		} else {
			o.LawBroken = id
		}
	case EventAbort:
		o.OverBudget = true
	case EventAppend:
		handles := Value{Type: AppendType(), Words: value}
		o.Appends = append(o.Appends, Append{id, handles.Field(0).Code(), handles.Field(1).Code(), handles.Field(2).Code()})
	case EventCovered:
		o.CoveragePoints = append(o.CoveragePoints, id)
	case EventInstance, EventDetail, EventNote:
	// These describe the next violation, and ViolationEvent.read has taken them.
	case EventBegin, EventEnd, EventViolation:
		panic("machine: ReadOutcomes passed on an event of its own")
	}
}

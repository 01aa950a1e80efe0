package machine

// Outcome is one way in which a step can go. Its values and states share memory with the notes that it was read from.
type Outcome struct {
	Transition int
	Args       Value
	// Position is where the run was, and -1 for an action or the start of a run, which have no Run, CallArgs or Result.
	PC       int
	Run      Value
	CallArgs Value
	Result   Value // no Type if the block failed or returns nothing
	Failed   int   // the mark with which the block failed, or -1
	Marks    []int
	// BlockMarks is how many of Marks the block or action made; the flow's own code made the rest.
	BlockMarks int
	Caught     []int
	Crash      CrashPolicy
	LawsHeld   []int
	LawBroken  int // or -1
	OverBudget bool
	// Parked is the run after the step, at the position ParkedAt, which is -1 if the run is over.
	Parked         Value
	ParkedAt       int
	CoveragePoints []int
	Raises         []Violate
	Appends        []Append
	// Cut says that a raise ended the step. Next is then the state as far as it got, and no successor.
	Cut  bool
	Next []uint64
}

// Append is a push onto a field of type data: the handle Made stands for the array Old with Item at its end.
type Append struct {
	Field           int
	Made, Old, Item uint64
}

// AppendType is the value of a EventAppend.
func AppendType() *Type {
	handle := DataOf(HandleWidth)
	return RecordOf("", Field{Name: "made", Type: handle}, Field{Name: "old", Type: handle}, Field{Name: "item", Type: handle})
}

// Raise is a finding as a labelled routine sees it.
type Violate struct {
	Site   int
	Args   Value // of the property, if it is about one
	Detail int64
}

// Value is a view of a packed value: Type.Width bits of Words, from Offset.
type Value struct {
	Type   *Type
	Words  []uint64
	Offset int
}

// nextNote splits off the first note.
func nextNote(notes []uint64) (kind EventKind, id int, value, rest []uint64) {
	end := 1 + notes[0]>>40
	return EventKind(notes[0]), int(uint32(notes[0] >> 8)), notes[1:end:end], notes[end:]
}

// note takes in what a note says about the next raise, and reports whether this is that raise.
func (r *Violate) note(s *Schema, kind EventKind, id int, value []uint64) bool {
	switch kind {
	case EventInstance:
		r.Args = Value{Type: s.Properties[id].Params, Words: value}
	case EventDetail:
		r.Detail = int64(value[0])
	case EventViolation:
		r.Site = id
	}
	return kind == EventViolation
}

// ReadRaises reads the notes of Inspect.
func (s *Schema) ReadRaises(notes []uint64) (raises []Violate) {
	var raise Violate
	for len(notes) > 0 {
		kind, id, value, rest := nextNote(notes)
		notes = rest
		if raise.note(s, kind, id, value) {
			raises = append(raises, raise)
		}
	}
	return raises
}

// ReadOutcomes reads the notes of Steps, Start or Advance. It reuses the memory of buffer, which may be nil.
func (s *Schema) ReadOutcomes(buffer []Outcome, notes []uint64) []Outcome {
	outcomes := buffer[:0]
	var o *Outcome
	var raise Violate
	for len(notes) > 0 {
		kind, id, value, rest := nextNote(notes)
		notes = rest
		switch kind {
		case EventBegin:
			if len(outcomes) == cap(outcomes) {
				outcomes = append(outcomes, Outcome{})[:len(outcomes)]
			}
			o = &outcomes[:len(outcomes)+1][len(outcomes)]
			raise = Violate{}
			*o = Outcome{
				Transition: id, Args: Value{Type: s.Transitions[id].Params, Words: value},
				PC: -1, Failed: -1, LawBroken: -1, ParkedAt: -1, BlockMarks: -1,
				Marks: o.Marks[:0], Caught: o.Caught[:0], LawsHeld: o.LawsHeld[:0], CoveragePoints: o.CoveragePoints[:0], Raises: o.Raises[:0],
			}
		case EventEnd:
			o.Next = value
			if o.BlockMarks < 0 {
				o.BlockMarks = len(o.Marks)
			}
			outcomes, o = outcomes[:len(outcomes)+1], nil
		default:
			if raise.note(s, kind, id, value) {
				o.Raises = append(o.Raises, raise)
				o.Cut = o.Cut || s.CheckSites[id].Cuts
			} else if o != nil {
				o.note(s, kind, id, value)
			}
		}
	}
	return outcomes
}

func (o *Outcome) note(s *Schema, kind EventKind, id int, value []uint64) {
	switch kind {
	case EventRun:
		o.PC = id
		o.Run = Value{Type: s.Counters[s.Transitions[o.Transition].Runs].Type.Elem, Words: value}
	case EventPark:
		o.ParkedAt = id
		o.Parked = Value{Type: s.Counters[s.Transitions[o.Transition].Runs].Type.Elem, Words: value}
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
	}
}

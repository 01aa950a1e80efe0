package machine

// NoteKind says what a note tells about a condition that is false.
type NoteKind uint8

// The kinds of note. Each cause is followed by its elements, and then by its values, each of which follows its keys.
const (
	// NoteCause is a part of the condition that decides it. Its value is the truth of that part.
	NoteCause NoteKind = iota
	// NoteElement is the variable of a quantifier that the cause lies in.
	NoteElement
	// NoteKey fills in the first Detail placeholder that is left in the text of the next NoteValue.
	NoteKey
	// NoteValue is something that the cause reads.
	NoteValue
)

// Note describes a value that a labelled routine records to explain why a condition is false.
type Note struct {
	Kind NoteKind
	Text string
	Type *Type
	// A cause has a Pos, and the name of the Func in which it is written, if any.
	Pos  Pos
	Func string
}

// Noted is the value that was recorded for Schema.Notes[Note].
type Noted struct {
	Note  int
	Value Value
}

func (s *Schema) noted(id int, words []uint64) Noted {
	return Noted{id, Value{Type: s.Notes[id].Type, Words: words}}
}

// PendingArgs returns the arguments of the call at which a run stands. The run is given as for Advance.
func (s *Stepper) PendingArgs(state []uint64, transition, run int) Value {
	s.Advance(state, transition, run)
	for events := s.Worker.Events; len(events) > 0; {
		kind, id, value, rest := nextEvent(events)
		if kind == EventCall {
			block := s.Blocks[s.ProgramCounters[id].Block]
			return Value{Type: block.Params, Words: value}.Clone()
		}
		events = rest
	}
	panic("machine: a run stands at no call")
}

// Refusal returns the notes that say why the guard of Blocks[block] is false. There are none where it holds.
func (s *Stepper) Refusal(state []uint64, block int, args Value) (notes []Noted) {
	s.ask(block, args)
	s.run(Refusal, state)
	for events := s.Worker.Events; len(events) > 0; {
		kind, id, value, rest := nextEvent(events)
		if kind != EventNote {
			panic("machine: Refusal recorded more than notes")
		}
		notes = append(notes, s.noted(id, value))
		events = rest
	}
	return notes
}

// Clone returns a violation that shares no memory with the stepper.
func (r ViolationEvent) Clone() ViolationEvent {
	clone := ViolationEvent{Site: r.Site, Args: r.Args.Clone(), Detail: r.Detail}
	for _, noted := range r.Notes {
		clone.Notes = append(clone.Notes, Noted{noted.Note, noted.Value.Clone()})
	}
	return clone
}

package machine

import "slices"

// Stepper takes a machine one labelled step at a time, for one goroutine. Once its buffers have grown it allocates
// nothing, so what a method returns is good only until the next call, to which it may be passed. Clone what must last.
type Stepper struct {
	*Machine
	// Worker is exposed for its Cover and OnPoll, and for the violations of Init.
	Worker *Worker

	state    []uint64
	initial  [][]uint64
	outcomes []Outcome
}

// NewStepper makes a stepper with a worker of its own.
func (m *Machine) NewStepper() *Stepper {
	return &Stepper{Machine: m, Worker: m.NewWorker(), state: make([]uint64, m.Words)}
}

// Init returns the initial states. The violations of a scenario's `given` are in Worker.Violations.
func (s *Stepper) Init() [][]uint64 {
	clear(s.state)
	s.run(Init, s.state)
	s.initial = slices.AppendSeq(s.initial[:0], slices.Chunk(s.Worker.Out, s.Words))
	return s.initial
}

// Steps returns every outcome of every step that is possible in a state.
func (s *Stepper) Steps(state []uint64) []Outcome { return s.outcomesOf(Steps, state) }

// Start returns the outcomes of firing the action, or starting the flow, Transitions[transition]. The arguments have
// the type of its Params. There are no outcomes where the step is not possible.
func (s *Stepper) Start(state []uint64, transition int, args Value) []Outcome {
	s.ask(transition, args)
	return s.outcomesOf(Start, state)
}

// Advance returns the outcomes of the pending call of a run, given by its index in Runs(state, transition).
// There are none where the run must wait.
func (s *Stepper) Advance(state []uint64, transition, run int) []Outcome {
	s.Worker.Reg[RegAsk] = uint64(transition)
	s.Worker.Reg[RegArgs] = uint64(run)
	return s.outcomesOf(Advance, state)
}

// Inspect returns what is wrong with a state, taken as resting.
func (s *Stepper) Inspect(state []uint64) []ViolationEvent {
	s.run(Inspect, state)
	return s.ReadViolations(s.Worker.Events)
}

// Judge says whether the premise and the target of the goal or eventually Properties[property] hold in a state.
func (s *Stepper) Judge(state []uint64, property int, args Value) (premise, target bool) {
	s.ask(property, args)
	s.run(Judge, state)
	tag := s.Worker.Tags[0]
	return tag&TagPremise != 0, tag&TagTarget != 0
}

// ask puts the index of a transition or property, and its arguments, where a routine looks for them.
func (s *Stepper) ask(id int, args Value) {
	s.Worker.Reg[RegAsk] = uint64(id)
	if args.Type != nil && args.Type.Width > 0 {
		words := s.Worker.Reg[RegArgs:][:WordsFor(args.Type.Width)]
		clear(words)
		Value{Type: args.Type, Words: words}.Set(args)
	}
}

func (s *Stepper) outcomesOf(routine RoutineID, state []uint64) []Outcome {
	s.run(routine, state)
	s.outcomes = s.ReadOutcomes(s.outcomes, s.Worker.Events)
	return s.outcomes
}

func (s *Stepper) run(id RoutineID, state []uint64) {
	// The state may lie in the buffers that are about to be overwritten.
	copy(s.state, state)
	w := s.Worker
	w.Out = w.Out[:0]
	w.Tags = w.Tags[:0]
	w.Events = w.Events[:0]
	w.ClearViolations()
	if routine := s.Routines[id]; routine != nil {
		routine(w, s.state)
	}
}

// Runs is the bag of a flow's runs in flight. It has no Type, and a Len of 0, if the transition can have none.
func (s *Schema) Runs(state []uint64, transition int) Value {
	if s.Transitions[transition].Runs < 0 {
		return Value{}
	}
	return s.Counters[s.Transitions[transition].Runs].In(state)
}

// RunType is the type of a flow's runs. The flow must be one that can have runs in flight.
func (s *Schema) RunType(transition int) *Type {
	return s.Counters[s.Transitions[transition].Runs].Type.Elem
}

// ProgramCounterOf is the index in ProgramCounters of the call at which a run of a flow stands.
func (s *Schema) ProgramCounterOf(transition int, run Value) int {
	variant, _ := run.Variant()
	return s.Transitions[transition].FirstPC + variant
}

// Clone returns an outcome that shares no memory with the stepper.
func (o *Outcome) Clone() Outcome {
	c := *o
	c.Args = o.Args.Clone()
	c.Run = o.Run.Clone()
	c.CallArgs = o.CallArgs.Clone()
	c.Result = o.Result.Clone()
	c.Parked = o.Parked.Clone()
	c.Marks = slices.Clone(o.Marks)
	c.Caught = slices.Clone(o.Caught)
	c.LawsHeld = slices.Clone(o.LawsHeld)
	c.CoveragePoints = slices.Clone(o.CoveragePoints)
	c.Next = slices.Clone(o.Next)
	c.Violations = slices.Clone(o.Violations)
	for i := range c.Violations {
		c.Violations[i] = c.Violations[i].Clone()
	}
	return c
}

package durable

import (
	"bytes"
	"maps"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// A retry takes the instance back to the state before a run, and plays what has happened since through the mended
// model, as a new run. So what the run wrote is written once, and it counts once against a `limit`. That is true to
// the world only if the new run makes every call that had an effect, in the same order, before any call of its own.
// Otherwise the retry is refused, and nothing has changed.

// Redo is a run to retry, and what has happened since it started.
type Redo struct {
	Run string `json:"run"`
	// Start is the event that started it.
	Start Event `json:"start"`
	// Names, Payloads and NoRunYet go with the Move's State, which is the one before the run.
	Names    map[string]map[uint64]string `json:"names,omitempty"`
	Payloads map[uint64]Payload           `json:"payloads,omitempty"`
	NoRunYet bool                         `json:"no_run_yet,omitempty"`
	Past     []Happening                  `json:"past,omitempty"`
}

// Happening is a signal that was fired, or else a call.
type Happening struct {
	Signal *Event `json:"signal,omitempty"`
	Call   *Made  `json:"call,omitempty"`
}

// Made is a call that an earlier run has made.
type Made struct {
	Block string `json:"block"`
	// Args is a digest of its arguments, and Fields has one of each field that its handler got.
	Args   string            `json:"args"`
	Fields map[string]string `json:"fields,omitempty"`
	Key    string            `json:"key"`
	// Lost counts the attempts that may have had their effect, and gave no reply.
	Lost int `json:"lost,omitempty"`
	// Reply is nil if the call is still to be made.
	Reply *Reply `json:"reply,omitempty"`
	// Effect says that it may have changed something that a property can see.
	Effect bool `json:"effect,omitempty"`
	// Again says that it failed with no effect, after the last call that had one. It is then made again.
	Again bool `json:"again,omitempty"`
	// Acted says that it may have done something in the world, whether or not the model shows that.
	Acted bool `json:"acted,omitempty"`
	// Unclear identifies what it asked for, if its outcome leaves open whether that came about.
	Unclear string `json:"unclear,omitempty"`
	// Formula is a digest of its binding, if that only computed and had no Effect.
	Formula string `json:"formula,omitempty"`
}

// madeOf describes a call by what its handler gets.
func madeOf(call Call) *Made {
	made := &Made{Block: call.Block, Key: call.Key, Args: digestOf([]any{call.Args}), Fields: map[string]string{}}
	for name, value := range call.Fields {
		made.Fields[name] = digestOf([]any{value})
	}
	return made
}

// rewind takes out the run to retry, and puts back the names and the data that there were before it.
func (t *turn) rewind(redo *Redo) {
	t.in.Runs = slices.DeleteFunc(t.in.Runs, func(run Run) bool { return run.ID == redo.Run && !run.Calling() })
	t.in.Signals = nil
	t.in.Names = redo.Names
	t.in.NoRunYet = redo.NoRunYet
	maps.Copy(t.in.Payloads, redo.Payloads)
}

// redo starts the new run, and takes it through the past. The signals that were waiting are queued again after that.
func (t *turn) redo(redo *Redo, waiting []Queued) error {
	own := t.event
	start := redo.Start
	start.Run = own.Run
	start.Rules = own.Rules
	start.Home = own.Home
	start.Env = own.Env
	start.Hold = true
	t.event = &start
	defer func() { t.event = own }()
	if err := t.start(); err != nil {
		return err
	}
	t.log(Entry{Kind: EntryRetried, Run: own.Run, Name: redo.Run})
	t.catchUp(own.Run)
	for _, happening := range redo.Past {
		if err := t.relive(own.Run, happening); err != nil {
			return err
		}
	}
	for _, q := range waiting {
		if _, err := t.transition(q.Event.Name, false); err != nil {
			return refuse("a signal of %s is queued, and %v", q.Event.Name, err)
		}
	}
	t.in.Signals = slices.Clone(waiting)
	return t.checkMended(own.Run)
}

// checkMended refuses a retry that gets no further than the run did, as it would make no call.
func (t *turn) checkMended(id string) error {
	for _, run := range slices.Concat(t.Runs, t.in.Runs) {
		if run.ID == id && (run.Status == Failed || run.Status == Aborted || run.Status == Frozen) {
			return refuse("with the replies in its log it would be %s again (%s): "+
				"a call that may have had an effect, or that came before one, is not made a second time", run.Status, run.Reason)
		}
	}
	return nil
}

// catchUp moves a run until it needs a call that is not in its log.
func (t *turn) catchUp(id string) {
	for run := t.in.Run(id); run != nil; run = t.in.Run(id) {
		logged := len(t.Entries)
		t.move(run, false)
		if len(t.Entries) == logged {
			return
		}
	}
}

// relive fires a signal of the past, or offers a call to the new run.
func (t *turn) relive(id string, happening Happening) error {
	if signal := happening.Signal; signal != nil {
		if err := t.refire(signal); err != nil {
			return refuse("the signal of %s that it had does not fit: %v", signal.Name, err)
		}
		t.catchUp(id)
		return nil
	}
	made := happening.Call
	if made == nil {
		return badInput("the past of the run has an empty element")
	}
	taken := false
	if run := t.in.Run(id); run != nil {
		run.Made = append(slices.Clip(run.Made), made)
		if made.Unclear != "" {
			run.keepKey(made.Unclear, made.Key)
		}
		answered := len(t.Entries)
		t.catchUp(id)
		run = t.in.Run(id)
		taken = run != nil && !slices.Contains(run.Made, made) || run == nil && t.answeredSince(answered, made)
	}
	if taken {
		return nil
	}
	index := slices.IndexFunc(t.Blocks, func(b machine.Block) bool { return b.Name == made.Block })
	succeeded := made.Reply != nil && made.Reply.Fail == ""
	if made.Effect || index >= 0 && succeeded && t.hasEffect(index) {
		return refuse("it called %s with the key %s, which may have had its effect, and the mended flow does not make "+
			"that call at that point with the same arguments%s", made.Block, made.Key, t.describeNext(id))
	}
	// What a call said of the world may be untrue by the time that the run comes to it.
	if run := t.in.Run(id); run != nil && (index < 0 || overlap(t.Blocks[index].Reads, t.World)) {
		run.Made = slices.DeleteFunc(slices.Clone(run.Made), func(other *Made) bool { return other == made })
		if made.Acted {
			run.Made = append(run.Made, &Made{Block: made.Block, Key: made.Key, Acted: true}) // It answers no call.
		}
	}
	return nil
}

// describeNext says at which block a run stands, to end a sentence about the call that it does not make.
func (t *turn) describeNext(id string) string {
	run := t.in.Run(id)
	if run == nil || !run.Begun {
		return ""
	}
	return ": it stands at " + t.blockName(run) + ", for which the log has no reply"
}

func (t *turn) answeredSince(entry int, made *Made) bool {
	return slices.ContainsFunc(t.Entries[entry:], func(e Entry) bool { return e.Kind == EntryReused && e.Key == made.Key })
}

func (t *turn) refire(signal *Event) error {
	transition, err := t.transition(signal.Name, false)
	if err != nil {
		return err
	}
	input, err := t.readInput(transition, signal.Input, codec{Instance: t.in})
	if err != nil {
		return err
	}
	return t.fire(transition, input.args, signal.Reply, 0)
}

// reuse answers a run's next call from the log of the run that it retries, and reports whether it did.
func (t *turn) reuse(run *Run, args machine.Value) bool {
	if len(run.Made) == 0 || run.pending() {
		return false
	}
	block := t.blockOf(run)
	call := Call{Block: t.Blocks[block].Name, Args: t.argsForHandler(t.Blocks[block], args)}
	call.Fields = t.fieldsForHandler(Footprint{Reads: t.facts.Blocks[block].Reads})
	for _, array := range t.facts.Arrays {
		if slices.Contains(t.Blocks[block].Writes, array) {
			delete(call.Fields, t.Fields[array].Name) // A block that pushes need not look at the elements.
		}
	}
	wanted := madeOf(call)
	i := slices.IndexFunc(run.Made, wanted.isSameCall)
	if i < 0 {
		return false
	}
	made := run.Made[i]
	run.Made = slices.Delete(slices.Clone(run.Made), i, i+1)
	if made.Again && !t.failsWithEffect(run, made.Reply) || t.isOutdated(made, block) {
		return t.reuse(run, args)
	}
	run.Calls++
	run.Intents = []Intent{{Call: run.Calls, Key: made.Key, Lost: made.Lost, Due: made.Reply == nil}}
	t.log(Entry{Kind: EntryReused, Run: run.ID, Name: made.Block, Call: run.Calls, Key: made.Key, Args: t.brief(args)})
	if made.Reply == nil {
		return true
	}
	if err := t.complete(run, made.Reply); err != nil {
		t.freeze(run, InvalidReply, err.Error())
	}
	return true
}

// isSameCall reports whether an earlier call had this one's block and arguments, and saw the same fields.
func (m *Made) isSameCall(earlier *Made) bool {
	for name, digest := range m.Fields {
		if seen, got := earlier.Fields[name]; got && seen != digest {
			return false
		}
	}
	return m.Block == earlier.Block && m.Args == earlier.Args
}

// hasEffect reports whether a block can change something that a property can see, which a payload is not.
func (p *Program) hasEffect(block int) bool {
	return slices.ContainsFunc(p.facts.Blocks[block].Writes, func(i int) bool {
		return i >= len(p.Fields) || p.Fields[i].Type.Kind != machine.Data
	})
}

// failsWithEffect reports whether the model lets a run's next call change a field on its way to a reply's failure.
func (t *turn) failsWithEffect(run *Run, reply *Reply) bool {
	writes := t.Blocks[t.blockOf(run)].Writes
	for _, state := range t.candidates() {
		for _, o := range withoutCrash(t.advances([][]uint64{state}, run)) {
			changes := func(i int) bool {
				before := t.Fields[i].In(state).AppendJSON(nil, new(handleList))
				return !bytes.Equal(before, t.Fields[i].In(o.Next).AppendJSON(nil, new(handleList)))
			}
			if t.failure(o) == reply.Fail && slices.ContainsFunc(writes, changes) {
				return true
			}
		}
	}
	return false
}

package durable

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// subject is the block or action that a reply is about.
type subject struct {
	name   string
	result *machine.Type // nil if it returns nothing
	writes []int         // indexes of fields
}

func (p *Program) subjectOf(run *Run) subject {
	block := p.Blocks[p.blockOf(run)]
	return subject{name: block.Name, result: block.Result, writes: block.Writes}
}

// matching is the reading of one reply. It leaves the instance alone until all of the reply has proved good.
type matching struct {
	*turn
	subject
	reply *Reply
	// read holds the payloads and the names of identities that have been parsed from the reply.
	read codec
	// fresh has the payload for each handle that the step made up.
	fresh map[uint64]json.RawMessage
}

// match finds the outcomes that a reply reports, all of which agree, and takes in its data. The levels are those of
// attempts. The first level that explains the reply decides the tracked state, so as few lost attempts as possible
// are taken to have had an effect. Later levels only add candidates that agree with it.
func (t *turn) match(s subject, levels [][]*machine.Outcome, reply *Reply) ([]*machine.Outcome, error) {
	m := &matching{turn: t, subject: s, reply: reply, fresh: map[uint64]json.RawMessage{}}
	m.read = t.recycling(scratch(t.in))
	output, err := m.output()
	if err != nil {
		return nil, err
	}
	fits := func(o *machine.Outcome) bool { return o.Crash == machine.NoCrash && m.fits(o, output) }
	var matched []*machine.Outcome
	var violation string
	for _, outcomes := range levels {
		sound, broken := t.sound(filter(outcomes, fits))
		switch {
		case len(matched) > 0:
			matched = append(matched, t.agreeing(sound, matched[0])...)
		case len(sound) > 0:
			matched = t.decide(sound, reply.Mark)
			if len(matched) == 0 {
				wanted := t.formatReplies(s, sound)
				return nil, fmt.Errorf("%s can go more than one way, and %s does not say which: %s", s.name, reply, wanted)
			}
		case broken != "":
			violation = broken
		}
	}
	if len(matched) > 0 && reply.Unsure {
		if err := m.covers(matched, levels[0]); err != nil {
			return nil, err
		}
	}
	switch {
	case len(matched) > 0:
		return matched, m.takeData(matched[0], output)
	case violation != "":
		return nil, errors.New(violation)
	}
	wanted := t.formatReplies(s, withoutCrash(levels[0]))
	return nil, fmt.Errorf("no outcome of %s has %s here: %s", s.name, reply, wanted)
}

// output parses the reply's output. The value has no Type where the reply needs none.
func (m *matching) output() (machine.Value, error) {
	text := m.reply.Output
	switch {
	case m.result == nil || m.reply.Fail != "":
		return machine.Value{}, nil
	case text == nil && m.result.Kind == machine.Optional:
		text = json.RawMessage("null")
	case text == nil:
		return machine.Value{}, fmt.Errorf("%s returns %s, and the reply has no output", m.name, m.result)
	}
	output, err := machine.ParseValidJSON(m.result, text, m.read)
	if err != nil {
		err = fmt.Errorf("the output of %s: %w", m.name, err)
	}
	return output, err
}

// fits reports whether an outcome has the reply's failure, mark and output.
func (m *matching) fits(o *machine.Outcome, output machine.Value) bool {
	if m.failure(o) != m.reply.Fail || !m.fitsMark(o, m.reply.Mark) {
		return false
	}
	// A step that a violation cut short has no result to compare. It fits, so that the error can name the violation.
	if o.Cut && o.Result.Type == nil {
		return true
	}
	return m.unify(o.Result, output, map[uint64]json.RawMessage{})
}

// unify reports whether a value of the model can be the one that was read from the reply. A handle that has a payload
// must have the same one in both. A handle that has none yet is bound in fresh to what was read.
func (m *matching) unify(model, read machine.Value, fresh map[uint64]json.RawMessage) bool {
	if !HoldsData(model.Type) {
		return model.Equal(read)
	}
	modelRest, handles := shape(model)
	readRest, readHandles := shape(read)
	if modelRest != readRest {
		return false
	}
	for i, handle := range handles {
		payload := m.read.Payload(readHandles[i])
		known := fresh[handle]
		if handle <= m.in.Handles {
			known = codec{Instance: m.in}.Payload(handle)
		}
		if known == nil {
			fresh[handle] = payload
		} else if !bytes.Equal(known, payload) {
			return false
		}
	}
	return true
}

// decide picks, among the outcomes that fit a reply, those that it stands for, or none if it leaves the state open.
// Where they disagree, it stands for those that make no mark but the one reported.
func (p *Program) decide(fitting []*machine.Outcome, mark string) []*machine.Outcome {
	var exact, others []*machine.Outcome
	for _, o := range fitting {
		unreported := func(made int) bool { return made != o.Failed && p.Marks[made].Name != mark }
		if slices.ContainsFunc(o.Marks[:o.BlockMarks], unreported) {
			others = append(others, o)
		} else {
			exact = append(exact, o)
		}
	}
	// The exact ones come first: the log shows the first, and should not claim a mark that nobody reported.
	if all := slices.Concat(exact, others); p.sameEffect(all) {
		return all
	}
	if p.sameEffect(exact) {
		return exact
	}
	return nil
}

// sameEffect reports whether some outcomes all leave the same tracked state and push the same data.
func (p *Program) sameEffect(outcomes []*machine.Outcome) bool {
	for _, o := range outcomes {
		if !p.tracked.Agree(o.Next, outcomes[0].Next) || !slices.Equal(o.Appends, outcomes[0].Appends) {
			return false
		}
	}
	return true
}

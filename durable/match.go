package durable

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// subject is the block or action that a reply is about.
type subject struct {
	name   string
	result *machine.Type
	writes []int
}

func (p *Program) subjectOf(run *Run) subject {
	block := p.Blocks[p.blockOf(run)]
	return subject{block.Name, block.Result, block.Writes}
}

// matching is the reading of one reply. It leaves the instance alone until all of the reply has proved good.
type matching struct {
	*turn
	subject
	reply *Reply
	// read holds the reply's payloads and names, and fresh the payload of each handle that the step made up.
	read  codec
	fresh map[uint64]json.RawMessage
}

// match finds the outcomes that a reply reports, all of which agree, and takes in its data. It tries each level of
// attempts in turn, so that the fewest lost attempts that explain the reply decide the state.
func (t *turn) match(s subject, levels [][]*machine.Outcome, reply *Reply) (matched []*machine.Outcome, err error) {
	m := &matching{turn: t, subject: s, reply: reply, read: scratch(t.in), fresh: map[uint64]json.RawMessage{}}
	output, err := m.output()
	if err != nil {
		return nil, err
	}
	for _, outcomes := range levels {
		fitting := those(crashing(outcomes, machine.NoCrash), func(o *machine.Outcome) bool { return m.fits(o, output) })
		sound, broken := t.sound(fitting)
		switch {
		case len(matched) > 0:
			matched = append(matched, those(sound, func(o *machine.Outcome) bool { return t.agree(o.Next, matched[0].Next) })...)
		case len(sound) > 0:
			matched = t.decide(sound, reply.Mark)
			if len(matched) == 0 {
				return nil, fmt.Errorf("%s can go more than one way, and %s does not say which: %s", s.name, reply, t.spellReplies(s, sound))
			}
		case broken != "":
			err = errors.New(broken)
		}
	}
	if len(matched) == 0 && err == nil {
		err = fmt.Errorf("no outcome of %s has %s here: %s", s.name, reply, t.spellReplies(s, crashing(levels[0], machine.NoCrash)))
	}
	if len(matched) == 0 {
		return nil, err
	}
	return matched, m.takeData(matched[0], output)
}

// output has no Type where the reply needs none.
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
	output, err := machine.ParseJSON(m.result, text, m.read)
	if err != nil {
		err = fmt.Errorf("the output of %s: %w", m.name, err)
	}
	return output, err
}

func (m *matching) fits(o *machine.Outcome, output machine.Value) bool {
	return m.failure(o) == m.reply.Fail &&
		(m.reply.Mark == "" || slices.Contains(m.markNames(o.Marks[:o.BlockMarks]), m.reply.Mark)) &&
		(o.Cut && o.Result.Type == nil || m.unify(o.Result, output, map[uint64]json.RawMessage{}))
}

func (p *Program) failure(o *machine.Outcome) string {
	if o.Failed < 0 {
		return ""
	}
	return p.Marks[o.Failed].Name
}

// unify reports whether a value of the model is one that was read, and notes what its fresh handles must be for that.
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
	unreported := func(o *machine.Outcome) bool {
		return slices.ContainsFunc(o.Marks[:o.BlockMarks], func(made int) bool { return made != o.Failed && p.Marks[made].Name != mark })
	}
	// The log shows the first, and should not claim a mark that nobody reported.
	plain := slices.DeleteFunc(slices.Clone(fitting), unreported)
	others := those(fitting, unreported)
	for _, outcomes := range [][]*machine.Outcome{slices.Concat(plain, others), plain} {
		if !slices.ContainsFunc(outcomes, func(o *machine.Outcome) bool {
			return !p.agree(o.Next, outcomes[0].Next) || !slices.Equal(o.Appends, outcomes[0].Appends)
		}) {
			return outcomes
		}
	}
	return nil
}

// String spells what a reply reports, without its data.
func (r *Reply) String() string {
	var parts []string
	if r.Fail != "" {
		parts = append(parts, "the failure "+r.Fail)
	} else if len(r.Output) > 0 {
		parts = append(parts, "the output "+machine.Shorten(string(r.Output), 60))
	}
	if r.Mark != "" {
		parts = append(parts, "the mark "+r.Mark)
	}
	if len(parts) == 0 {
		return "a success with no mark"
	}
	return strings.Join(parts, " with ")
}

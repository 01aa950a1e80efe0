package conform

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// entry is one line of a log. What the line leaves open has no Type.
type entry struct {
	transition, block int // or -1
	run               []byte
	args              machine.Value
	answer
	marks      []int
	crash      machine.CrashPolicy
	ends, goes bool // "ends" is true, or is false; a line may say neither
	state      []reading
}

// reading is what a line says about a part of the state. The Field's name is its path.
type reading struct {
	machine.Field
	value machine.Value
}

// The keys of a line.
const (
	keyAction = iota
	keyStart
	keyBlock
	keyRun
	keyArgs
	keyResult
	keyFail
	keyMarks
	keyCrash
	keyAborted
	keyEnds
	keyState
)

var keys = [...]string{
	"action", "start", "block", "run", "args", "result", "fail", "marks", "crash", "aborted", "ends", "state",
}

// lineParser reads lines. What it returns is good until the next.
type lineParser struct {
	*machine.Schema
	ignored []string
	values
	entry
}

func (p *lineParser) parse(line []byte) (*entry, error) {
	if !json.Valid(line) {
		if err := machine.CheckEncoding(line); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("not JSON: %w", json.Unmarshal(line, new(json.RawMessage)))
	}
	var raw [len(keys)][]byte
	if err := eachMember(line, "a line", func(key, value []byte) error {
		switch i := slices.Index(keys[:], string(key)); {
		case len(p.ignored) > 0 && slices.Contains(p.ignored, string(key)):
		case i < 0:
			return fmt.Errorf("unknown key %q: want one of %s, or pass --ignore %[1]q", key, strings.Join(keys[:], ", "))
		case raw[i] != nil:
			return fmt.Errorf("the key %q is there twice", key)
		case i == keyResult || value[0] != 'n':
			raw[i] = value
		}
		return nil
	}); err != nil {
		return nil, err
	}
	p.entry = entry{transition: -1, block: -1, answer: answer{failed: -1}, marks: p.marks[:0], state: p.state[:0]}
	if err := p.readStep(&raw); err != nil {
		return nil, err
	}
	if err := p.readEnding(&raw); err != nil || raw[keyState] == nil {
		return &p.entry, err
	}
	return &p.entry, eachMember(raw[keyState], "state", func(path, text []byte) error {
		part, err := p.part(p.Schema, path)
		if err != nil {
			return err
		}
		value, err := p.value(part.Type, text)
		p.state = append(p.state, reading{part, value})
		return machine.Under(part.Name, err)
	})
}

// readStep reads who moved, with what, and to what result.
func (p *lineParser) readStep(raw *[len(keys)][]byte) (err error) {
	isAction := func(m *machine.Transition) (string, bool) { return m.Name, !m.Flow }
	isFlow := func(m *machine.Transition) (string, bool) { return m.Name, m.Flow }
	var params, result *machine.Type
	switch action, start, block := raw[keyAction], raw[keyStart], raw[keyBlock]; {
	case machine.Bit(action != nil)+machine.Bit(start != nil)+machine.Bit(block != nil) > 1:
		return errors.New(`a line has only one of "action", "start" and "block"`)
	case block != nil:
		p.block, err = named("block", block, p.Blocks, func(b *machine.Block) (string, bool) { return b.Name, true })
		if err == nil {
			params = p.Blocks[p.block].Params
			result = p.Blocks[p.block].Result
		}
	case action != nil:
		p.transition, err = named("action", action, p.Transitions, isAction)
	case start != nil:
		p.transition, err = named("flow", start, p.Transitions, isFlow)
	case raw[keyState] == nil || slices.ContainsFunc(raw[:keyState], func(value []byte) bool { return value != nil }):
		return errors.New(`a line needs "action", "start" or "block", unless it has only "state"`)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	args := raw[keyArgs]
	if p.transition >= 0 {
		params = p.Transitions[p.transition].Params
		if args == nil {
			args = []byte("{}")
		}
	}
	p.run = unquote(raw[keyRun])
	if raw[keyRun] == nil && (p.block >= 0 || p.Transitions[p.transition].Runs >= 0) {
		return errors.New(`"run" is missing: want a string or number that tells this run from the others in flight`)
	}
	if args != nil {
		if p.args, err = p.value(params, args); err != nil {
			return machine.Under("args", err)
		}
	}
	switch text := raw[keyResult]; {
	case text == nil, text[0] == 'n' && (result == nil || raw[keyFail] != nil || string(raw[keyAborted]) == "true"):
	case result == nil:
		return errors.New("this step has no result")
	default:
		p.result, err = p.value(result, text)
	}
	return machine.Under("result", err)
}

// readEnding reads what else happened in the step.
func (p *lineParser) readEnding(raw *[len(keys)][]byte) (err error) {
	mark := func(text []byte) (int, error) {
		return named("mark", text, p.Marks, func(m *machine.Mark) (string, bool) { return m.Name, true })
	}
	if text := raw[keyFail]; text != nil {
		if p.failed, err = mark(text); err != nil {
			return err
		}
	}
	if text := raw[keyMarks]; text != nil {
		var marks []json.RawMessage
		if json.Unmarshal(text, &marks) != nil {
			return errors.New(`"marks" wants an array of strings`)
		}
		for _, text := range marks {
			i, err := mark(text)
			if err != nil {
				return err
			}
			p.marks = append(p.marks, i)
		}
	}
	if text := raw[keyCrash]; text != nil {
		all := []Policy{Drop, Restart, Resume}
		i, err := named("crash policy", text, all, func(c *Policy) (string, bool) { return c.String(), true })
		if err != nil {
			return err
		}
		p.crash = all[i]
	}
	for _, key := range []int{keyAborted, keyEnds} {
		if text := raw[key]; text != nil && text[0] != 't' && text[0] != 'f' {
			return fmt.Errorf("%q wants true or false", keys[key])
		}
	}
	p.aborted = string(raw[keyAborted]) == "true"
	p.ends = string(raw[keyEnds]) == "true"
	p.goes = string(raw[keyEnds]) == "false"
	return nil
}

// named finds the one of some things that a JSON string names.
func named[T any](kind string, text []byte, all []T, nameOf func(*T) (name string, counts bool)) (int, error) {
	wanted := unquote(text)
	for i := range all {
		if name, counts := nameOf(&all[i]); counts && name == string(wanted) {
			return i, nil
		}
	}
	var names []string
	for i := range all {
		if name, counts := nameOf(&all[i]); counts {
			names = append(names, name)
		}
	}
	return -1, fmt.Errorf("the model has no %s %.80s; it has {%s}", kind, text, strings.Join(names, ", "))
}

// unquote is the content of a JSON string, and any other value as it is.
func unquote(text []byte) []byte {
	if len(text) == 0 || text[0] != '"' {
		return text
	}
	if bytes.IndexByte(text, '\\') < 0 {
		return text[1 : len(text)-1]
	}
	var s string
	_ = json.Unmarshal(text, &s) // it is valid
	return []byte(s)
}

// eachMember splits valid JSON with no space around it. encoding/json takes ten times as long over that.
func eachMember(object []byte, what string, yield func(key, value []byte) error) error {
	if object[0] != '{' {
		return fmt.Errorf("%s must be a JSON object", what)
	}
	start, colon, depth := 1, 0, 0
	for i := 1; i < len(object); i++ {
		switch c := object[i]; {
		case c == '"':
			for i++; object[i] != '"'; i++ {
				if object[i] == '\\' {
					i++
				}
			}
		case c == '{' || c == '[':
			depth++
		case depth > 0:
			if c == '}' || c == ']' {
				depth--
			}
		case c == ':':
			colon = i
		case (c == ',' || c == '}') && colon > 0:
			if err := yield(unquote(bytes.TrimSpace(object[start:colon])), bytes.TrimSpace(object[colon+1:i])); err != nil {
				return err
			}
			start = i + 1
		}
	}
	return nil
}

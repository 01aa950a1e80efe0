package durable

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// Carried is an instance's state in a form that another version of its model can read. A part of the state is a field
// or a counter, such as "limit of Pay". Parts go by name, identities by the model's own names, and data by its handle.
type Carried struct {
	// Parts has the parts on which all candidate states agree, and Candidates the others.
	Parts      map[string]json.RawMessage   `json:"parts"`
	Candidates []map[string]json.RawMessage `json:"candidates"`
	// Changed lists the parts that may no longer be as they began.
	Changed []string `json:"changed,omitempty"`
	// Steps names the blocks, flows and actions of the model that the state comes from.
	Steps []string `json:"steps,omitempty"`
}

const crashCounter = "crashes"

// partsOf lists the parts of a state that outlast its runs.
func partsOf(schema *machine.Schema) []machine.Field {
	parts := slices.Clone(schema.Fields)
	for i, counter := range schema.Counters {
		holdsRuns := slices.ContainsFunc(schema.Transitions, func(t machine.Transition) bool { return t.Runs == i })
		if !holdsRuns && counter.Name != machine.NextHandle {
			parts = append(parts, counter)
		}
	}
	return parts
}

// byHandle writes data as its handle, in a form that no other type reads.
type byHandle struct{}

func (byHandle) Payload(handle uint64) json.RawMessage {
	return fmt.Appendf(nil, `{"$handle":%d}`, handle)
}

func (byHandle) Handle(text json.RawMessage) (handle uint64, err error) {
	if _, err := fmt.Sscanf(string(text), `{"$handle":%d}`, &handle); err != nil {
		return 0, errors.New("it was not data")
	}
	return handle, nil
}

// carry exports an instance's state. It is nil for one that has yet to begin, or to begin again.
func (p *Program) carry(in *Instance) *Carried {
	if !in.Live() {
		return nil
	}
	t := p.newTurn(in, &Event{})
	defer t.release()
	states := t.candidates()
	c := &Carried{Parts: map[string]json.RawMessage{}}
	for range states {
		c.Candidates = append(c.Candidates, map[string]json.RawMessage{})
	}
	initial := t.stepper.Init()[0]
	for _, part := range partsOf(p.Schema) {
		first := part.In(states[0])
		varies := slices.ContainsFunc(states, func(state []uint64) bool { return !part.In(state).Equal(first) })
		if varies || !first.Equal(part.In(initial)) {
			c.Changed = append(c.Changed, part.Name)
		}
		if !varies {
			c.Parts[part.Name] = first.AppendJSON(nil, byHandle{})
			continue
		}
		for i, state := range states {
			c.Candidates[i][part.Name] = part.In(state).AppendJSON(nil, byHandle{})
		}
	}
	c.Steps = p.StepNames()
	return c
}

// StepNames lists the flows, actions and blocks.
func (p *Program) StepNames() (names []string) {
	for _, transition := range p.Transitions {
		names = append(names, transition.Name)
	}
	for _, block := range p.Blocks {
		names = append(names, block.Name)
	}
	return names
}

// part is a part's value in a candidate, or nil if the state has no such part.
func (c *Carried) part(candidate int, name string) json.RawMessage {
	if text := c.Parts[name]; text != nil {
		return text
	}
	return c.Candidates[candidate][name]
}

// arrival is the reading of a Carried state by the model that the instance moves to.
type arrival struct {
	*turn
	from *Carried
	// given has the values that a person gave, and problems says by part why one is needed.
	given    map[string]machine.Value
	problems map[string]string
}

// arrive makes a carried state the instance's.
func (t *turn) arrive(from *Carried, values map[string]json.RawMessage) error {
	if len(from.Candidates) == 0 {
		return badInput("the state to carry over has no candidate")
	}
	a := &arrival{turn: t, from: from, problems: map[string]string{}}
	oldNames := t.in.Names
	t.keepNames()
	if err := a.readGiven(values); err != nil {
		return err
	}
	// A new `world` field may start in several ways, each of which goes with every candidate.
	var bases, states machine.StateSet
	for _, initial := range t.stepper.Init() {
		bases.Add(a.overlay(initial, 0, oldNames))
	}
	if len(from.Candidates)*bases.Len() >= maxCandidates {
		return refuse("its `world` fields can be in more than %d states, which cannot all be checked", maxCandidates-1)
	}
	for candidate := range from.Candidates {
		for _, base := range bases.States() {
			states.Add(a.overlay(base, candidate, oldNames))
		}
	}
	a.findMissing(states.States())
	if len(a.problems) > 0 {
		var causes []string
		for _, name := range slices.Sorted(maps.Keys(a.problems)) {
			causes = append(causes, fmt.Sprintf("%q %s", name, a.problems[name]))
		}
		return refuse("it needs values: %s", strings.Join(causes, "; "))
	}
	t.moveTo(states.States())
	a.keepGiven()
	return nil
}

// keepNames forgets the strings of the identities that the model does not have. A part that holds one will not fit.
func (t *turn) keepNames() {
	kept := map[string]map[uint64]string{}
	for _, declared := range t.Types {
		names := maps.Clone(t.in.Names[declared.Type.Name])
		maps.DeleteFunc(names, func(code uint64, _ string) bool { return code > declared.Type.Max })
		if declared.Type.Kind == machine.ID && len(names) > 0 {
			kept[declared.Type.Name] = names
		}
	}
	t.in.Names = kept
}

func (a *arrival) readGiven(values map[string]json.RawMessage) error {
	parts := partsOf(a.Schema)
	a.given = map[string]machine.Value{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		i := machine.FieldIndex(parts, name)
		if i < 0 {
			return badInput("%s has no field or counter called %q", a.Model, name)
		}
		text, err := compact("the value of "+name, values[name])
		if err != nil {
			return err
		}
		value, err := machine.ParseJSON(parts[i].Type, text, codec{Instance: a.in})
		if err != nil {
			return badInput("the value of %s: %v", name, err)
		}
		a.given[name] = value
	}
	return nil
}

// overlay returns a copy of a state with the given values and those of a candidate.
func (a *arrival) overlay(base []uint64, candidate int, oldNames map[string]map[uint64]string) []uint64 {
	state := slices.Clone(base)
	for _, part := range partsOf(a.Schema) {
		value, isGiven := a.given[part.Name]
		text := a.from.part(candidate, part.Name)
		switch {
		case isGiven:
			part.In(state).Set(value)
		case part.Name == crashCounter:
			crashes := int64(a.in.Crashes)
			_ = json.Unmarshal(text, &crashes) // A model with `crashes 0` has no counter.
			part.In(state).SetInt(min(crashes, part.Type.Hi))
		case text != nil:
			if err := readOver(part.In(state), text, oldNames); err != nil {
				a.problems[part.Name] = fmt.Sprintf("has a value that does not fit %s (%v)", part.Type, err)
			}
		}
	}
	return state
}

// readOver reads a value. The entries of a map that the text lacks stay as they are, so a new key starts as the model
// says. A key that the map no longer has may go only if its entry was never used.
func readOver(v machine.Value, text json.RawMessage, oldNames map[string]map[uint64]string) error {
	var members map[string]json.RawMessage
	if v.Type.Kind != machine.Map || json.Unmarshal(text, &members) != nil {
		read, err := machine.ParseJSON(v.Type, text, byHandle{})
		if err == nil {
			v.Set(read)
		}
		return err
	}
	for key, entry := range v.Entries() {
		if member := members[key.String()]; member != nil {
			if err := readOver(entry, member, oldNames); err != nil {
				return machine.Under("["+key.String()+"]", err)
			}
			delete(members, key.String())
		}
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		used := !slices.Contains([]string{"false", "0", "null", "[]"}, string(members[key]))
		if v.Type.Key.Kind == machine.ID && strings.HasPrefix(key, v.Type.Key.Name) {
			used = isNamed(key, oldNames)
		}
		if used || isNamed(key, oldNames) {
			return fmt.Errorf("the key %s is in use", key)
		}
	}
	return nil
}

// isNamed reports whether an identity, as the model writes it, stands for a string.
func isNamed(identity string, names map[string]map[uint64]string) bool {
	for typeName, codes := range names {
		for code := range codes {
			if machine.ValueOf(machine.IDOf(typeName, int64(code)+1), code).String() == identity {
				return true
			}
		}
	}
	return false
}

// findMissing notes the parts whose value cannot be known. A new part starts as the model says only if nothing that
// may have happened already would have changed it: a new count of charges must not start at 0 after a charge.
func (a *arrival) findMissing(states [][]uint64) {
	parts := partsOf(a.Schema)
	gonePart := firstOf(a.from.Changed, func(name string) bool {
		return name != crashCounter && machine.FieldIndex(parts, name) < 0
	})
	steps := a.StepNames()
	goneStep := firstOf(a.from.Steps, func(name string) bool { return !slices.Contains(steps, name) })
	for i, part := range parts {
		if _, isGiven := a.given[part.Name]; isGiven || part.Name == crashCounter {
			continue
		}
		if a.from.part(0, part.Name) != nil {
			varies := func(state []uint64) bool { return !part.In(state).Equal(part.In(states[0])) }
			if a.isTracked(part) && slices.ContainsFunc(states, varies) {
				a.problems[part.Name] = "is not known, as execution did not follow it"
			}
			continue
		}
		writers := a.writersOf(i, part)
		oldWriter := firstOf(writers, func(name string) bool { return slices.Contains(a.from.Steps, name) })
		switch {
		case slices.Contains(a.facts.Given, i):
			a.problems[part.Name] = "is new, and starts as `any`"
		case strings.HasPrefix(part.Name, "saw("):
			a.problems[part.Name] = "is new, and what it stands for may have happened already"
		case gonePart != "":
			a.problems[part.Name] = fmt.Sprintf("is new, and may be a new name for %q", gonePart)
		case part.Type.Kind == machine.Data:
			// No property can tell one payload from another.
		case oldWriter != "":
			a.problems[part.Name] = "is new, and " + oldWriter + " may have changed it already"
		case goneStep != "" && len(writers) > 0:
			a.problems[part.Name] = "is new, and " + goneStep + ", which has gone, may have changed it already"
		}
	}
}

func firstOf(names []string, test func(string) bool) string {
	if i := slices.IndexFunc(names, test); i >= 0 {
		return names[i]
	}
	return ""
}

func (p *Program) isTracked(part machine.Field) bool {
	return machine.FieldIndex(p.trackedFields(), part.Name) >= 0
}

// writersOf names the blocks and actions that write a field, or else what a `limit` counts.
func (p *Program) writersOf(index int, part machine.Field) (names []string) {
	if index >= len(p.Fields) {
		return []string{strings.TrimPrefix(part.Name, "limit of ")}
	}
	for _, block := range p.Blocks {
		if slices.Contains(block.Writes, index) {
			names = append(names, block.Name)
		}
	}
	for _, transition := range p.Transitions {
		if !transition.Flow && slices.Contains(transition.Writes, index) {
			names = append(names, transition.Name)
		}
	}
	return names
}

// keepGiven works out the values that later inputs may repeat.
func (a *arrival) keepGiven() {
	given := map[string]json.RawMessage{}
	for _, index := range a.facts.Given {
		field := a.Fields[index]
		given[field.Name] = a.in.Given[field.Name]
		if _, isGiven := a.given[field.Name]; isGiven || given[field.Name] == nil {
			given[field.Name] = a.brief(field.In(a.in.current()))
		}
	}
	a.in.Given = given
}

// StatesIn translates an instance's candidate states for the machine of the model's check, and leaves out its runs.
func (p *Program) StatesIn(search *machine.Schema, in *Instance) [][]uint64 {
	own := partsOf(p.Schema)
	var states machine.StateSet
	for _, candidate := range in.States {
		state := make([]uint64, search.Words)
		for _, part := range partsOf(search) {
			source := own[machine.FieldIndex(own, part.Name)]
			text := source.In(candidate).AppendJSON(nil, byHandle{})
			value, err := machine.ParseJSON(part.Type, text, nil)
			if err != nil {
				panic("durable: the two machines of a model disagree on " + part.Name + ": " + err.Error())
			}
			part.In(state).Set(value)
		}
		states.Add(state)
	}
	return states.States()
}

package compile

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// UnsoundKey is the code of a `key` that would split state which the check took to be one.
const UnsoundKey diag.Code = "unsound-key"

// objections lists what speaks against a split, with one diagnostic at most for each thing that is shared.
func (p *plan) objections(s split) (problems diag.List) {
	reported := map[string]bool{}
	for _, member := range s.parties() {
		params := s.keyParams(member)
		if params == nil && member.behaviour != nil && !p.isUnobserved(member) {
			problems = append(problems, s.unkeyed(member))
			continue
		}
		for _, u := range member.uses {
			if !reported[u.name] && !s.allows(u, params) {
				reported[u.name] = true
				problems = append(problems, s.crossing(member, u))
			}
		}
	}
	if describesOneRun(p.Model) {
		// Without its key, this model would have an instance for each run.
		for _, problem := range problems {
			problem.Fix.Title = "use each field and bound only at the key, or send all runs to one `--instance`"
		}
	}
	return problems
}

// isWhole reports whether a part of the key is an id with one value that a `key` clause names. The whole model then
// speaks of that one identity, and nothing need be indexed by it.
func (s split) isWhole(part *machine.Type) bool { return s.asker != nil && hasOneValue(part) }

func hasOneValue(t *machine.Type) bool { return t.Kind == machine.ID && t.Count == 1 }

// keyParams returns the parameters that hold a party's key, or nil. Those of a property are the ones by which it
// indexes its first field.
func (s split) keyParams(member *party) []*typecheck.Local {
	if member.behaviour != nil {
		return s.paramsOf(member.behaviour)
	}
	if i := slices.IndexFunc(member.uses, func(u use) bool { return u.kind == usesField }); i >= 0 {
		return s.subscriptsAtKey(member.uses[i])
	}
	return nil
}

// allows reports whether a use stays within the key that some parameters hold, which may be nil.
func (s split) allows(u use, params []*typecheck.Local) bool {
	if !slices.ContainsFunc(s.key, func(part *machine.Type) bool { return !s.isWhole(part) }) {
		return true
	}
	switch u.kind {
	case usesField:
		if u.listed {
			return s.levelsOfKey(u.field.Type) != nil
		}
		subscripts := s.subscriptsAtKey(u)
		for i, part := range s.key {
			atKey := params != nil && subscripts != nil && subscripts[i] == params[i]
			if !atKey && !s.isWhole(part) {
				return false
			}
		}
		return true
	case usesBound:
		// With one identity, a `limit` and a `limit ... each` count the same starts.
		onlyIdentity := len(s.key) == 1 && hasOneValue(s.key[0])
		return u.each && params != nil || u.clause == ast.ClauseLimit && onlyIdentity
	case usesIdentity:
		return !slices.ContainsFunc(s.key, func(part *machine.Type) bool { return machine.Identical(part, u.identity) })
	case usesMark, usesIdle, usesSerial:
		// There is one of each for all keys.
	}
	return false
}

// subscriptsAtKey returns the parameter by which a use indexes its field for each part of the key. The result is nil
// if there is a part, other than a whole one, that no parameter indexes.
func (s split) subscriptsAtKey(u use) []*typecheck.Local {
	levels := s.levelsOfKey(u.field.Type)
	if levels == nil {
		return nil
	}
	params := make([]*typecheck.Local, len(s.key))
	for i, level := range levels {
		if s.isWhole(s.key[i]) {
			continue
		}
		if level >= len(u.subscripts) || u.subscripts[level] == nil {
			return nil
		}
		params[i] = u.subscripts[level]
	}
	return params
}

// levelsOfKey returns, for each part of the key, how many subscripts into a field's type it lies. The result is nil if
// the type lacks a part that is not whole. Only maps and sets count, as the entries of a list or bag share its capacity.
func (s split) levelsOfKey(t *machine.Type) []int {
	var indexes []*machine.Type
	for ; t.Kind == machine.Map; t = t.Elem {
		indexes = append(indexes, t.Key)
	}
	if t.Kind == machine.Set {
		indexes = append(indexes, t.Elem)
	}
	levels := make([]int, len(s.key))
	for i, part := range s.key {
		if s.isWhole(part) {
			continue
		}
		levels[i] = slices.IndexFunc(indexes, func(index *machine.Type) bool {
			return index != nil && machine.Identical(index, part)
		})
		if levels[i] < 0 {
			return nil
		}
		// A second part of the same type needs a level of its own.
		indexes[levels[i]] = nil
	}
	return levels
}

// The fixes never advise a `key`, or an id of one value: either would silence the error and keep the fault.
const removeKeys = "remove `key` from the flows, so that their runs share one instance"

// unkeyed is the objection to a flow or action that does not have the key of its group.
func (s split) unkeyed(member *party) diag.Diagnostic {
	b := member.behaviour
	lacks := "takes no one " + s.key.String() + " to say which it belongs to"
	if len(b.Key) > 0 {
		lacks = "is keyed by " + keyOf(b).String()
	}
	problem := s.objection(b.Ident.Span, "%s shares %s with runs that are split by %s, and %s",
		member.title, s.sharedBy(member), s.key, lacks)
	if len(b.Key) == 0 {
		problem.Fix.Title += fmt.Sprintf("; or, if %s concerns a single %s, give it one parameter for that", b.Name, s.key)
	}
	return problem
}

// sharedBy names the first thing that ties a member to the rest of its group.
func (s split) sharedBy(member *party) string {
	for _, other := range s.parties() {
		for _, u := range member.uses {
			usesIt := func(theirs use) bool { return theirs.name == u.name }
			if other == member || !slices.ContainsFunc(other.uses, usesIt) {
				continue
			}
			if other.behaviour == nil {
				return u.name + ", through " + other.title + ","
			}
			return u.name
		}
	}
	return "nothing"
}

// crossing is the objection to a use that reaches beyond one key.
func (s split) crossing(member *party, u use) diag.Diagnostic {
	switch u.kind {
	case usesField:
		return s.objection(u.at, "each %s would get its own copy of %s, but %s does not use it only at one %[1]s",
			s.key, u.name, member.title)
	case usesIdentity:
		return s.objection(u.at, "%s singles out %s, which every %s would be in its own instance",
			member.title, u.name, s.key)
	case usesBound, usesMark, usesIdle, usesSerial:
	}
	problem := s.objection(u.at, "each %s would get its own copy of %s, which the check took to be one for all",
		s.key, u.name)
	if u.kind == usesBound && !u.each {
		problem.Fix.Title += fmt.Sprintf("; or, if it is meant for each %s, give %s a `%s ... each` and check again",
			s.key, member.behaviour.Name, u.clause)
	}
	return problem
}

func (s split) objection(at diag.Span, format string, args ...any) diag.Diagnostic {
	problem := diag.Errorf(UnsoundKey, at, format, args...)
	problem.Fix = &diag.Fix{Title: removeKeys}
	if s.asker == nil {
		return problem
	}
	for _, clause := range s.asker.Decl.Clauses {
		if clause.Keyword == ast.ClauseKey {
			problem.Notes = append(problem.Notes, diag.Note{Span: clause.Span, Message: "this asks for the split"})
		}
	}
	return problem
}

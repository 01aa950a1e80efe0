package lower

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// describe fills in what the schema says of the declarations.
func (l *lowering) describe() {
	s := l.schema
	for _, name := range l.model.TypeNames {
		s.Types = append(s.Types, machine.Field{Name: name.Name, Type: name.Type})
	}
	for _, mark := range l.model.Marks {
		s.Marks = append(s.Marks, machine.Mark{Name: mark.Name, Fair: mark.Fair})
	}
	index := map[*typecheck.Field]int{}
	for i, field := range l.model.Fields {
		index[field] = i
	}
	indexes := func(fields []*typecheck.Field) (found []int) {
		for _, field := range fields {
			found = append(found, index[field])
		}
		slices.Sort(found)
		return found
	}
	for _, b := range l.model.Behaviours {
		l.at = b.Ident
		switch b.Decl.Kind {
		case ast.Block:
			l.describeBlock(b, indexes(b.Reads), indexes(b.Writes))
		case ast.Flow, ast.Action:
			l.describeTransition(b, indexes(b.Reads), indexes(b.Writes))
		}
	}
	for _, p := range l.properties() {
		l.at = p.Ident
		l.describeProperty(p, indexes(p.Reads))
	}
	l.describeBounds()
}

func recordOfParams(params []*typecheck.Local) *machine.Type {
	fields := make([]machine.Field, len(params))
	for i, param := range params {
		fields[i] = machine.Field{Name: param.Name, Type: param.Type}
	}
	return machine.RecordOf("", fields...)
}

// paramsType is the record of a declaration's parameters, for which it leaves room in the registers.
func (l *lowering) paramsType(params []*typecheck.Local) *machine.Type {
	t := recordOfParams(params)
	l.checkWidth(t)
	l.shared.Words = max(l.shared.Words, machine.RegArgs+machine.WordsFor(t.Width))
	return t
}

func (l *lowering) describeBlock(b *typecheck.Behaviour, reads, writes []int) {
	s := l.schema
	l.blocks[b] = len(s.Blocks)
	for _, law := range b.Laws {
		l.laws[law] = len(s.Laws)
		s.Laws = append(s.Laws, machine.Law{Name: law.Name, Pos: l.pos(law.Ident), Block: len(s.Blocks), Before: law.Decl.Before})
	}
	s.Blocks = append(s.Blocks, machine.Block{
		Name: b.Name, Pos: l.pos(b.Ident), Params: l.paramsType(b.Params), Result: b.Result,
		Extern: b.Decl.Extern, Patient: b.Patient, Guard: guardText(b), Reads: reads, Writes: writes,
	})
}

func (l *lowering) describeTransition(b *typecheck.Behaviour, reads, writes []int) {
	m := &transition{Behaviour: b, index: len(l.transitions), params: l.paramsType(b.Params), isFlow: b.Decl.Kind == ast.Flow}
	m.args, m.counted = l.paramVariables(b.Params), countedType(m.params)
	m.owed = b.Decl.Fair && len(l.inputs) == 0
	m.unused = len(l.inputs) > 0 && !slices.ContainsFunc(l.inputs, func(input *ast.Call) bool { return l.callee(input) == b })
	m.off = m.unused || l.switchedOff(b.When...) || b.Limit != nil && b.Limit.N == 0 || m.isFlow && l.concurrency(b).N == 0
	described := machine.Transition{
		Name: b.Name, Pos: l.pos(b.Ident), Params: m.params, Flow: m.isFlow, Fair: m.owed, Runs: -1, Reads: reads, Writes: writes,
	}
	if m.isFlow {
		for _, policy := range []machine.CrashPolicy{machine.Drop, machine.Restart, machine.Resume} {
			if b.OnCrash == "" || b.OnCrash == policy.String() {
				m.policies = append(m.policies, policy)
			}
		}
		described.Concurrency, described.OnCrash = int(l.concurrency(b).N), m.policies
		for _, param := range b.Key {
			described.Key = append(described.Key, slices.Index(b.Params, param))
		}
	}
	l.transitions = append(l.transitions, m)
	l.schema.Transitions = append(l.schema.Transitions, described)
}

func (l *lowering) describeProperty(p *typecheck.Property, reads []int) {
	span := p.Decl.Cond.Where()
	if p.Decl.Premise != nil {
		span = p.Decl.Premise.Where().Through(span)
	}
	if p.Decl.Within != nil {
		span = span.Through(p.Decl.Within.Where())
	}
	described := machine.Property{
		Kind: p.Decl.Keyword, Name: p.Name, Text: oneLine(span.Source()), Pos: l.pos(p.Ident),
		Params: l.paramsType(p.Params), LeadsTo: p.Decl.Premise != nil, Within: p.Within, Reads: reads,
	}
	if kind := described.Kind; kind == machine.KindReachable || isProgress(kind) {
		if count := described.Params.Count; count > MaxInstances {
			l.refuse("%s has %s combinations of parameters, and the limit for a %s is %d", p.Name, amount(count), kind, MaxInstances)
		}
	}
	switch {
	case described.Kind == machine.KindEventually:
		l.noSymmetry("eventually " + p.Name + " follows single runs")
	case described.Kind == machine.KindGoal && len(p.Params) > 0, described.Kind == machine.KindReachable && l.renames(described.Params):
		l.noSymmetry(described.Kind + " " + p.Name + " is judged for each argument")
	}
	l.addProperty(described)
}

// addProperty also gives a property that some state must meet a point for each instance.
func (l *lowering) addProperty(p machine.Property) int {
	s := l.schema
	if p.Kind == machine.KindReachable || p.Kind == machine.KindExpect {
		p.Point = len(s.CoveragePoints)
		l.spend(p.Params.Count)
		s.CoveragePoints = append(s.CoveragePoints, slices.Repeat([]machine.CoveragePoint{{Under: noPoint}}, p.Params.Count)...)
	}
	s.Properties = append(s.Properties, p)
	return len(s.Properties) - 1
}

func (l *lowering) describeBounds() {
	bounds := machine.Bounds{Concurrency: l.model.Concurrency, Crashes: l.model.Crashes, Serial: l.model.Serial}
	for _, c := range l.model.Consts {
		text := strconv.FormatInt(c.Value, 10)
		switch c.Type.Kind {
		case machine.Bool:
			text = strconv.FormatBool(c.Value != 0)
		case machine.Enum:
			text = c.Type.Members[c.Value]
		}
		bounds.Constants = append(bounds.Constants, machine.Setting{Name: c.Name, Value: text})
	}
	for _, m := range l.transitions {
		clauses := slices.Concat(quotaWords("limit", m.Limit), quotaWords("concurrency", m.Concurrency), quotaWords("budget", m.Budget))
		if len(clauses) > 0 && !l.switchedOff(m.When...) {
			bounds.Limits = append(bounds.Limits, machine.Setting{Name: m.Name, Value: strings.Join(clauses, " ")})
		}
	}
	l.schema.Bounds = bounds
	text := func(s *ast.StringLit) string {
		if s == nil {
			return ""
		}
		return s.Value
	}
	for _, intent := range l.model.Intents {
		for _, entry := range intent.Entries {
			if entry.Keyword == "assume" {
				assumption := machine.Assumption{Text: text(entry.Text), Because: text(entry.Because), Unless: text(entry.Unless)}
				l.schema.Assumptions = append(l.schema.Assumptions, assumption)
			}
		}
	}
}

func quotaWords(keyword string, quota *typecheck.Quota) []string {
	switch {
	case quota == nil:
		return nil
	case quota.Each:
		return []string{keyword, fmt.Sprint(quota.N), "each"}
	case quota.Aborts:
		return []string{keyword, fmt.Sprint(quota.N), "aborts"}
	default:
		return []string{keyword, fmt.Sprint(quota.N)}
	}
}

package ir

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/fgc/fgc/runtime/machine"
)

// Print returns a well-formed program as text for people to read: the layout of a state, then each Func once.
// Nothing parses the text. docs/cli.md explains its notation.
func Print(p *Program) string {
	out := &printer{schema: p.Schema, fields: slices.Concat(p.Schema.Fields, p.Schema.Counters)}
	slices.SortStableFunc(out.fields, func(a, b machine.Field) int { return cmp.Compare(a.Offset, b.Offset) })
	out.layout()

	funcs := p.Funcs()
	for id, f := range p.Routines {
		if f != nil {
			out.funcs.name(f, RoutineNames[id])
		}
	}
	for _, f := range funcs {
		out.function(f, slices.Contains(p.Routines[:], f))
	}
	return out.text.String()
}

type printer struct {
	schema *machine.Schema
	fields []machine.Field // all the parts of a state, by offset
	text   strings.Builder
	depth  int
	funcs  names[*Func]

	// These describe the Func being printed.
	variables names[*Var]
	labels    names[*Label]
	states    map[*Var]bool // the locals that hold a state, whose bits therefore have the names of its fields

	// These describe the statement being printed.
	uses   map[*Expr]int    // how often each subexpression is an operand
	shared map[*Expr]string // the names of the subexpressions that have a line of their own
}

// names gives distinct names to things whose hints may be equal.
type names[T comparable] struct {
	given map[T]string
	count map[string]int
}

func (n *names[T]) name(thing T, hint string) string {
	if n.given == nil {
		n.given = map[T]string{}
		n.count = map[string]int{}
	}
	if name, ok := n.given[thing]; ok {
		return name
	}
	name := identifier(hint)
	n.count[name]++
	if count := n.count[name]; count > 1 {
		name = fmt.Sprintf("%s#%d", name, count)
	}
	n.given[thing] = name
	return name
}

// identifier joins the letters and digits of a hint with underscores.
func identifier(hint string) string {
	words := strings.FieldsFunc(hint, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return cmp.Or(strings.Join(words, "_"), "t")
}

// comment ends a line with some words, which may be any text.
func comment(words ...string) string {
	words = strings.Fields(strings.Join(words, " "))
	if len(words) == 0 {
		return ""
	}
	return "  // " + strings.Join(words, " ")
}

func (p *printer) line(format string, args ...any) {
	p.text.WriteString(strings.Repeat("  ", p.depth))
	fmt.Fprintf(&p.text, format, args...)
	p.text.WriteByte('\n')
}

func (p *printer) layout() {
	p.line("state {")
	for _, field := range p.fields {
		p.line("  %s [%d +: %d]%s", identifier(field.Name), field.Offset, field.Type.Width, comment(typeText(field.Type)))
	}
	p.line("}")
}

// typeText is a type as a model would write it. The runs of a flow are a bag of a union, which has no name.
func typeText(t *machine.Type) string {
	if t.Kind == machine.Bag && t.Elem.Kind == machine.Union {
		return fmt.Sprintf("bag[run, %d]", t.Cap)
	}
	return t.String()
}

func (p *printer) function(f *Func, isRoutine bool) {
	p.variables = names[*Var]{}
	p.labels = names[*Label]{}
	p.states = map[*Var]bool{}
	Walk(f.Body, func(s *Stmt) {
		// A state that was not copied from another is known by its name, which the optimiser keeps.
		if s.Kind == Copy && p.holdsState(s.Src) || s.Var != nil && s.Var.Name == "next" {
			p.states[s.Var] = s.Var.Words == p.schema.Words
		}
	})
	keyword := "func"
	if isRoutine {
		keyword = "routine"
	}
	p.line("\n%s %s {", keyword, p.funcs.name(f, f.Name))
	p.body(f.Body)
	p.line("}")
}

func (p *printer) holdsState(v *Var) bool { return v.Class == State || p.states[v] }

func (p *printer) variable(v *Var) string { return p.variables.name(v, v.Name) }

func (p *printer) body(body []*Stmt) {
	p.depth++
	for _, s := range body {
		p.statement(s)
	}
	p.depth--
}

func (p *printer) statement(s *Stmt) {
	p.findShared(s)
	switch s.Kind {
	case Store:
		p.line("%s = %s", p.place(s.Var, s.X, s.Width), p.expr(s.Y))
	case Clear:
		p.line("clear %s", p.variable(s.Var))
	case Copy:
		p.line("%s = %s", p.variable(s.Var), p.variable(s.Src))
	case If:
		p.compound(s, "if "+p.expr(s.X))
	case Block, Loop:
		p.compound(s, s.Kind.String())
	case For:
		p.compound(s, fmt.Sprintf("for %s in %s ..< %s", p.variable(s.Var), p.operand(s.X), p.operand(s.Y)))
	case Explore, Pause:
		p.compound(s, fmt.Sprintf("%s %d", s.Kind, s.ID))
	case Break:
		p.line("break %s", p.label(s.Label))
	case Call:
		p.line("call %s", p.funcs.name(s.Func, s.Func.Name))
	case Resume:
		limit := ""
		if s.Width > 0 {
			limit = fmt.Sprintf(" below %d", s.Width)
		}
		p.line("%s = resume %d%s", p.variable(s.Var), s.ID, limit)
	case Keep:
		p.line("keep %d at %s, more %s", s.ID, p.expr(s.X), p.expr(s.Y))
	case Emit:
		p.line("emit %s%s", p.variable(s.Var), p.condition(s.X))
	case Tag:
		p.line("tag %s", p.expr(s.X))
	case Cover:
		index := fmt.Sprint(s.ID)
		if s.Y != nil && !s.Y.Is(0) {
			index += " + " + p.operand(s.Y)
		}
		point := p.schema.CoveragePoints[s.ID]
		p.line("cover %s%s%s", index, p.condition(s.X), comment(point.Name))
	case Violate:
		p.line("violate %d%s", s.ID, p.checkSite(s.ID))
	case Event:
		p.event(s)
	case Poll:
		p.line("poll")
	}
}

func (p *printer) label(label *Label) string { return p.labels.name(label, cmp.Or(label.Name, "end")) }

func (p *printer) compound(s *Stmt, head string) {
	if s.Label != nil {
		head = p.label(s.Label) + ": " + head
	}
	p.line("%s {", head)
	p.body(s.Body)
	if len(s.Else) > 0 {
		p.line("} else {")
		p.body(s.Else)
	}
	p.line("}")
}

func (p *printer) condition(cond *Expr) string {
	if cond.Is(1) {
		return ""
	}
	return " if " + p.expr(cond)
}

func (p *printer) checkSite(id int) string {
	site := p.schema.CheckSites[id]
	return comment(site.Kind, site.Name)
}

func (p *printer) event(s *Stmt) {
	text := fmt.Sprintf("event %s %d", strings.TrimPrefix(EventNames[s.Event], "Event"), s.ID)
	if s.Var != nil {
		text += ", " + p.variable(s.Var)
	}
	switch s.Event { //nolint:exhaustive // The others have no comment.
	case machine.EventBegin:
		text += comment(p.schema.Transitions[s.ID].Name)
	case machine.EventMark, machine.EventFail, machine.EventCaught:
		text += comment(p.schema.Marks[s.ID].Name)
	case machine.EventViolation:
		text += p.checkSite(s.ID)
	}
	p.line("%s", text)
}

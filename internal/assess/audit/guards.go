package audit

// Guards that are not written as a condition: the arms of a match, a collection to pick from, and a clamp.

import (
	"fmt"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// widestDomain keeps a mutant's steps cheap, which the cap on its states does not.
const widestDomain = 1024

// openArms lets a match take an arm whatever its subject is. The others stay open, since they may be what leads to
// the states in which that arm does harm.
func (m *mutator) openArms(s *ast.Match) {
	subject := s.Subject.Where()
	head := s.Span
	head.End = subject.End
	for _, arm := range s.Arms {
		if len(arm.Values) == 0 {
			continue
		}
		value := ast.Unparen(arm.Values[0])
		if r, ok := value.(*ast.Range); ok {
			value = r.Lo
		}
		text := value.Where().Source()
		const template = "choose mutant_arm_ in bool; match (if mutant_arm_ { %s } else { %s })"
		m.add(head, fmt.Sprintf(template, text, subject.Source()), "may always take the arm for `"+excerpt(text)+"`")
	}
}

// widen replaces a collection by every value that it could hold.
func (m *mutator) widen(domain ast.Expr) {
	t := m.model.Types[domain]
	if t == nil || m.model.IsType[domain] {
		return
	}
	if (t.Kind == machine.Set || t.Kind == machine.List || t.Kind == machine.Bag) && t.Elem.Count <= widestDomain {
		m.add(domain, t.Elem.String(), "is all of "+t.Elem.String())
	}
}

// unclamp replaces a min or max by each operand that is not a constant.
func (m *mutator) unclamp(call *ast.Call) {
	if !isMinOrMax(m.model, call) {
		return
	}
	for _, arg := range call.Args {
		if _, constant := m.model.Values[arg.Value]; !constant {
			text := arg.Value.Where().Source()
			m.add(call, "("+text+")", "is just `"+excerpt(text)+"`")
		}
	}
}

func isMinOrMax(model *typecheck.Model, call *ast.Call) bool {
	name, _ := call.Fun.(*ast.Ident)
	builtin, ok := model.Uses[name].(*typecheck.Builtin)
	return ok && (builtin.Name == "min" || builtin.Name == "max")
}

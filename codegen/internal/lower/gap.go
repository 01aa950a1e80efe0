package lower

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// describeGaps lists the gaps that are known without a search.
func (l *lowering) describeGaps() {
	gap := func(kind, name string, at ast.Node, format string, args ...any) {
		l.schema.Gaps = append(l.schema.Gaps, machine.Gap{Kind: kind, Name: name, Message: fmt.Sprintf(format, args...), Pos: l.pos(at)})
	}
	if len(l.model.Properties) == 0 {
		gap(gapProperty, l.model.Name, diag.Span{File: l.model.Files[0].Source}, "the model states no property, so only faults and contracts were looked for")
	}
	called := map[*typecheck.Behaviour]bool{}
	for _, m := range l.transitions {
		for _, callee := range m.Calls {
			called[callee] = true
		}
		if !m.off && l.model.Scenario == nil && !l.mayBeSwitched(m.Behaviour) {
			l.pointAtDeadCode(m)
		}
		if !l.model.CrashesStated && m.several {
			gap(gapCrashes, m.Name, m.Ident, "flow %s makes several calls, and a crash between them was not explored; declare `crashes 1`, or `crashes 0` if none can happen", m.Name)
		}
	}
	var dataTest *typecheck.Behaviour
	for _, b := range l.model.Behaviours {
		switch {
		case b.Decl.Kind == ast.Flow || b.Decl.Kind == ast.Action:
		case !called[b]:
			gap("unreached_"+string(b.Decl.Kind), b.Name, b.Ident, "no flow calls %s %s", b.Decl.Kind, b.Name)
		case dataTest == nil && testsData(b):
			dataTest = b
		}
	}
	for _, p := range l.properties() {
		if kind := p.Decl.Keyword; dataTest != nil && (kind == machine.KindGoal || kind == machine.KindReachable) {
			gap(gapData, p.Name, p.Ident, "%s %s assumes that real data can make %s give each of its outcomes", kind, p.Name, dataTest.Name)
		}
	}
}

// pointAtDeadCode gives a point, which nothing covers, to each block and mark for which no code was written since
// none can lead there: it follows `if n <= 3 { return }` with n in 0..3, say.
func (l *lowering) pointAtDeadCode(m *transition) {
	with(&l.closed, false, func() {
		for _, callee := range m.Calls {
			if callee.Decl.Kind == ast.Block {
				l.behaviourPoint(callee)
			}
		}
		for _, mark := range m.Makes {
			l.markPoint(mark, mark.Ident)
		}
	})
}

// testsData reports whether a block turns a payload into something that a flow can branch on.
func testsData(b *typecheck.Behaviour) bool {
	isData := func(t *machine.Type) bool { return t.Kind == machine.Data }
	sees := slices.ContainsFunc(b.Params, func(p *typecheck.Local) bool { return p.Type.Mentions(isData) }) ||
		slices.ContainsFunc(b.Reads, func(f *typecheck.Field) bool { return f.Type.Mentions(isData) })
	return b.Decl.Extern && sees && (len(b.Fails) > 0 || b.Result != nil && !isData(b.Result))
}

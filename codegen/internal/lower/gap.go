package lower

import (
	"fmt"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/lower/source"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// The kinds of gap. An unreached block, flow or action has "unreached_" and its keyword.
const (
	gapBranch    = "unreached_branch"
	gapMark      = "unreached_mark"
	gapPremise   = "vacuous_premise"
	gapCondition = "one_way_condition"
	gapAnswer    = "one_way_answer"
	gapGuard     = "one_way_guard"
	gapFinish    = "never_finishes"
	gapProperty  = "no_property"
	gapCrashes   = "crashes_not_explored"
	gapData      = "rests_on_data"
)

// addGap lists a gap that is known without a search.
func (l *lowering) addGap(kind, name string, at ast.Node, format string, args ...any) {
	gap := machine.Gap{Kind: kind, Name: name, Message: fmt.Sprintf(format, args...), Pos: l.pos(at)}
	l.schema.Gaps = append(l.schema.Gaps, gap)
}

// describeGaps lists the gaps that are known without a search. All code must have been lowered.
func (c *context) describeGaps() {
	if len(c.model.Properties) == 0 {
		c.addGap(gapProperty, c.model.Name, c.startOfModel(),
			"the model states no property, so only faults and contracts were looked for")
	}
	called := map[*typecheck.Behaviour]bool{}
	for _, tr := range c.transitions {
		for _, b := range tr.Calls {
			called[b] = true
		}
		if !tr.off && c.model.Scenario == nil && !c.facts.MayBeSwitched(tr.Behaviour) {
			c.pointAtDeadCode(tr)
		}
		if !c.model.CrashesStated && tr.severalCalls {
			c.addGap(gapCrashes, tr.Name, tr.Ident,
				"flow %s makes several calls, and a crash between them was not explored; "+
					"declare `crashes 1`, or `crashes 0` if none can happen", tr.Name)
		}
	}
	var dataTest *typecheck.Behaviour
	for _, b := range c.model.Behaviours {
		switch {
		case b.Decl.Kind == ast.Flow || b.Decl.Kind == ast.Action:
			// Nothing calls these.
		case !called[b]:
			c.addGap("unreached_"+string(b.Decl.Kind), b.Name, b.Ident, "no flow calls %s %s", b.Decl.Kind, b.Name)
		case dataTest == nil && source.TestsData(b):
			dataTest = b
		}
	}
	if dataTest == nil {
		return
	}
	for _, p := range c.properties() {
		if kind := p.Decl.Keyword; kind == machine.KindGoal || kind == machine.KindReachable {
			c.addGap(gapData, p.Name, p.Ident,
				"%s %s assumes that real data can make %s give each of its outcomes", kind, p.Name, dataTest.Name)
		}
	}
}

// pointAtDeadCode gives a coverage point to each block and mark that a transition mentions. Most have one already.
// The others were never lowered because no path leads to them, as after `if n <= 3 { return }` with n in 0..3.
// Nothing covers their points, so they are reported as gaps.
func (c *context) pointAtDeadCode(tr *transition) {
	for _, b := range tr.Calls {
		if b.Decl.Kind == ast.Block {
			c.behaviourPoint(b)
		}
	}
	for _, mark := range tr.Makes {
		c.markPoint(mark, mark.Ident)
	}
}

package lower

import (
	"fmt"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// findings collects the sites that raise findings and the points whose absence is a gap.
type findings struct {
	trap      trap
	sites     map[machine.CheckSite]int
	points    map[any]int
	enclosing int    // the point that the code being lowered lies under
	owner     string // the declaration that it is written in
	judging   bool   // it is a property's, where that is judged
	// raises and covers count what has been emitted, which tells a caller whether some code has effects.
	raises, covers int
	statements     []ir.Statement
}

// trap says what a raise is blamed on, and where the code goes after it.
type trap struct {
	site machine.CheckSite // its Name, Property, Step and Cuts
	exit *ir.Label
	// silent leaves without raising, where the same fault is raised elsewhere.
	silent bool
	// repeated says that this is the second call that tests `idempotent`, which every problem then breaks.
	repeated bool
}

// trapped runs body, and then after if body raised.
func (l *lowering) trapped(t trap, body, after func()) {
	if t.exit == nil {
		t.exit = &ir.Label{Name: "raised"}
	}
	l.block("sound", func(end *ir.Label) {
		l.blockAt(t.exit, func() {
			with(&l.trap, t, body)
			l.leave(end)
		})
		if after != nil && !l.closed {
			after()
		}
	})
}

func (l *lowering) faultIf(cond *ir.Expr, problem string, detail *ir.Expr) {
	l.ifThen(cond, func() {
		where := strings.ReplaceAll(excerpt(l.at), machine.Detail, "{ value }")
		l.raise(machine.KindFault, fmt.Sprintf("%s in `%s`", problem, where), detail)
	})
}

// raise reports a finding and leaves through the trap.
func (l *lowering) raise(kind, message string, detail *ir.Expr) {
	if l.closed {
		return
	}
	l.raises++
	if !l.trap.silent {
		site := l.trap.site
		site.Kind, site.Message, site.HasDetail, site.Pos = kind, message, detail != nil, l.pos(l.at)
		if l.trap.repeated && kind != machine.KindIdempotent {
			site.Kind = machine.KindIdempotent
			site.Message = "in a second call, " + message
		}
		if detail != nil {
			l.noteValue(machine.EventDetail, 0, value{t: bitsType(64), code: detail})
		}
		l.report(site)
	}
	l.leave(l.trap.exit)
}

// report raises a site and goes on.
func (l *lowering) report(site machine.CheckSite) {
	l.emit(&ir.Stmt{Kind: ir.Violate, ID: l.site(site)})
}

func (l *lowering) site(site machine.CheckSite) int {
	id, known := l.sites[site]
	if !known {
		id = len(l.schema.CheckSites)
		l.sites[site], l.schema.CheckSites = id, append(l.schema.CheckSites, site)
	}
	return id
}

const noPoint = -1

// The kinds of gap.
const (
	gapBranch   = "unreached_branch"
	gapMark     = "unreached_mark"
	gapPremise  = "vacuous_premise"
	gapFinish   = "never_finishes"
	gapProperty = "no_property"
	gapCrashes  = "crashes_not_explored"
	gapData     = "rests_on_data"
)

// pointFor is the point that stands for key, however often its code is written out.
func (l *lowering) pointFor(key any, under int, gap func() machine.Gap) int {
	id, known := l.points[key]
	if l.closed {
		return noPoint
	}
	if !known {
		id = len(l.schema.CoveragePoints)
		l.points[key], l.schema.CoveragePoints = id, append(l.schema.CoveragePoints, machine.CoveragePoint{Gap: gap(), Under: under})
	}
	return id
}

func (l *lowering) branchPoint(branch ast.Node, format string, subject ast.Node) int {
	return l.pointFor(branch, l.enclosing, func() machine.Gap {
		message := fmt.Sprintf("a branch of %s is never taken: "+format, l.owner, excerpt(subject))
		return machine.Gap{Kind: gapBranch, Name: l.owner, Message: message, Pos: l.pos(branch)}
	})
}

func (l *lowering) markPoint(mark *typecheck.Mark, at ast.Node) int {
	return l.pointFor(mark, noPoint, func() machine.Gap {
		return machine.Gap{Kind: gapMark, Name: mark.Name, Message: "mark " + mark.Name + " is never made", Pos: l.pos(at)}
	})
}

func (l *lowering) behaviourPoint(b *typecheck.Behaviour) int {
	if l.switchedOff(b.When...) {
		return noPoint
	}
	return l.pointFor(b, noPoint, func() machine.Gap {
		message := fmt.Sprintf("%s %s is never reached", b.Decl.Kind, b.Name)
		if len(b.When) > 0 {
			message += fmt.Sprintf(" with its guard `%s` true", guardText(b))
		}
		return machine.Gap{Kind: "unreached_" + string(b.Decl.Kind), Name: b.Name, Message: message, Pos: l.pos(b.Ident)}
	})
}

// premise evaluates the left side of an `implies` or `leadsto`. In a property, it is a gap if that is never true.
func (l *lowering) premise(e ast.Expr, operator string) *ir.Expr {
	holds := l.truth(e)
	if !l.judging {
		return holds
	}
	if _, decided := l.switchedTo(e); !decided {
		type use struct {
			property string
			premise  ast.Expr
		}
		holds = l.bind(holds)
		l.cover(l.pointFor(use{l.owner, e}, noPoint, func() machine.Gap {
			message := fmt.Sprintf("in %s, `%s` is never true, so what follows `%s` is never tested", l.owner, excerpt(e), operator)
			return machine.Gap{Kind: gapPremise, Name: l.owner, Message: message, Pos: l.pos(e)}
		}), holds)
	}
	return holds
}

func (l *lowering) cover(point int, cond *ir.Expr) {
	if point != noPoint {
		l.covers++
		l.emit(&ir.Stmt{Kind: ir.Cover, ID: point, X: cond, Y: zero})
	}
}

// under covers a point, and runs the code that lies under it.
func (l *lowering) under(point int, body func()) {
	l.cover(point, one)
	if point == noPoint {
		point = l.enclosing
	}
	with(&l.enclosing, point, body)
}

func (l *lowering) pos(n ast.Node) machine.Pos { return l.model.PosOf(n) }

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// excerpt is the start of a node's text, on one line.
func excerpt(n ast.Node) string {
	const most = 80
	source := n.Where().Source()
	text := []rune(oneLine(strings.ToValidUTF8(source[:min(len(source), 16*most)], "")))
	if len(text) > most {
		return string(text[:most]) + "..."
	}
	return string(text)
}

func guardText(b *typecheck.Behaviour) string {
	texts := make([]string, len(b.When))
	for i, cond := range b.When {
		texts[i] = oneLine(cond.Where().Source())
	}
	return strings.Join(texts, " && ")
}

package page

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/internal/render/outline"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
)

// A flow's code is nested, so its diagram is nested boxes that the browser lays out, and needs no graph layout.

type diagram struct {
	Title  string
	Shapes []shape
}

// shape is a call, an exit, or a branch or loop with its arms.
type shape struct {
	Kind, Text, Anchor string
	Steps              string // the numbers of the steps that make this call
	OnPath             bool
	Arms               []arm
}

type arm struct {
	Label  string
	Shapes []shape
	OnPath bool
}

type drafter struct {
	model *typecheck.Model
	src   *source
	steps map[report.Place][]int
	drawn map[*typecheck.Behaviour]diagram
}

// diagrams draws the flows and procs that the rows pass through, or with no rows at all every one.
func diagrams(model *typecheck.Model, src *source, rows []row) (found []diagram) {
	d := drafter{model, src, map[report.Place][]int{}, map[*typecheck.Behaviour]diagram{}}
	for _, r := range rows {
		if r.Skipped == 0 && r.Kind == report.StepCall {
			d.steps[r.Place] = append(d.steps[r.Place], r.Number)
		}
	}
	for _, b := range model.Behaviours {
		if kind := b.Decl.Kind; kind == ast.Flow || kind == ast.Proc {
			if drawn := d.behaviour(b); len(drawn.Shapes) > 0 && (len(rows) == 0 || onPath(drawn.Shapes)) {
				found = append(found, drawn)
			}
		}
	}
	return found
}

func onPath(shapes []shape) bool {
	return slices.ContainsFunc(shapes, func(s shape) bool { return s.OnPath })
}

func (d drafter) behaviour(b *typecheck.Behaviour) diagram {
	if _, known := d.drawn[b]; !known {
		d.drawn[b] = diagram{Title: outline.Title(b), Shapes: d.body(b.Decl.Body)}
	}
	return d.drawn[b]
}

func (d drafter) body(b *ast.Body) (shapes []shape) {
	for _, s := range b.Stmts {
		if d.src.written[s.Where()] {
			shapes = append(shapes, d.stmt(s)...)
		}
	}
	return shapes
}

func (d drafter) shape(kind, text string, at ast.Node) shape {
	return shape{Kind: kind, Text: text, Anchor: d.src.anchor(report.Place(d.model.PosOf(at)))}
}

// brief is the start of some source, on one line.
func brief(text string) string {
	const most = 48
	oneLine := strings.Join(strings.Fields(text), " ")
	return machine.Shorten(oneLine, most)
}

func excerpt(n ast.Node) string { return brief(n.Where().Source()) }

func (d drafter) stmt(s ast.Stmt) []shape {
	switch s := s.(type) {
	case *ast.Body:
		return d.body(s)
	case *ast.If:
		return d.ifStmt(s)
	case *ast.Match:
		head := d.shape("branch", "match "+excerpt(s.Subject), s)
		return d.fork(d.calls(s.Subject), head, d.arms(outline.MatchArms(s))...)
	case *ast.Either:
		head := d.shape("branch", "either", s)
		return d.fork(nil, head, d.arms(outline.EitherArms(s, "", "maybe"))...)
	case *ast.Try:
		return d.try(s)
	case *ast.For:
		head := d.shape("loop", "for "+s.Var.Name+" in "+excerpt(s.Domain), s)
		return d.fork(d.calls(s.Domain), head, arm{Shapes: d.body(s.Body)})
	case *ast.While:
		head := d.shape("loop", "while "+excerpt(s.Cond), s)
		repeated := append(d.calls(s.Cond), d.body(s.Body)...)
		return d.fork(nil, head, arm{Shapes: repeated})
	case *ast.Return, *ast.Fail, *ast.Break, *ast.Continue:
		return append(d.calls(s), d.shape("exit", excerpt(s), s))
	case *ast.Defer:
		calls := d.calls(s)
		deferred := &calls[len(calls)-1] // The others are in its arguments, and are made at once.
		deferred.Text = "defer " + deferred.Text
		return calls
	case *ast.Assert, *ast.Assign, *ast.Choose, *ast.ExprStmt, *ast.Let, *ast.Mark:
		return d.calls(s)
	case *ast.BadStmt, *ast.Expect, *ast.Given:
		// A checked flow has none of these.
	}
	panic(fmt.Sprintf("cannot draw a %T", s))
}

func (d drafter) ifStmt(s *ast.If) []shape {
	yes := arm{Label: "yes", Shapes: d.body(s.Then)}
	no := arm{Label: "no"}
	if s.Else != nil {
		no.Shapes = d.stmt(s.Else)
	}
	if _, constant := d.model.Values[s.Cond]; constant {
		return append(yes.Shapes, no.Shapes...)
	}
	head := d.shape("branch", excerpt(s.Cond), s)
	return d.fork(d.calls(s.Cond), head, yes, no)
}

func (d drafter) try(s *ast.Try) []shape {
	arms := []arm{{Label: "try", Shapes: d.body(s.Body)}}
	for _, catch := range s.Catches {
		label := "catch"
		if len(catch.Names) > 0 {
			label += " " + brief(outline.SourceOf(catch.Names))
		}
		arms = append(arms, arm{Label: label, Shapes: d.body(catch.Body)})
	}
	return d.fork(nil, d.shape("try", "", s), arms...)
}

func (d drafter) arms(outlined []outline.Arm) (arms []arm) {
	for _, a := range outlined {
		arms = append(arms, arm{Label: brief(a.Label), Shapes: d.body(a.Body)})
	}
	return arms
}

// fork adds a branch or loop after the calls in its head, unless there is nothing to see in its arms.
func (d drafter) fork(before []shape, head shape, arms ...arm) []shape {
	empty := true
	for i, a := range arms {
		arms[i].OnPath = onPath(a.Shapes)
		head.OnPath = head.OnPath || arms[i].OnPath
		empty = empty && len(a.Shapes) == 0
	}
	head.Arms = arms
	if empty {
		return before
	}
	return append(before, head)
}

// calls are those of blocks and procs in n, in the order in which they are made.
func (d drafter) calls(n ast.Node) (shapes []shape) {
	ast.Inspect(n, func(inner ast.Node) bool {
		call, isCall := inner.(*ast.Call)
		if !isCall {
			return true
		}
		for _, arg := range call.Args {
			shapes = append(shapes, d.calls(arg.Value)...)
		}
		if callee := outline.Callee(d.model, call); callee != nil {
			s := d.shape("call", callee.Name, call)
			if callee.Decl.Kind == ast.Proc {
				s.Kind = "proc"
				s.OnPath = onPath(d.behaviour(callee).Shapes)
			} else if steps := d.steps[report.Place(d.model.PosOf(call))]; len(steps) > 0 {
				s.Steps = numbers(steps)
				s.OnPath = true
			}
			shapes = append(shapes, s)
		}
		return false
	})
	return shapes
}

// numbers lists the first few step numbers.
func numbers(steps []int) string {
	const most = 5
	var parts []string
	for _, step := range steps[:min(len(steps), most)] {
		parts = append(parts, strconv.Itoa(step))
	}
	if len(steps) > most {
		parts = append(parts, "…")
	}
	return strings.Join(parts, ", ")
}

package page

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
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
		d.drawn[b] = diagram{Title: string(b.Decl.Kind) + " " + b.Name, Shapes: d.body(b.Decl.Body)}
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

// brief is the start of a node's source, on one line.
func brief(n ast.Node) string {
	const most = 48
	words := strings.Fields(n.Where().Source())
	return machine.Shorten(strings.Join(words, " "), most)
}

func (d drafter) stmt(s ast.Stmt) []shape {
	switch s := s.(type) {
	case *ast.Body:
		return d.body(s)
	case *ast.If:
		var otherwise []shape
		if s.Else != nil {
			otherwise = d.stmt(s.Else)
		}
		then := d.body(s.Then)
		if _, constant := d.model.Values[s.Cond]; constant {
			return append(then, otherwise...)
		}
		return d.fork(d.calls(s.Cond), d.shape("branch", brief(s.Cond), s), arm{Label: "yes", Shapes: then}, arm{Label: "no", Shapes: otherwise})
	case *ast.Match:
		var arms []arm
		for _, a := range s.Arms {
			label := "else"
			if len(a.Values) > 0 {
				label = brief(a.Values[0].Where().Through(a.Values[len(a.Values)-1].Where()))
			}
			arms = append(arms, arm{Label: label, Shapes: d.body(a.Body)})
		}
		return d.fork(d.calls(s.Subject), d.shape("branch", "match "+brief(s.Subject), s), arms...)
	case *ast.Either:
		var arms []arm
		for _, b := range s.Branches {
			label := "maybe"
			if b.When != nil {
				label = brief(b.When)
			}
			arms = append(arms, arm{Label: label, Shapes: d.body(b.Body)})
		}
		return d.fork(nil, d.shape("branch", "either", s), arms...)
	case *ast.Try:
		arms := []arm{{Label: "try", Shapes: d.body(s.Body)}}
		for _, c := range s.Catches {
			label := "catch"
			if len(c.Names) > 0 {
				label += " " + brief(c.Names[0].Through(c.Names[len(c.Names)-1].Span))
			}
			arms = append(arms, arm{Label: label, Shapes: d.body(c.Body)})
		}
		return d.fork(nil, d.shape("try", "", s), arms...)
	case *ast.For:
		return d.fork(d.calls(s.Domain), d.shape("loop", "for "+s.Var.Name+" in "+brief(s.Domain), s), arm{Shapes: d.body(s.Body)})
	case *ast.While:
		return d.fork(nil, d.shape("loop", "while "+brief(s.Cond), s), arm{Shapes: append(d.calls(s.Cond), d.body(s.Body)...)})
	case *ast.Return, *ast.Fail, *ast.Break, *ast.Continue:
		return append(d.calls(s), d.shape("exit", brief(s), s))
	case *ast.Defer:
		calls := d.calls(s)
		calls[len(calls)-1].Text = "defer " + calls[len(calls)-1].Text
		return calls
	default:
		return d.calls(s)
	}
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
		name, _ := ast.Unparen(call.Fun).(*ast.Ident)
		if callee, ok := d.model.Uses[name].(*typecheck.Behaviour); ok {
			s := d.shape("call", callee.Name, call)
			if callee.Decl.Kind == ast.Proc {
				s.Kind, s.OnPath = "proc", onPath(d.behaviour(callee).Shapes)
			} else if steps := d.steps[report.Place(d.model.PosOf(call))]; len(steps) > 0 {
				s.Steps, s.OnPath = numbers(steps), true
			}
			shapes = append(shapes, s)
		}
		return false
	})
	return shapes
}

func numbers(steps []int) string {
	const most = 5
	text := strings.ReplaceAll(strings.Trim(fmt.Sprint(steps[:min(len(steps), most)]), "[]"), " ", ", ")
	if len(steps) > most {
		text += ", …"
	}
	return text
}

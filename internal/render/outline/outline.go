// Package outline reads from a flow's code what every diagram of it shows: its calls and its branches. Package draw
// joins these into a graph, and package page nests them as boxes.
package outline

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/typecheck"
)

// Title names the diagram of a flow or proc.
func Title(b *typecheck.Behaviour) string { return string(b.Decl.Kind) + " " + b.Name }

// Callee is the block or proc that a node calls, or nil.
func Callee(model *typecheck.Model, n ast.Node) *typecheck.Behaviour {
	call, isCall := n.(*ast.Call)
	if !isCall {
		return nil
	}
	name, _ := ast.Unparen(call.Fun).(*ast.Ident)
	callee, _ := model.Uses[name].(*typecheck.Behaviour)
	return callee
}

// Arm is one way through a statement that branches.
type Arm struct {
	Label string
	Body  *ast.Body
}

// MatchArms labels each arm of a match with its values as written, or with "else".
func MatchArms(s *ast.Match) (arms []Arm) {
	for _, arm := range s.Arms {
		label := "else"
		if len(arm.Values) > 0 {
			label = SourceOf(arm.Values)
		}
		arms = append(arms, Arm{label, arm.Body})
	}
	return arms
}

// EitherArms labels each branch of an either with a prefix and its guard as written, or else as unguarded.
func EitherArms(s *ast.Either, prefix, unguarded string) (arms []Arm) {
	for _, branch := range s.Branches {
		label := unguarded
		if branch.When != nil {
			label = prefix + branch.When.Where().Source()
		}
		arms = append(arms, Arm{label, branch.Body})
	}
	return arms
}

// SourceOf is the text from the first of some nodes to the last. There must be at least one.
func SourceOf[N ast.Node](nodes []N) string {
	first := nodes[0].Where()
	last := nodes[len(nodes)-1].Where()
	return first.Through(last).Source()
}

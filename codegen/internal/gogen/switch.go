package gogen

import (
	"github.com/dave/jennifer/jen"

	"github.com/fgc/fgc/codegen/internal/ir"
)

// taggedSwitch translates an else-if chain that compares one value with distinct constants as a switch, which is how
// linters want it. It returns nil for any other If.
func (f *function) taggedSwitch(s *ir.Stmt) *jen.Statement {
	chain := []*ir.Stmt{s}
	for len(s.Else) == 1 && s.Else[0].Kind == ir.If {
		s = s.Else[0]
		chain = append(chain, s)
	}
	if len(chain) == 1 {
		return nil
	}
	var tag *ir.Expr
	seen := map[int64]bool{}
	for _, link := range chain {
		for _, test := range connected(nil, ir.Or, link.X) {
			if !test.HasConstant(ir.Eq) || seen[test.Y.Lo] || tag != nil && key(tag) != key(test.X) {
				return nil
			}
			tag = test.X
			seen[test.Y.Lo] = true
		}
	}
	head := jen.Switch(f.typed(tag))
	var cases []jen.Code
	for _, link := range chain {
		var constants []jen.Code
		for _, test := range connected(nil, ir.Or, link.X) {
			constants = append(constants, f.value(test.Y).code)
		}
		cases = append(cases, jen.Case(constants...).Block(f.body(link.Body)...))
	}
	if len(s.Else) > 0 {
		cases = append(cases, jen.Default().Block(f.body(s.Else)...))
	}
	return head.Block(cases...)
}

package gogen

import (
	"github.com/dave/jennifer/jen"

	"github.com/fgc/fgc/codegen/internal/ir"
)

// taggedSwitch is an else-if chain that compares one value with distinct constants, as linters want it, or else nil.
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
			if test.Op != ir.Eq || test.Y.Op != ir.Const || seen[test.Y.Lo] || tag != nil && spell(tag) != spell(test.X) {
				return nil
			}
			tag, seen[test.Y.Lo] = test.X, true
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

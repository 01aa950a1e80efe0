package typecheck

import (
	"github.com/fgc/fgc/ast"
)

// attachLaws checks a block's laws. They are judged in its step, so what they read counts as read by it.
func (u *unit) attachLaws(block *Behaviour) {
	block.Laws = u.laws[block.Name]
	for _, law := range block.Laws {
		law.Block = block
		u.Uses[law.Decl.Block] = block
		u.newUnit(law).lawCondition(law)
		u.inherit(law, &law.Effects, law.Decl)
	}
}

// lawDecl checks a law by completing its block, since the law's condition needs the block's parameters.
func (u *unit) lawDecl(law *Law) {
	if block := u.resolve(law.Decl.Block, "block", isBehaviour(ast.Block), u.globals); block != nil {
		u.complete(block)
		return
	}
	// The editor still wants the condition's names. Errors would be about the parameters that are missing.
	before := len(u.problems)
	u.place = inOutcome
	u.condition(law.Decl.Cond)
	u.problems = u.problems[:before]
}

// lawCondition checks the condition of a law whose block is known, with that block's parameters in scope.
func (u *unit) lawCondition(law *Law) {
	for _, param := range law.Block.Params {
		u.bringIntoScope(param)
	}
	u.place = inOutcome
	if law.Decl.Before {
		u.place = inPrecondition
	}
	u.condition(law.Decl.Cond)
	law.Effects = u.effects()
}

package typecheck

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
)

// params declares parameters. Where ranged is set, one may be `x in collection`.
func (u *unit) params(params []*ast.Param, ranged bool) []*Local {
	locals := make([]*Local, len(params))
	for i, param := range params {
		if param.Domain == nil {
			locals[i] = u.declareLocal(param.Name, u.typeExpr(param.Type))
			continue
		}
		u.place = inGuard
		elem, _ := u.domain(param.Domain)
		locals[i] = u.declareLocal(param.Name, elem)
		locals[i].Domain = param.Domain
		if !ranged {
			d := u.errorf(Misplaced, param, "only the parameter of a flow, action, invariant or settled ranges over a collection")
			d.Fix = advise("give it a type")
			if u.IsType[param.Domain] {
				d.Fix = diag.Replace(param.Span, locals[i].Name+": "+param.Domain.Where().Source())
			}
		}
	}
	return locals
}

func (u *unit) funcDecl(self *Func) {
	self.Params = u.params(self.Decl.Params, false)
	self.Result = u.typeExpr(self.Decl.Result)
	u.place = inFunc
	u.assign(self.Decl.Value, self.Result)
	self.Effects = u.effects()
}

func (u *unit) behaviourDecl(self *Behaviour) {
	decl := self.Decl
	if decl.Fair && !u.within(ast.Flow, ast.Action) {
		u.errorf(BadClause, keywordOf(decl, "fair"), "only a flow or an action can be fair: a run makes its calls in the end anyway")
	}
	if decl.Extern && !u.within(ast.Block) {
		u.errorf(BadClause, keywordOf(decl, "extern"), "only a block can be extern")
	}
	self.Params = u.params(decl.Params, u.within(ast.Flow, ast.Action))
	if decl.Result != nil {
		self.Result = u.typeExpr(decl.Result)
		if !u.within(ast.Block, ast.Proc) {
			u.errorf(BadReturn, decl.Result, "%s cannot have a result: nothing calls it", describe(self))
			self.Result = invalid
		}
	}
	header := header{unit: u, self: self, first: map[ast.ClauseKeyword]*ast.Clause{}, listed: effectSet{}}
	for _, clause := range decl.Clauses {
		header.clause(clause)
	}
	u.place = inAtomicBody
	if u.within(ast.Flow, ast.Proc) {
		u.place = inFlowBody
	}
	u.body(decl.Body)
	u.checkFrame(header.first["reads"], header.first["writes"], header.listed)
	u.checkPaths(self)
	u.facts[self].opensWithWait = u.within(ast.Block) && len(self.When) > 0 ||
		len(u.calls) > 0 && u.facts[u.calls[0].callee].opensWithWait
	if u.within(ast.Block) && u.globals[self.Name] == Object(self) {
		u.attachLaws(self)
	}
	self.Effects = u.effects()
}

// attachLaws checks a block's laws. They are judged in its step, so what they read counts as read by it.
func (u *unit) attachLaws(block *Behaviour) {
	block.Laws = u.laws[block.Name]
	for _, law := range block.Laws {
		law.Block, u.Uses[law.Decl.Block] = block, block
		(&unit{checker: u.checker, self: law}).lawCondition(law)
		u.inherit(law, &law.Effects, law.Decl)
	}
}

// lawDecl sees to it that the law's block is checked, which checks the law.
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

func (u *unit) propertyDecl(self *Property) {
	decl := self.Decl
	// The other kinds follow an instance from state to state, where a collection's members change.
	self.Params = u.params(decl.Params, decl.Keyword == "invariant" || decl.Keyword == "settled")
	u.place = inProperty
	if decl.Premise != nil && decl.Keyword != "goal" && decl.Keyword != "eventually" {
		u.errorf(Misplaced, decl.Premise, "`leadsto` is for goal and eventually, not %s", decl.Keyword).Fix =
			advise("for a condition within one state, write `implies`")
	}
	u.condition(decl.Premise)
	u.condition(decl.Cond)
	if decl.Within != nil {
		self.Within = u.bound(decl.Within, "the number of steps")
		if decl.Keyword != "goal" {
			u.errorf(Misplaced, decl.Within, "`within` is for goal, not %s", decl.Keyword)
		}
	}
	self.Effects = u.effects()
}

package typecheck

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
)

// params checks parameters and brings them into scope. If ranged is set, they may have the form `x in collection`.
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
			d := u.errorf(Misplaced, param,
				"only the parameter of a flow, action, invariant or settled ranges over a collection")
			d.Fix = advise("give it a type")
			if u.IsType[param.Domain] {
				d.Fix = diag.Replace(param.Span, locals[i].Name+": "+param.Domain.Where().Source())
			}
		}
	}
	return locals
}

// funcDecl checks a func.
func (u *unit) funcDecl(self *Func) {
	self.Params = u.params(self.Decl.Params, false)
	self.Result = u.typeExpr(self.Decl.Result)
	u.place = inFunc
	u.assign(self.Decl.Value, self.Result)
	self.Effects = u.effects()
}

// behaviourDecl checks a block, flow, proc or action, and the laws of a block.
func (u *unit) behaviourDecl(self *Behaviour) {
	decl := self.Decl
	u.signature(self)

	header := header{unit: u, self: self, first: map[ast.ClauseKeyword]*ast.Clause{}, listed: effectSet{}}
	for _, clause := range decl.Clauses {
		header.clause(clause)
	}

	u.place = bodyPlace(decl.Kind)
	u.body(decl.Body)
	u.checkFrame(header.first[ast.ClauseReads], header.first[ast.ClauseWrites], header.listed)
	u.checkPaths(self)

	hasGuard := u.within(ast.Block) && len(self.When) > 0
	firstCallWaits := len(u.calls) > 0 && u.facts[u.calls[0].callee].opensWithWait
	u.facts[self].opensWithWait = hasGuard || firstCallWaits

	// A second block of the same name has been reported, and the laws belong to the first.
	if u.within(ast.Block) && u.globals[self.Name] == Object(self) {
		u.attachLaws(self)
	}
	self.Effects = u.effects()
}

// signature checks a behaviour's modifiers, parameters and result.
func (u *unit) signature(self *Behaviour) {
	decl := self.Decl
	if decl.Fair && !u.within(ast.Flow, ast.Action) {
		u.errorf(BadClause, keywordOf(decl, "fair"),
			"only a flow or an action can be fair: a run makes its calls in the end anyway")
	}
	if decl.Extern && !u.within(ast.Block) {
		u.errorf(BadClause, keywordOf(decl, "extern"), "only a block can be extern")
	}
	self.Params = u.params(decl.Params, u.within(ast.Flow, ast.Action))
	if decl.Result == nil {
		return
	}
	self.Result = u.typeExpr(decl.Result)
	if !u.within(ast.Block, ast.Proc) {
		u.errorf(BadReturn, decl.Result, "%s cannot have a result: nothing calls it", describe(self))
		self.Result = invalid
	}
}

// bodyPlace says whether the body of a kind of behaviour is one step or many.
func bodyPlace(kind ast.BehaviourKind) place {
	switch kind {
	case ast.Block, ast.Action:
		return inAtomicBody
	case ast.Flow, ast.Proc:
		return inFlowBody
	}
	panic("typecheck: unknown kind of behaviour " + kind)
}

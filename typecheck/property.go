package typecheck

// propertyDecl checks an invariant or any other kind of property.
func (u *unit) propertyDecl(self *Property) {
	decl := self.Decl
	rules := propertyRulesOf(decl.Keyword)
	self.Params = u.params(decl.Params, rules.ranged)
	u.place = inProperty
	if decl.Premise != nil && !rules.leadsTo {
		d := u.errorf(Misplaced, decl.Premise, "`leadsto` is for goal and eventually, not %s", decl.Keyword)
		d.Fix = advise("for a condition within one state, write `implies`")
	}
	u.condition(decl.Premise)
	u.condition(decl.Cond)
	if decl.Within != nil {
		self.Within = u.bound(decl.Within, "the number of steps")
		if !rules.within {
			u.errorf(Misplaced, decl.Within, "`within` is for goal, not %s", decl.Keyword)
		}
	}
	self.Effects = u.effects()
}

// propertyRules says which optional parts a kind of property may have.
type propertyRules struct {
	// ranged allows a parameter `x in collection`. A property that follows an instance from state to state cannot have
	// one, because the members of the collection change on the way.
	ranged  bool
	leadsTo bool
	within  bool
}

func propertyRulesOf(keyword string) propertyRules {
	switch keyword {
	case "invariant", "settled":
		return propertyRules{ranged: true}
	case "stable", "reachable":
		return propertyRules{}
	case "eventually":
		return propertyRules{leadsTo: true}
	case "goal":
		return propertyRules{leadsTo: true, within: true}
	}
	panic("typecheck: unknown kind of property " + keyword)
}

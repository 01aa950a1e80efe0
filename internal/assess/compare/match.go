package compare

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/typecheck"
)

// match pairs what the versions declare: by name, then by being written alike, and last by being the only one of a
// kind to go and to come.
func (c *comparison) match() {
	c.pairBy(c.old.objects, c.new.objects, qualifiedName)
	c.pairBy(c.old.objects, c.new.objects, func(o object) string { return kindOf(o) + nameOf(o) })
	// The behaviours come first, since it is what they do with a field that makes it that field.
	c.matchAlike(is[*typecheck.Behaviour])
	c.matchAlike(func(o any) bool { return !is[*typecheck.Behaviour](o) && !isClaim(o) })
	c.matchLoners()
	for _, b := range c.old.Behaviours {
		if paired := pairOf(c, b); paired != nil {
			c.matchLocals(b, paired)
		}
	}
	c.matchAlike(isClaim)
}

func isClaim(o any) bool {
	return is[*typecheck.Property](o) || is[*typecheck.Law](o) || is[*typecheck.Scenario](o)
}

func kindOf(o object) string { return fmt.Sprintf("%T ", o) }

func qualifiedName(o object) string {
	owner := ""
	switch o := o.(type) {
	case *typecheck.Member:
		owner = o.Type.Name
	case *typecheck.RecordField:
		owner = o.Record.Name
	}
	return kindOf(o) + owner + "." + nameOf(o)
}

// pairOf is the new object that an old one has become, or nil.
func pairOf[O object](c *comparison, o O) O {
	paired, _ := c.newOf[o].(O)
	return paired
}

func (c *comparison) isFree(o object) bool { return c.newOf[o] == nil && c.oldOf[o] == nil }

func (c *comparison) free(objects []object) []object {
	return slices.DeleteFunc(slices.Clone(objects), func(o object) bool { return !c.isFree(o) })
}

func (c *comparison) pair(before, after object) {
	if c.isFree(before) && c.isFree(after) && kindOf(before) == kindOf(after) {
		c.newOf[before] = after
		c.oldOf[after] = before
	}
}

func groupBy(objects []object, key func(object) string) map[string][]object {
	groups := map[string][]object{}
	for _, o := range objects {
		k := key(o)
		groups[k] = append(groups[k], o)
	}
	return groups
}

// pairBy pairs, in order, the free objects that have the same key.
func (c *comparison) pairBy(before, after []object, key func(object) string) {
	waiting := groupBy(c.free(after), key)
	for _, o := range c.free(before) {
		k := key(o)
		if len(waiting[k]) > 0 {
			c.pair(o, waiting[k][0])
			waiting[k] = waiting[k][1:]
		}
	}
}

// matchAlike finds declarations that differ only in names that are still free, and pairs those names by position.
func (c *comparison) matchAlike(wanted func(any) bool) {
	blanked := func(o object) string {
		if c.isFree(o) {
			return kindOf(o)
		}
		return c.identity(o)
	}
	// The shapes are all taken first, since pairing changes them.
	shapes := map[object]string{}
	for _, v := range []*version{c.old, c.new} {
		for _, o := range v.objects {
			if wanted(o) && declOf(o) != nil {
				shapes[o] = blanked(o) + v.shape(declOf(o), blanked)
			}
		}
	}
	waiting := groupBy(c.new.objects, func(o object) string { return shapes[o] })
	for _, o := range c.old.objects {
		shape := shapes[o]
		if shape == "" || len(waiting[shape]) == 0 {
			continue
		}
		alike := waiting[shape][0]
		waiting[shape] = waiting[shape][1:]
		c.pair(o, alike)
		// A check that has moved to another field does not make that field the old one.
		if !isClaim(o) {
			c.pairNames(declOf(o), declOf(alike))
		}
	}
}

// pairNames pairs what two declarations of one shape name.
func (c *comparison) pairNames(before, after ast.Node) {
	mentioned := func(v *version, node ast.Node) (objects []object) {
		for _, name := range nodesIn[*ast.Ident](node) {
			if o := v.ObjectOf(name); o != nil && o.Declared().Ident != nil {
				objects = append(objects, o)
			}
		}
		return objects
	}
	partners := mentioned(c.new, after)
	for i, o := range mentioned(c.old, before) {
		c.pair(o, partners[i])
	}
}

// matchLoners pairs what was renamed and changed at once. A check is never paired so, since a new one is no
// stand-in for one that was removed.
func (c *comparison) matchLoners() {
	key := func(o object) string {
		switch o := o.(type) {
		case *typecheck.Behaviour:
			return fmt.Sprint(o.Decl.Kind, len(o.Params))
		case *typecheck.Field:
			return fmt.Sprint("field", o.Type.Kind, o.Type.Width)
		}
		return kindOf(o) + fmt.Sprintf("%T", declOf(o))
	}
	come := groupBy(c.free(c.new.objects), key)
	for k, gone := range groupBy(c.free(c.old.objects), key) {
		if len(gone) == 1 && len(come[k]) == 1 && !isClaim(gone[0]) {
			c.pair(gone[0], come[k][0])
		}
	}
}

// matchLocals pairs the parameters and variables of two behaviours: by name, and the rest by position.
func (c *comparison) matchLocals(before, after *typecheck.Behaviour) {
	gone := c.old.localsOf(before)
	come := c.new.localsOf(after)
	c.pairBy(gone, come, nameOf)
	if len(c.free(gone)) == len(c.free(come)) {
		c.pairBy(gone, come, kindOf)
	}
}

// localsOf lists a behaviour's parameters and variables, but not those of quantifiers.
func (v *version) localsOf(b *typecheck.Behaviour) (locals []object) {
	quantified := map[*ast.Ident]bool{}
	for _, q := range nodesIn[*ast.Quantifier](b.Decl) {
		quantified[q.Var] = true
	}
	for _, name := range nodesIn[*ast.Ident](b.Decl) {
		if o := v.Defs[name]; is[*typecheck.Local](o) && !quantified[name] {
			locals = append(locals, o)
		}
	}
	return locals
}

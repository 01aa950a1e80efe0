package typecheck

import (
	"github.com/fgc/fgc/ast"
)

func (c *checker) markNamed(name *ast.Ident) (*Mark, bool) {
	return resolveAs[*Mark](c, name, "mark or failure", c.marks)
}

// declareMark declares a mark at the first statement that makes it.
func (c *checker) declareMark(name *ast.Ident) {
	if name != nil && c.marks[name.Name] == nil {
		add(c, c.marks, &c.Marks, &Mark{Named: named(name, ""), Index: len(c.Marks)})
	}
}

// recordSeenMarks sets Seen on the marks that a behaviour or a property asks for, which the state must remember.
func (c *checker) recordSeenMarks() {
	see := func(effects Effects) {
		for _, mark := range effects.Sees {
			mark.Seen = true
		}
	}
	for _, behaviour := range c.Behaviours {
		see(behaviour.Effects)
	}
	for _, property := range c.Properties {
		see(property.Effects)
	}
}

// fairMarks checks the `fair mark` declarations.
func (c *checker) fairMarks() {
	for _, decl := range c.fairDecls {
		for _, name := range decl.Names {
			if mark, ok := c.markNamed(name); ok {
				mark.Fair = true
			}
		}
	}
}

// makeMark records that the code being checked makes a mark, and returns the mark. It returns nil if name is nil.
func (u *unit) makeMark(name *ast.Ident) *Mark {
	if name == nil {
		return nil
	}
	mark, declared := u.marks[name.Name].(*Mark)
	assert(declared, "a statement makes a mark that scan did not declare")
	if mark.Ident != name {
		u.Uses[name] = mark
	}
	u.touched.add(mark, made)
	return mark
}

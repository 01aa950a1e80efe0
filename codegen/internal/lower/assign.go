package lower

import (
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
)

// update calls change with the place that target names. A part that is stored plus 1, inside an optional or a list's
// cell, is no place of its own. Then change gets a copy, which is written back.
func (c *context) update(target ast.Expr, change func(place pack.Value)) {
	target = ast.Unparen(target)
	if selector, ok := target.(*ast.Selector); ok {
		c.updatePlain(selector.X, func(record pack.Value) { change(c.selectField(record, selector)) })
	} else if index, ok := target.(*ast.Index); ok {
		c.updatePlain(index.X, func(container pack.Value) { c.updateElement(container, index, change) })
	} else {
		change(c.expr(target))
	}
}

// updateElement is update for an element of a map or a list.
func (c *context) updateElement(container pack.Value, e *ast.Index, change func(place pack.Value)) {
	here := c.at(e)
	key := here.expr(e.Index)
	if container.Type.Kind == machine.Map {
		change(c.b.Pin(here.element(container, key)))
		return
	}
	n := c.b.Num(here.b.Plain(key))
	i := here.b.CheckedIndex(container, n)
	c.throughCopy(c.b.Cell(container, i), change, func(changed pack.Value) { c.b.SetCell(container, i, changed) })
}

// updatePlain is update for a use that needs a value, and faults on none.
func (c *context) updatePlain(target ast.Expr, change func(place pack.Value)) {
	c.update(target, func(place pack.Value) {
		if place.Type.Kind != machine.Optional {
			change(place)
			return
		}
		writeBack := func(changed pack.Value) { c.b.Store(place, c.b.Some(place.Type, changed)) }
		c.throughCopy(c.b.Plain(place), change, writeBack)
	})
}

// throughCopy calls change on x if that is a place. Otherwise it does so on a copy, and passes that to writeBack.
func (c *context) throughCopy(x pack.Value, change, writeBack func(pack.Value)) {
	if x.Var != nil {
		change(c.b.Pin(x))
		return
	}
	changed := c.b.Variable("part", x.Type)
	c.b.Store(changed, x)
	change(changed)
	writeBack(changed)
}

// keysOf lists the indexes in the target of an assignment, from left to right.
func keysOf(target ast.Expr) []ast.Expr {
	target = ast.Unparen(target)
	if index, ok := target.(*ast.Index); ok {
		return append(keysOf(index.X), index.Index)
	}
	if selector, ok := target.(*ast.Selector); ok {
		return keysOf(selector.X)
	}
	return nil
}

// keysFirst evaluates the indexes in target and then the operands, and runs use. So calls run from left to right,
// and a pop on the right does not move the place on the left.
func (c *context) keysFirst(target ast.Expr, operands []ast.Expr, use func([]pack.Value)) {
	keys := keysOf(target)
	for _, key := range keys {
		c.names.evaluated[key] = c.b.CopyOf("key", c.expr(key))
	}
	use(c.operands(operands...))
	for _, key := range keys {
		delete(c.names.evaluated, key)
	}
}

// assign lowers =, += and -=.
func (c *context) assign(s *ast.Assign) {
	c.keysFirst(s.Target, []ast.Expr{s.Value}, func(operands []pack.Value) {
		x := operands[0]
		if s.Op == "=" {
			c.update(s.Target, func(place pack.Value) { c.b.Store(place, c.b.Convert(x, place.Type)) })
			return
		}
		c.updatePlain(s.Target, func(place pack.Value) {
			x = c.b.Plain(x)
			if place.Type.Kind == machine.Set {
				c.b.ChangeSet(place, s.Op == "+=", x)
			} else {
				operator := strings.TrimSuffix(s.Op, "=")
				result := c.b.Arithmetic(operator, c.b.Num(place), c.b.Num(x))
				c.b.Store(place, c.b.Narrowed(result, place.Type))
			}
		})
	})
}

// method calls a method, which changes the collection that it is called on.
func (c *context) method(name string, call *ast.Call) (result pack.Value) {
	receiver := ast.Unparen(call.Fun).(*ast.Selector).X
	c.keysFirst(receiver, argumentsOf(call), func(args []pack.Value) {
		c.updatePlain(receiver, func(place pack.Value) {
			switch name {
			case "add", "push":
				if place.Type.Kind == machine.Data {
					c.appendData(receiver, place, args[0])
				} else {
					c.b.Insert(place, args[0])
				}
			case "remove":
				c.b.Remove(place, args[0])
			case "pop":
				result = c.b.Pop(place)
			case "clear":
				c.b.Clear(place)
			default:
				panic("lower: unknown method " + name)
			}
		})
	})
	return result
}

package lower

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// update calls change with the place that target names. A part that is stored plus 1, inside an optional or a list's
// cell, is no place of its own: change then gets a copy, which is written back.
func (l *lowering) update(target ast.Expr, change func(place value)) {
	switch e := ast.Unparen(target).(type) {
	case *ast.Selector:
		l.updatePlain(e.X, func(record value) {
			change(fieldOf(record, record.t.Fields[l.model.Uses[e.Name].(*typecheck.RecordField).Index]))
		})
	case *ast.Index:
		l.updatePlain(e.X, func(container value) {
			restore := l.point(e)
			key := l.expr(e.Index)
			if container.t.Kind == machine.Map {
				place := l.pin(l.element(container, key))
				restore()
				change(place)
				return
			}
			i := l.checkedIndex(container, l.num(l.plain(key)))
			restore()
			l.throughCopy(l.cell(container, i), change, func(changed value) { l.setCell(container, i, changed) })
		})
	default:
		change(l.expr(e))
	}
}

// updatePlain is update for a use that needs a value, and faults on none.
func (l *lowering) updatePlain(target ast.Expr, change func(place value)) {
	l.update(target, func(place value) {
		if place.t.Kind != machine.Optional {
			change(place)
			return
		}
		l.throughCopy(l.plain(place), change, func(changed value) { l.store(place, l.some(place.t, changed)) })
	})
}

func (l *lowering) throughCopy(x value, change, writeBack func(value)) {
	if x.v != nil {
		change(l.pin(x))
		return
	}
	changed := l.variable("part", x.t)
	l.store(changed, x)
	change(changed)
	writeBack(changed)
}

// keysFirst evaluates the indexes in target and then the operands, and runs use. So calls run from left to right,
// and a pop on the right does not move the place on the left.
func (l *lowering) keysFirst(target ast.Expr, operands []ast.Expr, use func([]value)) {
	var keys []ast.Expr
	for e := ast.Unparen(target); ; {
		if index, ok := e.(*ast.Index); ok {
			keys, e = append([]ast.Expr{index.Index}, keys...), ast.Unparen(index.X)
		} else if selector, ok := e.(*ast.Selector); ok {
			e = ast.Unparen(selector.X)
		} else {
			break
		}
	}
	for _, key := range keys {
		l.evaluated[key] = l.copyOf("key", l.expr(key))
	}
	use(l.operands(operands...))
	for _, key := range keys {
		delete(l.evaluated, key)
	}
}

func (l *lowering) assign(s *ast.Assign) {
	l.keysFirst(s.Target, []ast.Expr{s.Value}, func(operands []value) {
		x := operands[0]
		if s.Op == "=" {
			l.update(s.Target, func(place value) { l.store(place, l.convert(x, place.t)) })
			return
		}
		l.updatePlain(s.Target, func(place value) {
			x = l.plain(x)
			if place.t.Kind == machine.Set {
				l.changeSet(place, s.Op == "+=", x)
			} else {
				l.store(place, l.narrowed(l.arithmetic(s.Op[:1], l.num(place), l.num(x)), place.t))
			}
		})
	})
}

func (l *lowering) method(name string, call *ast.Call) (result value) {
	receiver := ast.Unparen(call.Fun).(*ast.Selector).X
	l.keysFirst(receiver, argumentsOf(call), func(args []value) {
		l.updatePlain(receiver, func(place value) {
			switch name {
			case "add", "push":
				if place.t.Kind == machine.Data {
					l.appendData(receiver, place, args[0])
				} else {
					l.insert(place, args[0])
				}
			case "remove":
				l.remove(place, args[0])
			case "pop":
				result = l.pop(place)
			default:
				l.clear(place)
			}
		})
	})
	return result
}

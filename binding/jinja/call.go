package jinja

import (
	"maps"
	"slices"
	"strings"
)

// builtin is a filter, test, method or function.
type builtin struct {
	// params names the arguments after the subject. One that ends in ? is optional, and a last "*" takes any number
	// more, by position or by name.
	params string
	run    func(call) Value
}

// call is one use of a builtin.
type call struct {
	*env
	subject Value
	args    []Value // an argument that was left out is an undefined
	named   *Dict   // those that "*" took by name
}

func (c call) arg(i int, fallback Value) Value {
	if i >= len(c.args) || sameType(c.args[i], undefined{}) {
		return fallback
	}
	return c.args[i]
}

func (c call) flag(i int) bool           { return Truth(c.arg(i, false)) }
func (c call) count(i, fallback int) int { return mustBeSmall(c.arg(i, fromInt(fallback))) }

func mustBeText(v Value) string {
	text, ok := v.(string)
	if !ok {
		failf("expected a string, found %s", TypeName(v))
	}
	return text
}

func find(kind string, table map[string]builtin, name string) builtin {
	b, ok := table[name]
	if !ok {
		hint := suggest(name, slices.Collect(maps.Keys(table)))
		if filter, ok := filterFor[name]; ok && kind == "function" {
			hint = "; Jinja has `x | " + filter + "`"
		}
		failf("the %s `%s` is not supported%s", kind, name, hint)
	}
	return b
}

// filterFor has the filters that do the work of Python's functions.
var filterFor = map[string]string{
	"len": "length", "str": "string", "sorted": "sort", "int": "int", "float": "float", "abs": "abs", "sum": "sum",
	"min": "min", "max": "max", "round": "round", "list": "list",
}

// call reads the arguments of the builtin with the given name.
func (p *parser) call(kind string, table map[string]builtin, name string, subject node) node {
	b := find(kind, table, name)
	var args []node
	var names []string
	if p.accept("(") {
		p.commaSeparated(")", func() {
			start := p.token.start
			names = append(names, p.argumentName())
			args = append(args, p.expr())
			if kind == "filter" {
				checkFilterArgument(name, len(args)-1, p.literalSince(start))
			}
		})
	} else if kind == "test" && b.params != "" { // as in `n is divisibleby 3`
		names, args = []string{""}, []node{p.postfix()}
	}
	b.arrange(name, names, make([]Value, len(args))) // to report a wrong call now
	return func(e *env) Value {
		e.spend(4 * stepCost)
		return e.apply(name, b, subject(e), names, e.values(args))
	}
}

// argumentName reads `name=` if that is what comes.
func (p *parser) argumentName() string {
	if before := p.scanner; p.token.kind == word {
		if name := p.take(); p.accept("=") {
			return name
		}
		p.scanner = before
	}
	return ""
}

func (e *env) apply(name string, b builtin, subject Value, names []string, values []Value) Value {
	c := b.arrange(name, names, values)
	c.env, c.subject = e, subject
	switch name {
	case "defined", "undefined", "default", "d":
	case "length", "count", "get": // their cost does not grow with a collection
		if text, ok := defined(subject).(string); ok {
			e.touch(text)
		}
	default:
		e.touch(defined(subject))
	}
	for _, v := range values {
		e.touch(v)
	}
	return b.run(c)
}

// arrange puts arguments in the order of the parameters. names is empty for one that is given by position.
func (b builtin) arrange(name string, names []string, values []Value) call {
	fixed, variadic := strings.CutSuffix(b.params, "*")
	params := strings.Fields(fixed)
	c := call{args: slices.Repeat([]Value{undefined{}}, len(params)), named: &Dict{}}
	for i, v := range values {
		place := i
		if names[i] != "" {
			place = slices.IndexFunc(params, func(param string) bool { return strings.TrimSuffix(param, "?") == names[i] })
		}
		switch {
		case 0 <= place && place < len(params):
			c.args[place] = v
		case !variadic && place < 0:
			failf("`%s` has no argument `%s`", name, names[i])
		case !variadic:
			failf("`%s` has too many arguments", name)
		case place < 0:
			c.named.Set(names[i], v)
		default:
			c.args = append(c.args, v)
		}
	}
	for i, param := range params {
		if !strings.HasSuffix(param, "?") && sameType(c.args[i], undefined{}) {
			failf("`%s` needs the argument `%s`", name, param)
		}
	}
	return c
}

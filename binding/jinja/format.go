package jinja

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

var (
	percentPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)%(?:\(([^()%]*)\))?([-+0 ]*\d{0,3})(\.\d{1,3})?(.?)`)
	})
	bracePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\{\{|\}\}|\{([\pL\d_]*)((?:\[[^\[\]{}]+\])*)(![rs])?(?::([^{}]*))?\}|[{}]`)
	})
)

// substitute replaces each match of a pattern by what fill makes of its groups.
func (e *env) substitute(pattern *regexp.Regexp, text string, fill func(groups []string) string) string {
	e.spendEach(len(text), stepCost)
	return pattern.ReplaceAllStringFunc(text, func(match string) string {
		filled := fill(pattern.FindStringSubmatch(match))
		e.spend(len(filled))
		return filled
	})
}

// percent is Python's "%s" % values.
func (e *env) percent(format string, values Value) string {
	left := asTuple(values)
	text := e.substitute(percentPattern(), format, func(groups []string) string {
		var v Value
		switch key := groups[1]; {
		case groups[0] == "%%":
			return "%"
		case key != "":
			v = defined(e.item(mustBeDict(values), key, "the right side of `%`"))
		case len(left) == 0:
			failf("the format has more places than there are values")
		default:
			v, left = left[0], left[1:]
		}
		return e.formatOne(v, groups[2], groups[3], groups[4])
	})
	if len(left) > 0 && !sameType(values, &Dict{}) {
		failf("the format has fewer places than there are values")
	}
	return text
}

// formatMethod is Python's "{}".format(values).
func formatMethod(c call, format string) Value {
	next := 0
	return c.substitute(bracePattern(), format, func(groups []string) string {
		if groups[0] == "{{" || groups[0] == "}}" {
			return groups[0][:1]
		}
		spec := specOfPlace(groups)
		var from, key Value = c.named, groups[1]
		if index, err := strconv.Atoi(cmp.Or(groups[1], strconv.Itoa(next))); err == nil {
			from, key, next = List(c.args), fromInt(index), index+1
		}
		v := defined(c.item(from, key, "the input of `format`"))
		for subscript := range strings.FieldsFuncSeq(groups[2], func(r rune) bool { return r == '[' || r == ']' }) {
			key = subscript
			if index, err := strconv.Atoi(subscript); err == nil && index >= 0 {
				key = fromInt(index)
			}
			v = defined(c.item(v, key, "the input of `format`"))
		}
		switch groups[3] {
		case "!r":
			v = c.repr(v)
		case "!s":
			v = c.text(v)
		}
		return c.format(v, spec)
	})
}

// specOfPlace reads the format in a match of bracePattern.
func specOfPlace(groups []string) formatSpec {
	if groups[0] == "{" || groups[0] == "}" {
		failf("`format` supports only places such as {}, {0}, {name[key]}, {!r} and {:>10,.2f}")
	}
	return parseFormatSpec(groups[4])
}

func (e *env) formatOne(v Value, width, precision, verb string) string {
	layout := "%" + width + precision
	switch verb {
	case "s":
		return fmt.Sprintf(layout+"s", e.text(v))
	case "r":
		return fmt.Sprintf(layout+"s", e.repr(v))
	case "d", "i", "x", "X":
		n, ok := integer(v)
		if !ok {
			n = truncate(toFloat(v))
		}
		return fmt.Sprintf(layout+strings.Replace(verb, "i", "d", 1), n)
	case "f", "e", "g":
		return fmt.Sprintf("%"+width+cmp.Or(precision, ".6")+verb, toFloat(v))
	}
	failf("the format `%%%s` is not supported", verb)
	return ""
}

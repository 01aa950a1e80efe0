package jinja

import (
	"math/big"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// The tables are built on first use, so that a process that reads no Jinja pays nothing for them.
var (
	tables sync.Once
	table  struct{ filters, predicates, methods, functions map[string]builtin }
)

func filters() map[string]builtin    { tables.Do(buildTables); return table.filters }
func predicates() map[string]builtin { tables.Do(buildTables); return table.predicates }
func methods() map[string]builtin    { tables.Do(buildTables); return table.methods }
func functions() map[string]builtin  { tables.Do(buildTables); return table.functions }

func buildTables() {
	table.filters = buildFilters()
	table.predicates = buildPredicates()
	table.methods = buildMethods()
	table.functions = map[string]builtin{
		"range": {"start stop? step?", rangeFunction},
		"dict": {"base? *", func(c call) Value {
			base := mustBeDict(c.arg(0, &Dict{}))
			c.spendEach(size(base), 4*stepCost)
			return Merge(base, c.named)
		}},
	}
}

func buildFilters() map[string]builtin {
	onText := func(f func(string) string) builtin {
		return builtin{"", func(c call) Value { return f(c.text(c.subject)) }}
	}
	filters := map[string]builtin{
		"abs": {"", func(c call) Value {
			if negated := c.negate(c.subject); c.order(negated, 0.0) > 0 {
				return negated
			}
			return c.arithmetic("+", c.subject, false)
		}},
		"capitalize": onText(capitalize),
		"default": {"default_value? boolean?", func(c call) Value {
			if sameType(c.subject, undefined{}) || c.flag(1) && !Truth(c.subject) {
				return c.arg(0, "")
			}
			return c.subject
		}},
		"dictsort": {"case_sensitive? by? reverse?", dictSortFilter},
		"escape":   {"", escapeFilter},
		"first":    {"", func(c call) Value { return c.item(List(c.iterate(c.subject)), fromInt(0), "the input of `first`") }},
		"float":    {"default?", floatFilter},
		"format": {"*", func(c call) Value {
			if size(c.named) > 0 {
				return c.percent(c.text(c.subject), c.named)
			}
			return c.percent(c.text(c.subject), Tuple(c.args))
		}},
		"int":   {"default? base?", intFilter},
		"items": {"", items},
		"join":  {"d? attribute?", func(c call) Value { return c.join(c.pluck(c.arg(1, nil)), c.text(c.arg(0, ""))) }},
		"last":  {"", func(c call) Value { return c.item(List(c.iterate(c.subject)), fromInt(-1), "the input of `last`") }},
		"length": {"", func(c call) Value {
			if text, ok := c.subject.(string); ok {
				return fromInt(utf8.RuneCountInString(text))
			}
			if c.subject == nil || isNumber(c.subject) {
				failf("%s has no length", TypeName(c.subject))
			}
			return fromInt(size(c.subject))
		}},
		"list":       {"", func(c call) Value { return List(c.iterate(c.subject)) }},
		"lower":      onText(strings.ToLower),
		"map":        {"*", mapFilter},
		"max":        {"case_sensitive? attribute?", extreme(1)},
		"min":        {"case_sensitive? attribute?", extreme(-1)},
		"reject":     {"*", selection(false, false)},
		"rejectattr": {"attribute *", selection(false, true)},
		"replace": {"old new count?", func(c call) Value {
			return c.replace(c.text(c.subject), c.text(c.args[0]), c.text(c.args[1]), c.count(2, -1))
		}},
		"reverse": {"", func(c call) Value {
			elements := slices.Clone(c.iterate(c.subject))
			slices.Reverse(elements)
			if sameType(c.subject, "") {
				return like("", elements)
			}
			return List(elements)
		}},
		"round":      {"precision? method?", roundFilter},
		"safe":       {"", safeFilter},
		"select":     {"*", selection(true, false)},
		"selectattr": {"attribute *", selection(true, true)},
		"sort":       {"reverse? case_sensitive? attribute?", sortFilter},
		"string":     {"", func(c call) Value { return c.text(c.subject) }},
		"sum":        {"attribute? start?", sumFilter},
		"title":      onText(titleAfter(func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("-({[<", r) })),
		"tojson":     {"indent?", toJSONFilter},
		"trim":       {"chars?", func(c call) Value { return c.strip(strings.TrimFunc, c.text(c.subject)) }},
		"truncate":   {"length? killwords? end? leeway?", truncateFilter},
		"unique":     {"case_sensitive? attribute?", uniqueFilter},
		"upper":      onText(strings.ToUpper),
		"urlencode":  {"", urlEncodeFilter},
		"wordcount": {"", func(c call) Value {
			return fromInt(len(c.fields(c.text(c.subject), func(r rune) bool { return !isWordRune(r) })))
		}},
	}
	filters["count"], filters["d"], filters["e"] = filters["length"], filters["default"], filters["escape"]
	return filters
}

func buildPredicates() map[string]builtin {
	is := func(test func(Value) bool) builtin {
		return builtin{"", func(c call) Value { return test(c.subject) }}
	}
	ofType := func(examples ...Value) builtin {
		return is(func(v Value) bool {
			return slices.ContainsFunc(examples, func(example Value) bool { return sameType(v, example) })
		})
	}
	leaves := func(c call, divisor Value, remainder float64) bool {
		toFloat(c.subject) // a string would be formatted by %
		return c.order(c.binary("%", c.subject, divisor), remainder) == 0
	}
	predicates := map[string]builtin{
		"boolean":     ofType(true),
		"defined":     is(func(v Value) bool { return !sameType(v, undefined{}) }),
		"divisibleby": {"num", func(c call) Value { return leaves(c, c.args[0], 0) }},
		"even":        {"", func(c call) Value { return leaves(c, fromInt(2), 0) }},
		"false":       is(func(v Value) bool { return sameType(v, true) && v == false }),
		"float":       ofType(0.0),
		"integer":     ofType(new(big.Int)),
		"iterable":    ofType("", List{}, Tuple{}, &Dict{}),
		"lower":       {"", func(c call) Value { return isLower(c.text(c.subject)) }},
		"mapping":     ofType(&Dict{}),
		"none":        ofType(Value(nil)),
		"number":      is(isNumber),
		"odd":         {"", func(c call) Value { return leaves(c, fromInt(2), 1) }},
		"sequence":    ofType("", List{}, Tuple{}, &Dict{}),
		"string":      ofType(""),
		"true":        is(func(v Value) bool { return sameType(v, true) && v == true }),
		"undefined":   ofType(undefined{}),
		"upper":       {"", func(c call) Value { return isUpper(c.text(c.subject)) }},
	}
	for _, names := range []string{"== eq equalto", "!= ne", "< lt lessthan", "<= le", "> gt greaterthan", ">= ge", "in"} {
		op, _, _ := strings.Cut(names, " ")
		for name := range strings.FieldsSeq(names) {
			predicates[name] = builtin{"other", func(c call) Value { return c.compare(op, c.subject, c.args[0]) }}
		}
	}
	return predicates
}

func buildMethods() map[string]builtin {
	onText := func(params string, f func(c call, text string) Value) builtin {
		return builtin{params, func(c call) Value { return f(c, mustBeText(c.subject)) }}
	}
	convert := func(f func(string) string) builtin {
		return onText("", func(_ call, text string) Value { return f(text) })
	}
	test := func(f func(string) bool) builtin {
		return onText("", func(_ call, text string) Value { return f(text) })
	}
	all := func(f func(rune) bool) builtin {
		return test(func(text string) bool { return text != "" && strings.TrimFunc(text, f) == "" })
	}
	strip := func(trim func(string, func(rune) bool) string) builtin {
		return onText("chars?", func(c call, text string) Value { return c.strip(trim, text) })
	}
	affix := func(has func(text, affix string) bool) builtin {
		return onText("affix", func(c call, text string) Value {
			return slices.ContainsFunc(asTuple(c.args[0]), func(v Value) bool { c.touch(v); return has(text, mustBeText(v)) })
		})
	}
	return map[string]builtin{
		"capitalize": convert(capitalize),
		"count":      {"value", countMethod},
		"endswith":   affix(strings.HasSuffix),
		"find": onText("sub", func(c call, text string) Value {
			if before, _, found := strings.Cut(text, mustBeText(c.args[0])); found {
				return fromInt(utf8.RuneCountInString(before))
			}
			return fromInt(-1)
		}),
		"format": onText("*", formatMethod),
		"get": {"key default?", func(c call) Value {
			if v, ok := mustBeDict(c.subject).Get(c.args[0]); ok {
				return v
			}
			return c.arg(1, nil)
		}},
		"isalpha": all(unicode.IsLetter),
		"isdigit": all(unicode.IsDigit),
		"islower": test(isLower),
		"isupper": test(isUpper),
		"items":   {"", items},
		"join": onText("iterable", func(c call, text string) Value {
			elements := c.iterate(c.args[0])
			for _, v := range elements {
				mustBeText(v)
			}
			return c.join(elements, text)
		}),
		"keys":   {"", func(c call) Value { return List(mustBeDict(c.subject).opened().keys) }},
		"lower":  convert(strings.ToLower),
		"lstrip": strip(strings.TrimLeftFunc),
		"replace": onText("old new count?", func(c call, text string) Value {
			return c.replace(text, mustBeText(c.args[0]), mustBeText(c.args[1]), c.count(2, -1))
		}),
		"rstrip":     strip(strings.TrimRightFunc),
		"split":      onText("sep? maxsplit?", splitMethod),
		"startswith": affix(strings.HasPrefix),
		"strip":      strip(strings.TrimFunc),
		"title":      convert(titleAfter(func(r rune) bool { return !unicode.IsLetter(r) })),
		"upper":      convert(strings.ToUpper),
		"values":     {"", func(c call) Value { return mustBeDict(c.subject).loadedValues() }},
	}
}

package jinja

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

func capitalize(text string) string { return titleAfter(func(rune) bool { return false })(text) }

// titleAfter makes the first letter, and each one after a boundary, a capital, and all others small.
func titleAfter(isBoundary func(rune) bool) func(string) string {
	return func(text string) string {
		starts := true
		return strings.Map(func(r rune) rune {
			convert := unicode.ToLower
			if starts {
				convert = unicode.ToTitle
			}
			starts = isBoundary(r)
			return convert(r)
		}, text)
	}
}

func isLower(text string) bool { return text == strings.ToLower(text) && text != strings.ToUpper(text) }
func isUpper(text string) bool { return text == strings.ToUpper(text) && text != strings.ToLower(text) }

func (c call) strip(trim func(string, func(rune) bool) string, text string) string {
	if c.arg(0, nil) == nil {
		return trim(text, unicode.IsSpace)
	}
	characters := mustBeText(c.args[0])
	return trim(text, func(r rune) bool {
		c.touch(characters)
		return strings.ContainsRune(characters, r)
	})
}

func (e *env) replace(text, old, replacement string, limit int) string {
	e.spendEach(strings.Count(text, old), len(replacement))
	return strings.Replace(text, old, replacement, limit)
}

func (e *env) fields(text string, isSeparator func(rune) bool) (fields List) {
	for field := range strings.FieldsFuncSeq(text, isSeparator) {
		e.spend(2 * stepCost)
		fields = append(fields, field)
	}
	return fields
}

func splitMethod(c call, text string) Value {
	limit := c.count(1, -1)
	if c.arg(0, nil) == nil {
		fields := c.fields(text, unicode.IsSpace)
		if limit < 0 || limit >= len(fields) {
			return fields
		}
		for _, field := range fields[:limit] {
			_, text, _ = strings.Cut(text, field.(string))
		}
		return append(fields[:limit], strings.TrimLeftFunc(text, unicode.IsSpace))
	}
	separator := mustBeText(c.args[0])
	if separator == "" {
		failf("`split` needs a separator that is not empty")
	}
	c.spendEach(strings.Count(text, separator), 2*stepCost)
	if limit >= 0 {
		limit++
	}
	return listOf(strings.SplitN(text, separator, limit))
}

func truncateFilter(c call) Value {
	text := mustBeText(c.subject)
	length := c.count(0, 255)
	end := mustBeText(c.arg(2, "..."))
	room := length - utf8.RuneCountInString(end)
	leeway := c.count(3, 5)
	if room < 0 || leeway < 0 {
		failf("`truncate` needs room for its ending, and a leeway of 0 or more")
	}
	if utf8.RuneCountInString(text) <= length+leeway {
		return text
	}
	text = string([]rune(text)[:room])
	if space := strings.LastIndex(text, " "); space >= 0 && !c.flag(1) {
		text = text[:space]
	}
	return text + end
}

// PercentEncode escapes all but letters, digits and -._~, so that the text is inert in any part of a URL.
func PercentEncode(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func urlEncodeFilter(c call) Value {
	if sameType(c.subject, &Dict{}) {
		c.subject = items(c)
	}
	pairs, isQuery := sequence(c.subject)
	if !isQuery {
		encoded := PercentEncode(c.text(c.subject))
		return c.markSafe(strings.ReplaceAll(encoded, "%2F", "/"), safeInURL)
	}
	parts := make([]Value, len(pairs))
	for i, pair := range pairs {
		both := c.unpack(pair, 2)
		parts[i] = c.join([]Value{url.QueryEscape(c.text(both[0])), url.QueryEscape(c.text(both[1]))}, "=")
	}
	return c.markSafe(c.join(parts, "&"), safeInURL)
}

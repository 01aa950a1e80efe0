package gofile

import (
	"go/doc"
	"go/token"
	"strconv"
	"strings"
	"unicode"
)

// Scope hands out distinct Go identifiers.
type Scope struct {
	// used holds, for each identifier in use, the last number that was tried as a suffix to it.
	used map[string]int
}

// NewScope is a scope in which some identifiers are taken, as are the packages that generated steps import.
func NewScope(reserved ...string) Scope {
	used := map[string]int{"machine": 1, "bits": 1}
	for _, name := range reserved {
		used[name] = 1
	}
	return Scope{used}
}

// Fresh returns an unused identifier made from any text. If the plain one is taken, it adds a number.
func (s Scope) Fresh(text string, exported bool) string {
	base := identifier(text, exported)
	name := base
	for s.used[name] > 0 || token.IsKeyword(name) || doc.IsPredeclared(name) {
		s.used[base] = max(s.used[base], 1) + 1
		name = base + strconv.Itoa(s.used[base])
	}
	s.used[name] = 1
	return name
}

// Name is like Fresh, but first tries to tell the name from a taken one by adding the kind of thing named.
func (s Scope) Name(text, kind string, exported bool) string {
	if s.used[identifier(text, exported)] > 0 {
		text += " " + kind
	}
	return s.Fresh(text, exported)
}

const longestName = 60

// identifier joins the letters and digits of any text in camel case.
func identifier(text string, exported bool) string {
	var name []rune
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for _, word := range strings.FieldsFunc(text, isSeparator) {
		letters := []rune(word)
		letters[0] = unicode.ToUpper(letters[0])
		name = append(name, letters...)
	}
	name = name[:min(len(name), longestName)]
	if len(name) == 0 || unicode.IsDigit(name[0]) || exported && !unicode.IsUpper(name[0]) {
		name = append([]rune{'X'}, name...)
	}
	if !exported {
		name[0] = unicode.ToLower(name[0])
	}
	return string(name)
}

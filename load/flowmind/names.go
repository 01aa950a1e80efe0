package flowmind

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/fgc/fgc/grammar"
)

// identifier is the nearest thing to text that can be a name in .flow.
func identifier(text string) string {
	name := strings.Map(func(r rune) rune {
		if grammar.IsName("_" + string(r)) {
			return r
		}
		return '_'
	}, text)
	if name == "" || !unicode.IsLetter([]rune(name)[0]) && name[0] != '_' {
		name = "n" + name
	}
	if !grammar.IsName(name) {
		name += "_"
	}
	return name
}

// namer hands out names that differ from each other, from the builtins and from the translation's own.
type namer map[string]int

func newNamer() namer {
	n := namer{}
	for name := range strings.FieldsSeq("len unique min max old saw idle any result bool data count sum map set list bag state input at Place CanFinish") {
		n[name] = 1
	}
	return n
}

func (n namer) take(text string) string {
	base := identifier(text)
	name := base
	for n[name] > 0 {
		n[base]++
		name = fmt.Sprintf("%s_%d", base, n[base])
	}
	n[name] = 1
	return name
}

package flowmind

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"
)

// PyYAML reads two things that our parser refuses: a lone `-` before `,`, `]` or `}`, and the pair of escapes that
// json.dumps writes for an emoji. Only the parser knows whether they stand in quotes or in a comment. So each is
// masked wherever it is, one character for another so that columns stay, and put back in the parsed tree.

var (
	loneDash = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\s\[{,:](?:-[,\]}])+`) })
	// An escaped backslash is matched too, so that its second half does not start an escape.
	surrogatePair = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\\\\|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)
	})
)

// masks are the characters that stand in for a dash and for a backslash.
type masks struct{ dash, backslash string }

// masksFor picks two of Unicode's noncharacters that the text has neither as they are nor as escapes.
func masksFor(text string) masks {
	lower := strings.ToLower(text)
	var unused []string
	for r := '\uFDD0'; r <= '\uFDEF' && len(unused) < 2; r++ {
		escape := fmt.Sprintf("%x", r)
		if !strings.ContainsRune(text, r) && !strings.Contains(lower, `\u`+escape) && !strings.Contains(lower, `\u0000`+escape) {
			unused = append(unused, string(r))
		}
	}
	if len(unused) < 2 {
		return masks{"-", `\`}
	}
	return masks{unused[0], unused[1]}
}

func (m masks) apply(text string) string {
	text = loneDash().ReplaceAllStringFunc(text, func(match string) string {
		return strings.ReplaceAll(match, "-", m.dash)
	})
	return surrogatePair().ReplaceAllStringFunc(text, func(match string) string {
		if match == `\\` {
			return match
		}
		return strings.ReplaceAll(match, `\`, m.backslash)
	})
}

// remove restores the text of a node and of all below it.
func (m masks) remove(n *yaml.Node) {
	if n.Style&yaml.DoubleQuotedStyle != 0 && m.backslash != `\` {
		n.Value = m.decodePairs(n.Value)
	}
	n.Value = m.restore(n.Value)
	n.HeadComment = m.restore(n.HeadComment)
	for _, child := range n.Content {
		m.remove(child)
	}
}

func (m masks) restore(text string) string {
	text = strings.ReplaceAll(text, m.dash, "-")
	return strings.ReplaceAll(text, m.backslash, `\`)
}

// decodePairs replaces each masked pair of escapes by its character.
func (m masks) decodePairs(text string) string {
	pairLength := 2 * len(m.backslash+"uD83D")
	var decoded strings.Builder
	for {
		start := strings.Index(text, m.backslash)
		if start < 0 {
			return decoded.String() + text
		}
		pair := m.restore(text[start : start+pairLength])
		var character string
		_ = json.Unmarshal([]byte(`"`+pair+`"`), &character) // It matched surrogatePair.
		decoded.WriteString(text[:start] + character)
		text = text[start+pairLength:]
	}
}

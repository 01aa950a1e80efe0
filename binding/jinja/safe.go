package jinja

import (
	"html"
	"strings"
	"unsafe"
)

// safety says which escaping a string is spared.
type safety uint8

const (
	safeInHTML safety = 1 << iota // `escape` leaves it alone
	safeInURL                     // the Escaper does
)

// identity tells a string from an equal one that was made elsewhere. So a mark follows a value through `set`, `if` and
// lists, and no other code needs to know a second type of string.
type identity struct {
	data   *byte
	length int
}

func identityOf(text string) identity { return identity{unsafe.StringData(text), len(text)} }

// markSafe returns a copy of the text that has a mark.
func (e *env) markSafe(text string, mark safety) string {
	e.spend(len(text) + 4*stepCost)
	if e.safe == nil {
		e.safe = map[identity]safety{}
	}
	marked := strings.Clone(text)
	e.safe[identityOf(marked)] = mark
	return marked
}

func (e *env) isSafe(text string, mark safety) bool {
	return text == "" || e.safe[identityOf(text)]&mark != 0
}

func safeFilter(c call) Value { return c.markSafe(c.text(c.subject), safeInHTML|safeInURL) }

func escapeFilter(c call) Value {
	text := c.text(c.subject)
	if c.isSafe(text, safeInHTML) {
		return text
	}
	return c.markSafe(html.EscapeString(text), safeInHTML)
}

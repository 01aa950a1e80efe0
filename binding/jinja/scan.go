package jinja

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

type tokenKind int

const (
	endOfText tokenKind = iota
	endOfTag
	word
	symbol
	literal
)

type token struct {
	kind  tokenKind
	text  string
	start int
	value Value // of a literal
}

// scanner reads the tokens of an expression, one ahead of the parser.
type scanner struct {
	source   string
	at       int
	token    token
	previous int    // where the token before this one ends
	closer   string // what ends the current tag, if in one
	brackets int
}

var numberPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i:0[xob][0-9a-f_]+|\d[\d_]*(\.\d[\d_]*)?(e[-+]?\d+)?)`)
})

func (s *scanner) advance() {
	s.previous = s.at
	s.skipSpace()
	afterDot := s.token.text == "." // in `rows.0.1` the numbers are two indexes
	s.token = token{start: s.at}
	s.token.kind = s.scan(s.source[s.at:], afterDot)
	s.token.text = s.source[s.token.start:s.at]
}

func (s *scanner) skipSpace() {
	s.at = len(s.source) - len(strings.TrimLeftFunc(s.source[s.at:], unicode.IsSpace))
}

func (s *scanner) scan(rest string, afterDot bool) tokenKind {
	if rest == "" {
		return endOfText
	}
	if s.closer != "" && s.brackets == 0 {
		for _, closer := range []string{s.closer, "-" + s.closer, "+" + s.closer} {
			if strings.HasPrefix(rest, closer) {
				s.at += len(closer)
				return endOfTag
			}
		}
	}
	first, width := utf8.DecodeRuneInString(rest)
	switch {
	case first == '"' || first == '\'':
		s.token.value = s.quoted(rest)
		return literal
	case '0' <= first && first <= '9':
		digits := numberPattern().FindString(rest)
		if afterDot {
			digits, _, _ = strings.Cut(digits, ".")
		}
		if len(digits) > 1 && first == '0' && strings.Trim(digits, "0123456789_") == "" && strings.Trim(digits, "0") != "" {
			failf("the number `%.40s` has a leading zero", digits)
		}
		s.at += len(digits)
		s.token.value = parseNumber(digits)
		return literal
	case isWordRune(first):
		s.at += len(rest) - len(strings.TrimLeftFunc(rest, isWordRune))
		return word
	case strings.ContainsRune("([{", first):
		s.brackets++
	case strings.ContainsRune(")]}", first):
		s.brackets--
	}
	switch rest[:min(2, len(rest))] {
	case "**", "//", "==", "!=", "<=", ">=", "<<", ">>", ":=", "&&", "||", "+=", "-=":
		width = 2
	}
	s.at += width
	return symbol
}

func isWordRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// quoted reads a string with Python's escapes. As there, an unknown escape keeps its backslash.
func (s *scanner) quoted(rest string) string {
	var text strings.Builder
	for mark, tail := rest[0], rest[1:]; tail != ""; {
		switch {
		case tail[0] == mark:
			s.at += len(rest) - len(tail) + 1
			return text.String()
		case strings.HasPrefix(tail, "\\\n"):
			tail = tail[2:]
		case strings.HasPrefix(tail, `\'`) || strings.HasPrefix(tail, `\"`):
			text.WriteByte(tail[1])
			tail = tail[2:]
		default:
			r, _, after, err := strconv.UnquoteChar(tail, 0)
			if err != nil {
				r, after = '\\', tail[1:]
			}
			text.WriteRune(r)
			tail = after
		}
	}
	failf("a string is never closed")
	return ""
}

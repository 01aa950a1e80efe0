package machine

import (
	"bytes"
	"encoding/json"
	"iter"
	"unicode/utf8"
)

// These functions take apart JSON that is known to be valid and has no space around it. The parts are slices of it.
// Package json would check and copy each part again at each level, which is most of the cost of a large input.

// JSONElements yields the elements of an array.
func JSONElements(array []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for at := skipSeparators(array, 1); at < len(array)-1; {
			end := endOfValue(array, at)
			if !yield(array[at:end:end]) {
				return
			}
			at = skipSeparators(array, end)
		}
	}
}

// JSONMembers yields the names and values of an object in order, also where a name is repeated.
func JSONMembers(object []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		var name []byte
		for part := range JSONElements(object) {
			if name == nil {
				name = part
				continue
			}
			if !yield(JSONString(name), part) {
				return
			}
			name = nil
		}
	}
}

// JSONString is the value of a string.
func JSONString(quoted []byte) string {
	if bytes.IndexByte(quoted, '\\') < 0 && utf8.Valid(quoted) {
		return string(quoted[1 : len(quoted)-1])
	}
	var text string
	_ = json.Unmarshal(quoted, &text) // It is valid.
	return text
}

// JSONTokens yields each scalar, name and opening bracket, with the number of arrays and objects that are around it.
func JSONTokens(text []byte) iter.Seq2[[]byte, int] {
	return func(yield func([]byte, int) bool) {
		depth := 0
		for at := 0; at < len(text); {
			end := at + 1
			switch text[at] {
			case ']', '}':
				depth--
			case '[', '{':
				if !yield(text[at:end], depth) {
					return
				}
				depth++
			default:
				end = endOfValue(text, at)
				if !yield(text[at:end], depth) {
					return
				}
			}
			at = skipSeparators(text, end)
		}
	}
}

func isSeparator(c byte) bool { return c == ',' || c == ':' || c <= ' ' }

func skipSeparators(text []byte, at int) int {
	for at < len(text) && isSeparator(text[at]) {
		at++
	}
	return at
}

// endOfValue is the index after the value that begins at an index.
func endOfValue(text []byte, at int) int {
	switch text[at] {
	case '"':
		return endOfString(text, at)
	case '[', '{':
		return endOfGroup(text, at)
	}
	for at < len(text) && !isSeparator(text[at]) && text[at] != ']' && text[at] != '}' {
		at++
	}
	return at
}

func endOfString(text []byte, at int) int {
	for at++; text[at] != '"'; at++ {
		if text[at] == '\\' {
			at++
		}
	}
	return at + 1
}

func endOfGroup(text []byte, at int) int {
	for depth := 0; ; at++ {
		switch text[at] {
		case '"':
			at = endOfString(text, at) - 1
		case '[', '{':
			depth++
		case ']', '}':
			depth--
			if depth == 0 {
				return at + 1
			}
		}
	}
}

package host

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// digestOf is the hash of some values as a JSON array. Those that are JSON already are taken in their canonical form.
func digestOf(parts ...any) string {
	digest := sha256.New()
	w := bufio.NewWriter(digest)
	separator := "["
	for _, part := range parts {
		text, isJSON := part.(json.RawMessage)
		if !isJSON {
			text, _ = json.Marshal(part) // What does not encode is refused later, as is bad JSON.
		}
		if !json.Valid(text) {
			text = json.RawMessage("{}") // No input is the empty one.
		}
		put(w, separator)
		writeCanonical(w, bytes.TrimSpace(text), 0)
		separator = ","
	}
	put(w, "]")
	_ = w.Flush() // Writing to a hash cannot fail.
	return fmt.Sprintf("%x", digest.Sum(nil))
}

// splitDepth is how deep writeCanonical takes JSON apart, as each level reads its text once more.
const splitDepth = 16

// writeCanonical writes valid JSON as package json would after decoding it with exact numbers: compact, with sorted
// names of which the last counts, and with its own escapes. It does without the decoded value, which may take a
// hundred times the memory of the text.
func writeCanonical(w *bufio.Writer, text []byte, depth int) {
	isGroup := text[0] == '[' || text[0] == '{'
	switch {
	case text[0] == '"':
		writeCanonicalString(w, machine.JSONString(text))
	case !isGroup:
		put(w, string(text))
	case depth == splitDepth:
		var value any
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		_ = decoder.Decode(&value)        // It is valid.
		encoded, _ := json.Marshal(value) // Decoded JSON always encodes.
		put(w, string(encoded))
	case text[0] == '[':
		put(w, "[")
		separator := ""
		for element := range machine.JSONElements(text) {
			put(w, separator)
			writeCanonical(w, element, depth+1)
			separator = ","
		}
		put(w, "]")
	default:
		writeCanonicalObject(w, text, depth)
	}
}

func writeCanonicalObject(w *bufio.Writer, object []byte, depth int) {
	type member struct {
		name  string
		value []byte
	}
	members := make([]member, 0, 8)
	for name, value := range machine.JSONMembers(object) {
		members = append(members, member{name, value})
	}
	slices.SortStableFunc(members, func(a, b member) int { return strings.Compare(a.name, b.name) })
	put(w, "{")
	separator := ""
	for i, m := range members {
		if i+1 < len(members) && members[i+1].name == m.name {
			continue
		}
		put(w, separator)
		writeCanonicalString(w, m.name)
		put(w, ":")
		writeCanonical(w, m.value, depth+1)
		separator = ","
	}
	put(w, "}")
}

func writeCanonicalString(w *bufio.Writer, text string) {
	quoted, _ := json.Marshal(text) // A string always encodes.
	put(w, string(quoted))
}

func put(w *bufio.Writer, text string) {
	_, _ = w.WriteString(text) // Writing to a hash cannot fail.
}

package flagvalue

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestJSONInAnotherEncodingIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"\xff\xfe{\x00}\x00": "UTF-16",
		"\xfe\xff\x00{\x00}": "UTF-16",
		"{\x00}\x00":         "UTF-16",
		"\x00{\x00}":         "UTF-16",
		"\"caf\xe9\"":        "not UTF-8",
	} {
		if err := JSON(new(json.RawMessage))(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

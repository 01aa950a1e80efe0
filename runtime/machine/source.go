package machine

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"
)

// PlainText is a model's source as it is hashed: with no byte-order mark, carriage returns or final newlines.
func PlainText(text string) string {
	return strings.TrimRight(strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n"), "\n")
}

// CheckEncoding says so if JSON text is not UTF-8. Windows PowerShell writes UTF-16, which a JSON parser reports as a
// stray character, and a parser replaces the bytes of other encodings in silence.
func CheckEncoding(text []byte) error {
	start := text[:min(len(text), 2)]
	switch {
	case string(start) == "\xff\xfe", string(start) == "\xfe\xff", bytes.IndexByte(start, 0) >= 0:
		return errors.New("it is not UTF-8, and looks like UTF-16; write it as UTF-8")
	case !utf8.Valid(text):
		return errors.New("it is not UTF-8; write it as UTF-8")
	}
	return nil
}

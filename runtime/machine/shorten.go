package machine

import "strings"

// Shorten keeps the first characters of a text, and puts "…" in place of the rest. It reads no more than it keeps.
func Shorten(text string, characters int) string {
	for offset := range text {
		if characters == 0 {
			return text[:offset] + "…"
		}
		characters--
	}
	return text
}

// ShortenBytes is Shorten for a limit in bytes, with the caller's ellipsis. It never splits a character.
func ShortenBytes(text string, bytes int, ellipsis string) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "") + ellipsis
}

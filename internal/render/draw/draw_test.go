package draw

import (
	"html"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The real parsers judge whole diagrams in .ci/diagrams.sh. These tests hold for any text.

func TestMermaidTextStaysText(t *testing.T) {
	entity := regexp.MustCompile(`#(\d+);`)
	syntax := regexp.MustCompile("[\"<>&#;:%`*$|\\\\~]|direction\\s|\\]\\(|^\\d*[-+.)]")
	pieces := rapid.SliceOf(rapid.OneOf(
		rapid.StringOf(rapid.RuneFrom([]rune("\"<>&#;:%`*$|\\~_[]()-+.1 aé"))), rapid.Just("direction TB"),
	))
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(pieces.Draw(t, "pieces"), "")
		escaped := mermaidText(text)
		if found := syntax.FindString(entity.ReplaceAllString(escaped, "x")); found != "" {
			t.Fatalf("%q is left in %q", found, escaped)
		}
		if back := html.UnescapeString(entity.ReplaceAllString(escaped, "&#$1;")); back != text {
			t.Fatalf("%q reads as %q", escaped, back)
		}
	})
}

func TestDOTTextStaysText(t *testing.T) {
	g := &graph{}
	g.add(box, `say "\N" &lt;`, "a\x1b\nb")
	if want := `n0 [label="say \"\\N\" &amp;lt;\na\\x1b b", shape=box]`; !strings.Contains(g.dot(), want) {
		t.Errorf("got %s, want %s in it", g.dot(), want)
	}
}

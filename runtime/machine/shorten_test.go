package machine_test

import (
	"testing"

	"github.com/fgc/fgc/runtime/machine"
)

func TestShortenNeverSplitsACharacter(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{machine.Shorten("héé", 3), "héé"},
		{machine.Shorten("héé", 2), "hé…"},
		{machine.ShortenBytes("héé", 5, "..."), "héé"},
		{machine.ShortenBytes("héé", 4, "..."), "hé..."},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

package edit_test

import (
	"strings"
	"testing"

	"github.com/fgc/fgc/internal/authoring/edit"
)

func TestChecksChanged(t *testing.T) {
	const model = `const Most = 1
const Spare = 1
state { n: 0..2 }
func safe() -> bool = n <= Most
action Up() {
  assert n < 2
  assert n < 2
}
invariant Safe: safe()
scenario Other with Spare = 2 { expect n == 0 }
`
	for operations, want := range map[string]string{
		`{"op":"set_constant","name":"Most","text":"2"}`:                                     "const Most",
		`{"op":"set_constant","name":"Spare","text":"3"}`:                                    "",
		`{"op":"replace","name":"safe","text":"func safe() -> bool = n <= Most + 1"}`:        "func safe",
		`{"op":"remove_statement","name":"Up","match":"assert","occurrence":1}`:              "assert in action Up",
		`{"op":"rename","name":"Most","to":"M"},{"op":"rename","name":"Safe","to":"S"}`:      "",
		`{"op":"rename","name":"Most","to":"M"},{"op":"set_constant","name":"M","text":"2"}`: "const M",
	} {
		result, err := edit.Apply(t.Context(), inMemory(map[string]string{"m.flow": model}), "m.flow", parse(t, operations))
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(result.ChecksChanged, ", "); got != want {
			t.Errorf("%s: got %q, want %q", operations, got, want)
		}
	}
}

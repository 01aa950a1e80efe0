package irtest

import (
	"flag"
	"testing"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

var programs = flag.Uint64("programs", 400, "how many random programs to try")

// Agree checks that a back end does what the Reference does, on many Random programs.
func Agree(t *testing.T, backEnd func(*ir.Program) *machine.Machine) {
	t.Helper()
	for seed := range *programs {
		p := Random(seed)
		if got, want := Observe(backEnd(p)), Observe(Reference(p)); got != want {
			t.Fatalf("program %d:\ngot:\n%.600s\nwant:\n%.600s", seed, got, want)
		}
	}
}

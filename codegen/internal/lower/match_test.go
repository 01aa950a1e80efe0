package lower_test

import (
	"fmt"
	"testing"
)

// A step leaves out the arms that its constants rule out. Each of these flows gets to the last arm.
func TestEveryArmThatCanMatchIsKept(t *testing.T) {
	const model = `enum E { P, Q, R }
		state { hit: bool }
		block Wait() {}
		block Last() -> E { return R }
		block Hit() { hit = true }
		flow F() limit 1 { var e = P; Wait(); e = P; %s }
		invariant Missed: !hit`
	const match = "match e { P => { e = Q }; Q => { e = R }; R => { Hit() } }"
	for _, body := range []string{
		"for i in 0..2 { " + match + " }",
		"for i in 0..2 { " + match + "; Wait() }",
		"either { e = Q } or { e = R } or {}; " + match,
		"for i in 0..2 { if i == 1 { e = R; break } }; " + match,
		"for i in 0..1 { either { e = R; break } or { Wait() }; e = Q }; " + match,
		"e = Last(); " + match,
	} {
		if r := run(t, fmt.Sprintf(model, body)); len(r.Findings) != 1 {
			t.Errorf("%s: got %d findings, want 1", body, len(r.Findings))
		}
	}
}

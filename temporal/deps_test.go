package temporal_test

import (
	"os/exec"
	"strings"
	"testing"
)

// Programs on Temporal keep nothing in SQLite, and should not pay for building it. Only this module's tests use it,
// to hold the two hosts against each other.
func TestNothingLinksSQLite(t *testing.T) {
	listed, err := exec.Command("go", "list", "-deps", "./...").Output()
	if err != nil {
		t.Fatal("go list:", err)
	}
	if !strings.Contains(string(listed), "/cmd/fgc-temporal\n") {
		t.Fatalf("the list lacks the command:\n%s", listed)
	}
	for path := range strings.FieldsSeq(string(listed)) {
		if strings.Contains(path, "sqlite") || strings.HasPrefix(path, "modernc.org/") {
			t.Errorf("the module links %s", path)
		}
	}
}

package verify

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fgc/fgc/internal/flowtest"
)

func TestTheFirstPassGivesTheSameReportOrNone(t *testing.T) {
	if mustLoad(t, endless).unoptimisedFirstPass(t.Context(), Options{}) != nil {
		t.Error("a first pass reported on a large model")
	}
	for _, file := range flowtest.Files(t, "../examples", "../internal/authoring/templates", "../testdata/cases") {
		m, _ := Load(Source{Path: file.Name})
		if m == nil {
			continue
		}
		// A first pass also gives up when the machine is busy, so nothing says that it must report.
		if first := m.unoptimisedFirstPass(t.Context(), Options{}); first != nil {
			whole, err := m.runEngine(t.Context(), Options{Engine: Interpreted})
			if diff := cmp.Diff(whole, first); err != nil || diff != "" {
				t.Errorf("%s: %v\n%s", file.Name, err, diff)
			}
		}
	}
}

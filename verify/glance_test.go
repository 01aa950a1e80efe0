package verify

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fgc/fgc/internal/flowtest"
)

func TestAGlanceGivesTheSameReportOrNone(t *testing.T) {
	if mustLoad(t, endless).glance(t.Context(), Options{}) != nil {
		t.Error("a glance reported on a large model")
	}
	for _, file := range flowtest.Files(t, "../examples", "../internal/authoring/templates", "../testdata/cases") {
		m, _ := Load(Source{Path: file.Name})
		if m == nil {
			continue
		}
		// A glance also gives up when the machine is busy, so nothing says that it must report.
		if glanced := m.glance(t.Context(), Options{}); glanced != nil {
			whole, err := m.Run(t.Context(), Options{Engine: Interpreted})
			if diff := cmp.Diff(whole, glanced); err != nil || diff != "" {
				t.Errorf("%s: %v\n%s", file.Name, err, diff)
			}
		}
	}
}

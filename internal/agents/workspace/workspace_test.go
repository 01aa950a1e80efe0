package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/fgc/fgc/internal/authoring/edit"
	"github.com/fgc/fgc/runtime/report"
)

type fixture struct {
	*Workspace
	t *testing.T
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, archive string) fixture {
	dir := t.TempDir()
	if err := os.CopyFS(dir, must(txtar.FS(txtar.Parse([]byte(strings.ReplaceAll(archive, "\r\n", "\n")))))); err != nil {
		t.Fatal(err)
	}
	return reopen(t, dir)
}

func reopen(t *testing.T, dir string) fixture {
	w := must(Open(dir, nil))
	t.Cleanup(func() { w.Close() })
	return fixture{w, t}
}

func (f fixture) write(name, text string) { must(0, os.WriteFile(f.Path(name), []byte(text), 0o666)) }
func (f fixture) file(name string) File   { return must(f.onDisk(name)) }

func (f fixture) save(name, text string) error {
	v := f.View()
	must(v.Set(name, text))
	_, err := v.Save(f.t.Context(), Save{Why: "test"})
	return err
}

func (f fixture) wantCode(code Code, err error) Error {
	f.t.Helper()
	refusal, is := errors.AsType[*Error](err)
	if !is || refusal.Code != code {
		f.t.Fatalf("got %v, want %s", err, code)
	}
	return *refusal
}

func (f fixture) enable(name string)       { must(0, f.View().Enable(name, f.View().Hash(name), true)) }
func (f fixture) enabled(name string) bool { return f.View().IsEnabled(must(f.Enablement()), name) }

func TestFormat1StillOpens(t *testing.T) {
	f := open(t, string(must(os.ReadFile("testdata/format1.txtar"))))
	revisions, drafts := must(f.History(f.file("m.flow"))), must(f.Drafts())
	if len(revisions) != 2 || revisions[0].Why != "raise N" || string(revisions[1].Text) != "const N = 1\n" {
		t.Errorf("the history is %+v", revisions)
	}
	if len(drafts) != 1 || drafts[0].Name != "new.flow" || string(drafts[0].Text) != "block (\n" {
		t.Errorf("the drafts are %+v", drafts)
	}
	if !f.enabled("m.flow") || f.file("late.flow").Text != "const Late = 1\n" {
		t.Error("the enablement or the killed save is lost")
	}
}

func TestABadStoreIsRefusedAndKept(t *testing.T) {
	for text, want := range map[string]string{`{"format":2,"flows":[]}`: "newer fgc", `{"format":1,"flo`: "damaged", "": "damaged", "null": "damaged"} {
		f := open(t, "-- m.flow --\nconst N = 1\n")
		f.enable("m.flow")
		f.write(enablementFile, text)
		err := f.wantCode(BadStore, f.save("m.flow", "const N = 2\n"))
		if !strings.Contains(err.Message, want) || string(must(f.root.ReadFile(enablementFile))) != text || f.file("m.flow").Text != "const N = 1\n" {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestAJournalTouchesOnlyWhatASaveWould(t *testing.T) {
	for _, name := range []string{"main.go", "m.flow", storeFolder + "/../../main.go"} {
		f := open(t, "-- main.go --\n-- m.flow --\n")
		must(0, f.put(writeRecord(journalFile, journal{stored{Format}, []write{{Name: name, Remove: true}}})))
		_, err := Open(f.Dir, nil)
		f.wantCode(BadStore, err)
		must(f.root.Stat(name))
	}
}

const parts = `-- part.flow --
const Most = 1
action Up() when n < Most { n += 1 }
-- whole.flow --
import "part.flow"
state { n: 0..2 }
invariant Low: n < 2
`

func TestTheGateJudgesImporters(t *testing.T) {
	f := open(t, parts+"-- alone.flow --\nconst A = 1\n-- user.flow --\nimport \"alone.flow\"\nconst B = 1\n")
	part := f.file("part.flow").Text
	if j := f.wantCode(Rejected, f.save("part.flow", strings.Replace(part, "= 1", "= 2", 1))).Judgement; j.Name != "whole.flow" || j.Verdict != report.Fail {
		t.Errorf("got %+v", j)
	}
	f.wantCode(Rejected, f.save("part.flow", part+"block ("))
	f.wantCode(Rejected, f.save("part.flow", part+"import \"whole.flow\""))
	f.wantCode(Rejected, f.save("alone.flow", "const A = B\n"))
	f.enable("whole.flow")
	if must(0, f.save("part.flow", part)); !f.enabled("whole.flow") {
		t.Error("a save of the same text disabled it")
	}
	must(0, f.save("part.flow", part+"// more\n"))
	if must(0, f.save("part.flow", part)); f.enabled("whole.flow") {
		t.Error("the importer is still enabled")
	}
	f.enable("whole.flow")
	if f.write("part.flow", part+"// by hand\n"); f.enabled("whole.flow") {
		t.Error("an edit to an import left it enabled")
	}
}

func TestAnEditWhileTheGateRunsIsAConflict(t *testing.T) {
	for _, name := range []string{"part.flow", "whole.flow"} {
		f := open(t, parts)
		v, theirs := f.View(), f.file(name).Text+"// theirs\n"
		must(v.Set("whole.flow", f.file("whole.flow").Text+"// ours\n"))
		must(v.Gate(t.Context(), Save{}.Options))
		f.write(name, theirs)
		_, err := v.Save(t.Context(), Save{})
		if current := f.wantCode(VersionConflict, err).Current; current.Text != theirs || strings.Contains(f.file("whole.flow").Text, "ours") {
			t.Errorf("got %+v", current)
		}
	}
}

func TestHistoryKeepsTwentyExactTexts(t *testing.T) {
	f := open(t, "")
	const latin1 = "// caf\xe9\r\n"
	f.write("m.flow", latin1)
	must(0, os.Chmod(f.Path("m.flow"), 0o640))
	for i := range MaxRevisions {
		if old := must(f.Revision(f.file("m.flow"), VersionOf(latin1))); old.Text != latin1 {
			t.Fatalf("got %q", old.Text)
		}
		must(0, f.save("m.flow", fmt.Sprint("const N = ", i)))
	}
	_, err := f.Revision(f.file("m.flow"), VersionOf(latin1))
	f.wantCode(NotFound, err)
	if mode := must(os.Stat(f.Path("m.flow"))).Mode().Perm(); mode != 0o640 && runtime.GOOS != "windows" {
		t.Errorf("the mode is %v", mode)
	}
	must(0, os.Remove(f.Path("m.flow")))
	if revisions := must(f.History(f.file("m.flow"))); len(revisions) != MaxRevisions || string(revisions[0].Text) != "const N = 19" {
		t.Errorf("a deleted flow has %d revisions", len(revisions))
	}
}

// A save that is cut off after its journal and any number of renames is finished, but never over a later edit.
func TestEveryCutIsFinished(t *testing.T) {
	for cut := range 6 {
		for _, edited := range []bool{false, true} {
			f := open(t, strings.Replace(parts, "n < 2", "n <= Most", 1))
			f.enable("whole.flow")
			v := f.View()
			must(0, v.Apply(t.Context(), "part.flow", []edit.Operation{{Op: "rename", Name: "Most", To: "Cap"}}))
			writes := must(v.writes(must(v.Gate(t.Context(), Save{}.Options)), Save{}))
			for _, x := range writes {
				must(0, f.stage(x))
			}
			must(0, f.put(writeRecord(journalFile, journal{stored{Format}, writes})))
			for _, x := range writes[:cut] {
				must(0, f.place(x))
			}
			want := v.Changes()
			if edited {
				f.write("whole.flow", "// theirs")
				want[1] = newFile("whole.flow", "// theirs")
			}
			f = reopen(t, f.Dir)
			must(f.Revision(f.file("whole.flow"), v.Changes()[1].Version))
			litter := must(filepath.Glob(f.Path("*.fgc-new")))
			if got := f.View().Flows(); !slices.Equal(got, want) || len(litter) > 0 || must(f.Enablement()).Flows["whole.flow"].Hash != "" {
				t.Errorf("cut %d: got %v, %v", cut, got, litter)
			}
		}
	}
}

func TestWatch(t *testing.T) {
	f := open(t, parts)
	x := &watcher{w: f.Workspace}
	want := func(wanted string) {
		t.Helper()
		got := ""
		for _, event := range x.poll() {
			got += event.Name + " " + event.Change + ";"
		}
		if got != wanted {
			t.Errorf("got %q, want %q", got, wanted)
		}
	}
	want("part.flow created;whole.flow created;")
	f.write("whole.flow", f.file("whole.flow").Text)
	want("")
	f.write("part.flow", "")
	want("part.flow changed;whole.flow import_changed;")
	must(0, os.Remove(f.Path("part.flow")))
	want("part.flow deleted;whole.flow import_changed;")
}

func TestACopyFindsItsImports(t *testing.T) {
	f := open(t, "")
	got := must(f.CopyText(newFile("a/pay.flow", "model Pay // kept\nimport \"part.flow\"\n"), "b/c/pay.flow"))
	if want := "model PayCopy // kept\nimport \"../../a/part.flow\"\n"; got != want {
		t.Errorf("got %q", got)
	}
}

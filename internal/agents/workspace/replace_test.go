package workspace

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// An editor writes after the save's last look at the flow, and the save is killed at each point after that.
func TestAnEditorsWriteSurvivesTheExchange(t *testing.T) {
	const theirs = "// theirs\n"
	editors := map[string]func(fixture){
		"in place": func(f fixture) { f.write("m.flow", theirs) },
		"by rename": func(f fixture) {
			f.write("m.tmp", theirs)
			must(0, f.root.Rename("m.tmp", "m.flow"))
		},
	}
	cuts := map[string]func(fixture, write){
		"before the exchange": func(fixture, write) {},
		"in its middle":       func(f fixture, x write) { must(0, f.root.Rename(x.Name, x.aside())) },
		"after it":            func(f fixture, x write) { must(0, f.exchange(x)) },
		"after the way back": func(f fixture, x write) {
			must(0, f.exchange(x))
			must(0, f.exchange(x))
		},
	}
	for how, edit := range editors {
		for when, cut := range cuts {
			f := open(t, "-- m.flow --\nconst N = 1\n")
			v := f.View()
			ours := must(v.Set("m.flow", "const N = 2\n"))
			writes := must(v.writes(must(v.Gate(t.Context(), Save{}.Options)), Save{}))
			for _, x := range writes {
				must(0, f.stage(x))
			}
			must(0, f.put(writeRecord(journalFile, journal{stored{Format}, writes})))
			edit(f)
			cut(f, writes[len(writes)-1])
			f = reopen(t, f.Dir)
			must(f.Revision(f.file("m.flow"), ours.Version))
			litter := must(filepath.Glob(f.Path("*.fgc-new*")))
			if got := f.file("m.flow").Text; got != theirs || len(litter) > 0 {
				t.Errorf("written %s, killed %s: got %q, %v", how, when, got, litter)
			}
		}
	}
}

func TestAWriteToTheReplacedFileReachesTheHistory(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be replaced")
	}
	f := open(t, "-- m.flow --\nconst N = 1\n")
	editor := must(os.OpenFile(f.Path("m.flow"), os.O_WRONLY, 0))
	defer editor.Close()
	must(0, f.save("m.flow", "const N = 2\n"))
	must(editor.WriteString("const N = 7\n"))
	must(f.Revision(f.file("m.flow"), VersionOf("const N = 7\n")))
	must(0, f.save("m.flow", "const N = 3\n"))
	must(f.Revision(f.file("m.flow"), VersionOf("const N = 7\n")))
}

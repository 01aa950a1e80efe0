package load_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/typecheck"
)

type files = map[string]string

// write puts files in a new folder, and returns the path of main.flow there.
func write(t *testing.T, contents files) string {
	root := filepath.Join(t.TempDir(), "my modèles")
	for name, text := range contents {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(root, "main.flow")
}

func mustLoad(t *testing.T, path string, opts typecheck.Options) *typecheck.Model {
	t.Helper()
	model, problems := load.Model(path, opts, nil)
	if len(problems) > 0 {
		t.Fatal(problems.Text(false))
	}
	return model
}

func TestImportsAreAddedOnce(t *testing.T) {
	path := write(t, files{
		"main.flow":    "import \"parts/a.flow\"\nimport \"./shared.flow\"\nconst M = A + S\ncrashes 1",
		"parts/a.flow": "model Ignored\nimport \"../shared.flow\"\nconst A = S\ncrashes 2\nconcurrency 4",
		"shared.flow":  "const S = 3\ncrashes 3",
	})
	model := mustLoad(t, path, typecheck.Options{})
	if got := fmt.Sprintln(model.Name, len(model.Files), model.Consts[0].Value, model.Crashes, model.Concurrency); got != "Main 3 6 1 4\n" {
		t.Errorf("got %s", got)
	}
	if parsed, problems := load.Files(path, nil); len(parsed) != 3 || parsed[0].Source.Name != path || len(problems) > 0 {
		t.Errorf("got %d files, %v", len(parsed), problems)
	}
}

func TestALinkIsTheFileThatItNames(t *testing.T) {
	path := write(t, files{"main.flow": "import \"a.flow\"\nimport \"link.flow\"", "a.flow": "const A = 1"})
	if err := os.Symlink("a.flow", filepath.Join(filepath.Dir(path), "link.flow")); err != nil {
		t.Skip(err)
	}
	if model := mustLoad(t, path, typecheck.Options{}); len(model.Files) != 2 {
		t.Errorf("got %d files", len(model.Files))
	}
}

func TestEachProblemGivesOneError(t *testing.T) {
	half := strings.Repeat(" ", load.MaxBytes/2)
	for name, c := range map[string]struct {
		files files
		code  diag.Code
		says  string
	}{
		"no root":   {files{}, load.Unreadable, "main.flow: "},
		"no import": {files{"main.flow": "import \"gone.flow\"\nconst A = FromGone"}, load.Unreadable, "main.flow:1:8: cannot read"},
		"folder":    {files{"main.flow": `import "parts"`, "parts/a.flow": ""}, load.Unreadable, "parts: "},
		"cycle":     {files{"main.flow": `import "a.flow"`, "a.flow": `import "main.flow"`}, load.ImportCycle, "a.flow -> "},
		"size":      {files{"main.flow": "import \"a.flow\"\nimport \"b.flow\"" + half, "a.flow": half}, typecheck.TooLarge, "2 MiB"},
		"bounds":    {files{"main.flow": "import \"a.flow\"\nimport \"b.flow\"", "a.flow": "crashes 1", "b.flow": "crashes 2"}, typecheck.Duplicate, "twice"},
	} {
		_, problems := load.Model(write(t, c.files), typecheck.Options{}, nil)
		if len(problems) != 1 || problems[0].Code != c.code || !strings.Contains(problems[0].String(), c.says) {
			t.Errorf("%s: got\n%s", name, problems.Text(false))
		}
	}
}

func TestEndlessImportsStop(t *testing.T) {
	reads := 0
	parsed, problems := load.Files("0.flow", func(string) ([]byte, error) {
		reads++
		return fmt.Appendf(nil, "import \"%d.flow\"\nimport \"other%[1]d.flow\"", reads), nil
	})
	if len(parsed) != load.MaxFiles || len(problems) != 1 || problems[0].Code != typecheck.TooLarge {
		t.Errorf("got %d files and\n%s", len(parsed), problems.Text(false))
	}
}

func TestHash(t *testing.T) {
	const main, part = "import \"part.flow\"\nconst N = 1\n", "const M = 1\n"
	hash := func(main, part string, opts typecheck.Options) string {
		return mustLoad(t, write(t, files{"main.flow": main, "part.flow": part}), opts).Hash()
	}
	var none typecheck.Options
	base := hash(main, part, none)
	for name, same := range map[string]string{
		"another folder":   hash(main, part, none),
		"saved on Windows": hash(diag.ByteOrderMark+strings.ReplaceAll(main, "\n", "\r\n"), strings.TrimSpace(part), none),
		"the same value":   hash(main, part, typecheck.Options{Defines: files{"N": "1"}, Concurrency: new(2)}),
	} {
		if same != base {
			t.Errorf("%s changes the hash", name)
		}
	}
	seen := files{base: "nothing"}
	for name, other := range map[string]string{
		"the root":    hash(main+"state { b: bool }", part, none),
		"an import":   hash(main, part+"state { b: bool }", none),
		"a constant":  hash(main, part, typecheck.Options{Defines: files{"N": "2"}}),
		"concurrency": hash(main, part, typecheck.Options{Concurrency: new(1)}),
		"crashes":     hash(main, part, typecheck.Options{Crashes: new(1)}),
		"serial":      hash(main, part, typecheck.Options{Serial: true}),
	} {
		if seen[other] != "" {
			t.Errorf("changing %s gives the same hash as changing %s", name, seen[other])
		}
		seen[other] = name
	}
}

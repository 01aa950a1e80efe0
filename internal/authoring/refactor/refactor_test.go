package refactor

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/internal/flowtest"
)

type files map[string]string

func (f files) workspace() Workspace {
	return Workspace{Paths: slices.Sorted(maps.Keys(f)), Read: func(path string) ([]byte, error) {
		if text, ok := f[filepath.Base(path)]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}}
}

// rename renames what is at the first `at` in a.flow.
func (f files) rename(at, to string) (files, error) {
	w := f.workspace()
	fix, err := w.Rename("a.flow", strings.Index(f["a.flow"], at), to)
	if err != nil {
		return nil, err
	}
	after := files{}
	for name := range f {
		content, _ := w.after(fix)(name)
		after[name] = string(content)
	}
	return after, nil
}

func TestRenameReachesImportsImportersAndSiblings(t *testing.T) {
	before := files{
		"a.flow":       "import \"part.flow\"\naction A() { up = true; mark done }",
		"part.flow":    "state { up: bool } // up\nrecord R { up: bool }\naction P() { mark done }",
		"sibling.flow": "action S() { mark done }\nimport \"part.flow\"\ninvariant I: up",
		"top.flow":     "import \"sibling.flow\"\ninvariant J: up || saw(done)",
		"other.flow":   "state { up: bool }\naction O() { mark done }",
	}
	for _, word := range []string{"up", "done"} {
		want := maps.Clone(before)
		for name, text := range want {
			if name != "other.flow" {
				want[name] = strings.NewReplacer("// up", "// up", "R { up", "R { up", word, "größe").Replace(text)
			}
		}
		if got, err := before.rename(word, "größe"); err != nil || !maps.Equal(got, want) {
			t.Errorf("%s: got %v, %v", word, got, err)
		}
	}
}

func TestRenameRefuses(t *testing.T) {
	const model = "state { up: bool, n: 0..1 }\nenum E { X }\naction A(p: bool) { up = p; n = min(n, 1) }\n"
	for _, c := range []struct{ more, at, to, want string }{
		{"", "up", "if", "cannot be a name"},
		{"", "up", "a b", "cannot be a name"},
		{"", "up", "n", "is taken"},
		{"", "p: bool)", "up", "is taken"},
		{"", "min", "least", "no declared name"},
		{"", "state", "x", "no declared name"},
		{"invariant I: idle", "up", "idle", "would change its meaning"},
		{"invariant I: up &&", "up", "down", "an error hides what it means at a.flow:4:14"},
	} {
		if _, err := (files{"a.flow": model + c.more}).rename(c.at, c.to); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s to %s: got %v, want %s", c.at, c.to, err, c.want)
		}
	}
	if _, err := (files{"a.flow": model + "invariant I(p: bool): p &&"}).rename("p: bool)", "q"); err != nil {
		t.Errorf("an error elsewhere stopped the renaming of a local: %v", err)
	}
}

// Rename checks its own result, so a mention that it missed would make it refuse.
func TestEveryDeclaredNameCanBeRenamed(t *testing.T) {
	for _, file := range flowtest.Files(t, "../../../testdata/cases", "../../../typecheck/testdata/everything.flow") {
		w := Workspace{Paths: []string{file.Name}}
		model := Workspace{}.check(file.Name, nil)
		for name := range model.Defs {
			if name.File != model.Files[0].Source {
				continue
			}
			if _, err := w.Rename(file.Name, name.Start, "Fresh"); err != nil {
				t.Errorf("%s: %v", name.Location(), err)
			}
		}
	}
}

func TestWriteFrame(t *testing.T) {
	const state = "state { a: bool, b: bool, c: bool }\n"
	for before, want := range map[string]string{
		"block B() { a = b }":                          "block B() reads b writes a { a = b }",
		"block B() -> bool when c { return a }":        "block B() -> bool reads a, c writes none when c { return a }",
		"action B() writes c { a = !a }":               "action B() reads none writes a { a = !a }",
		"block B() // c\n  when c\n  reads a\n{}":      "block B() // c\n  when c\n  reads c\n  writes none\n{}",
		"block B() reads b writes a { a = b }":         "",
		"block B() reads b writes a, c { a = b; c = }": "",
		"flow B() {}": "",
	} {
		model, got := Workspace{}.check("a.flow", files{"a.flow": state + before}.workspace().Read), ""
		if fix := WriteFrame(model.Behaviours[0]); fix != nil {
			got = strings.TrimPrefix(fix.Apply(model.Files[0].Source), state)
		}
		if got != want {
			t.Errorf("%q became %q, want %q", before, got, want)
		}
	}
}

func TestNameAtEitherEnd(t *testing.T) {
	tree := Workspace{}.check("a.flow", files{"a.flow": "const Abc = 1"}.workspace().Read).Files[0]
	want := tree.Decls[0].(*ast.ConstDecl).Name
	if NameAt(tree, 6) != want || NameAt(tree, 9) != want || NameAt(tree, 10) != nil {
		t.Error("a cursor belongs to the name that it touches")
	}
}

func TestRenameLeavesYAMLAlone(t *testing.T) {
	before := files{
		"a.flow": "import \"b.yaml\"\nflow F(d: data) { first(d) }",
		"b.yaml": "name: b\nentry: first\nnodes:\n  - {id: first, step: noop}\n",
	}
	if _, err := before.rename("first", "second"); err == nil || !strings.Contains(err.Error(), "no .flow file") {
		t.Errorf("got %v", err)
	}
}

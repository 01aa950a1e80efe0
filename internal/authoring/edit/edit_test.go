package edit_test

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/internal/authoring/edit"
	"github.com/fgc/fgc/internal/flowtest"
)

func inMemory(texts map[string]string) edit.Files {
	return edit.Files{
		Paths: func() []string { return slices.Sorted(maps.Keys(texts)) },
		Read: func(path string) ([]byte, error) {
			if text, ok := texts[path]; ok {
				return []byte(text), nil
			}
			return nil, fs.ErrNotExist
		},
	}
}

func apply(text string, operations ...edit.Operation) (string, error) {
	changed, err := edit.Apply(context.Background(), inMemory(map[string]string{"m.flow": text}), "m.flow", operations)
	if err != nil {
		return "", err
	}
	return changed["m.flow"], nil
}

func parse(t *testing.T, text string) (operations []edit.Operation) {
	t.Helper()
	if err := json.Unmarshal([]byte("["+text+"]"), &operations); err != nil {
		t.Fatal(err)
	}
	return operations
}

func TestOperations(t *testing.T) {
	for _, c := range [][3]string{
		{"", `{"op":"add","text":"const N = 1"}`, "const N = 1\n"},
		{"const  A = 1 // one", `{"op":"add","text":"const B = 2","after":"A"}`, "const  A = 1 // one\n\nconst B = 2"},
		{"// Doc.\nconst A = 1\n", `{"op":"add","text":"const B = 2","before":"A"}`, "const B = 2\n\n// Doc.\nconst A = 1\n"},
		{"// Doc.\nconst A = 1 // one\n", `{"op":"replace","name":"A","text":"const A = 2"}`, "// Doc.\nconst A = 2 // one\n"},
		{"// Old.\nconst A = 1\n", `{"op":"replace","name":"A","text":"// New.\nconst A = 2"}`, "// New.\nconst A = 2\n"},
		{"// Head.\n\n// Doc.\nconst  A = 1 // one\n\nconst B = 2\n", `{"op":"remove","name":"A"}`, "// Head.\n\nconst B = 2\n"},
		{"const A = 1 // one\nconst B = 2\n", `{"op":"remove","name":"B"}`, "const A = 1 // one\n"},
		{"enum E { A, B, C }\n", `{"op":"remove","name":"E.A"},{"op":"remove","name":"C"}`, "enum E { B }\n"},
		{"enum E { A, C }\n", `{"op":"add_member","name":"E","text":"B","before":"C"},{"op":"add_member","name":"E","text":"D"}`, "enum E { A, B, C, D }\n"},
		{"const N = 1 /* why */ // more\n", `{"op":"set_constant","name":"N","text":"2 + 2"}`, "const N = 2 + 2 /* why */ // more\n"},
		{"crashes 0\n", `{"op":"set_constant","name":"crashes","text":"1"},{"op":"set_constant","name":"concurrency","text":"3"}`, "crashes 1\n\nconcurrency 3\n"},
		{"state {\n\ta: bool // first\n}\n", `{"op":"add_field","text":"b: bool"}`, "state {\n\ta: bool // first\n\tb: bool\n}\n"},
		{"record R {}\n", `{"op":"add_field","name":"R","text":"b: bool"},{"op":"add_field","text":"r: R"}`, "record R {\n  b: bool\n}\n\nstate {\n  r: R\n}\n"},
		{"flow F() {}\n", `{"op":"add_clause","name":"F","text":"limit 1"},{"op":"add_clause","name":"F","text":"budget 2"},{"op":"remove_clause","name":"F","match":"limit"}`, "flow F() budget 2 {}\n"},
		{"flow F() { A(); A() }\n", `{"op":"insert_statement","name":"F","text":"B()","before":"A","occurrence":2}`, "flow F() { A(); B(); A() }\n"},
		{"flow  F() { A() }\n", `{"op":"replace_statement","name":"F","match":"A ( )","text":"B() // why"}`, "flow  F() { B() // why\n }\n"},
		{"flow  F() {\n  if x {\n    // Why.\n    A()\n  }\n}", `{"op":"replace_statement","name":"F","match":"A","text":"if y {\n  B()\n}"}`, "flow  F() {\n  if x {\n    // Why.\n    if y {\n      B()\n    }\n  }\n}"},
		{"flow F() {\n  // Both.\n  A() // first\n  B()\n}\n", `{"op":"remove_statement","name":"F","match":"A"}`, "flow F() {\n  // Both.\n  B()\n}\n"},
		{"intent {\n  risk retry\n}\n", `{"op":"insert_statement","name":"intent","text":"harm \"cost\""}`, "intent {\n  risk retry\n  harm \"cost\"\n}\n"},
		{"block A(x: bool) { let y = x; mark m } // x\n", `{"op":"rename","name":"A.x","to":"z"},{"op":"rename","name":"m","to":"n"}`, "block A(z: bool) { let y = z; mark n } // x\n"},
		{"model A\nflow A() {}\nscenario A {}\n", `{"op":"rename","name":"model","to":"M"},{"op":"remove","name":"scenario A"}`, "model M\nflow A() {}\n"},
		{"block A( {\n}\nconst N = 1\n", `{"op":"replace","name":"A","text":"block A() {}"}`, "block A() {}\nconst N = 1\n"},
	} {
		for name, spell := range map[string]func(string) string{
			"plain":   func(s string) string { return s },
			"windows": func(s string) string { return diag.ByteOrderMark + strings.ReplaceAll("//\n\n"+s, "\n", "\r\n") },
		} {
			if got, err := apply(spell(c[0]), parse(t, c[1])...); err != nil || got != spell(c[2]) {
				t.Errorf("%s %s: got %q, %v; want %q", name, c[1], got, err, spell(c[2]))
			}
		}
	}
}

func TestFailuresNameTheOperation(t *testing.T) {
	const text = "const N = 1\nblock Pay() { mark a; mark b }\nscenario Pay {}\nblock Go() { mark a; mark a }\n"
	for operation, want := range map[string]string{
		`{"op":"explode"}`:                                                  "no such operation",
		`{"op":"remove"}`:                                                   `"name" is missing`,
		`{"op":"remove","name":"N","text":"x"}`:                             `"text" does not belong`,
		`{"op":"remove","name":"Pay"}`:                                      `"block Pay" on line 2, "scenario Pay" on line 3`,
		`{"op":"remove","name":"block Pey"}`:                                "did you mean block Pay?",
		`{"op":"remove","name":"a"}`:                                        "can only be renamed",
		`{"op":"rename","name":"N","to":"Go"}`:                              "cannot rename N to Go",
		`{"op":"add","text":"const M ="}`:                                   "the text is not declarations",
		`{"op":"add","text":"/* const M = 1"}`:                              "the text is not declarations",
		`{"op":"set_constant","name":"N","text":"1\nconst M = 2"}`:          "another declaration",
		`{"op":"insert_statement","name":"Go","text":"}\nblock Other() {"}`: "another declaration",
		`{"op":"insert_statement","name":"N","text":"mark c"}`:              "has no statements",
		`{"op":"remove_statement","name":"Go","match":"mark a"}`:            "an occurrence from 1 to 2",
		`{"op":"remove_statement","name":"Go","match":"ma"}`:                "it has `mark a` on line 4",
		`{"op":"add_member","name":"N","text":"A"}`:                         "const N is no enum",
	} {
		got, err := apply(text, parse(t, `{"op":"set_constant","name":"N","text":"2"},`+operation)...)
		if failure, ok := errors.AsType[*edit.Failure](err); !ok || failure.Index != 1 || got != "" || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, %v; want %q", operation, got, err, want)
		}
	}
}

func TestRenameReachesImporters(t *testing.T) {
	dir := t.TempDir()
	part, whole := filepath.Join(dir, "part.flow"), filepath.Join(dir, "whole.flow")
	files := inMemory(map[string]string{part: "const N = 1\n", whole: "import \"part.flow\"\nconst M = N // N\n"})
	changed, err := edit.Apply(context.Background(), files, part, parse(t, `{"op":"rename","name":"N","to":"K"},{"op":"rename","name":"K","to":"L"}`))
	want := []string{"const L = 1\n", "import \"part.flow\"\nconst M = L // N\n"}
	if err != nil {
		t.Fatal(err)
	}
	if got := slices.Sorted(maps.Values(changed)); !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

// In every example, taking any declaration or statement out and putting it back gives the same tree, and removing
// it loses no comment but its own.
func TestEveryPartCanBePutBack(t *testing.T) {
	t.Parallel()
	for _, source := range flowtest.Files(t, "../../../examples") {
		file, _ := grammar.Parse(source)
		same := func(operations ...edit.Operation) {
			t.Helper()
			text, err := apply(source.Text, operations...)
			after, _ := grammar.Parse(diag.NewFile("", text))
			if diff := cmp.Diff(flowtest.Shape(file), flowtest.Shape(after)); err != nil || diff != "" || len(after.Comments) < len(file.Comments) {
				t.Fatalf("%s %+v: %v\n%s\n%s", source.Name, operations, err, diff, text)
			}
		}
		for i, decl := range file.Decls {
			part := edit.Declared(decl)
			if part.Name == "" {
				continue
			}
			same(edit.Operation{Op: "replace", Name: part.String(), Text: edit.Documented(file, part).Source()})
			if i > 0 && edit.Declared(file.Decls[i-1]).Name != "" && !strings.Contains(source.Line(source.LineOf(decl.Where().End)), "//") {
				same(edit.Operation{Op: "remove", Name: part.String()},
					edit.Operation{Op: "add", Text: edit.Documented(file, part).Source(), After: edit.Declared(file.Decls[i-1]).String()})
			}
			ast.Inspect(decl, func(node ast.Node) bool {
				if body, ok := node.(*ast.Body); ok && len(body.Stmts) > 0 {
					match := body.Stmts[len(body.Stmts)/2].Where().Source()
					for _, beside := range []edit.Operation{{Before: match}, {After: match}} {
						beside.Op, beside.Name, beside.Text, beside.Occurrence = "insert_statement", part.String(), "Probe()", 1
						same(beside, edit.Operation{Op: "remove_statement", Name: part.String(), Match: "Probe()"})
					}
				}
				return true
			})
		}
	}
}

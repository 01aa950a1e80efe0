package format

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/internal/flowtest"
)

func samples(t testing.TB) []*diag.File {
	return flowtest.Files(t, "../../testdata/cases", "../testdata", "../../typecheck/testdata/everything.flow")
}

func TestStyle(t *testing.T) {
	for name, c := range map[string]struct{ in, want string }{
		"empty":       {" \n\n", ""},
		"spaces":      {"func f( a:0 .. 3 , )->bool=! ( a<-1 )&&a in{ 1,2 }", "func f(a: 0..3) -> bool = !(a < -1) && a in {1, 2}\n"},
		"types":       {"type T=map [ K ] list [ V ? ,2 ]", "type T = map[K]list[V?, 2]\n"},
		"tall body":   {"flow F()\n{ A();B()\n\n\n\tC(); }", "flow F() {\n  A()\n  B()\n\n  C()\n}\n"},
		"flat body":   {"flow F(){A();B();};flow G(){\n}", "flow F() { A(); B() }\nflow G() {}\n"},
		"else":        {"flow F() {\nif a {\nA()\n}\nelse { B() }\n}", "flow F() {\n  if a {\n    A()\n  } else { B() }\n}\n"},
		"header":      {"block B()\nwhen a\n&& b {}", "block B()\n  when a\n    && b\n{}\n"},
		"fields":      {"record R { a: T; b: T, }\nstate {\na: T, b: T,\n}", "record R { a: T, b: T }\nstate {\n  a: T\n  b: T\n}\n"},
		"members":     {"enum E { A,B,\nC }", "enum E {\n  A, B\n  C\n}\n"},
		"arguments":   {"const C = f(\n1,\n2,\n)", "const C = f(\n  1,\n  2,\n)\n"},
		"comments":    {"\n// a\n\n\nstate { // b\n\nx: T // c  \nlong: T// d\n// e\n}\n/* f */", "// a\n\nstate { // b\n  x: T    // c\n  long: T // d\n  // e\n}\n/* f */\n"},
		"brace stays": {"flow F() // c\n{}", "flow F() // c\n{}\n"},
		"windows":     {"\uFEFFserial\r\n/* a\r\nb */\nserial", "\uFEFFserial\r\n/* a\r\nb */\r\nserial\r\n"},
	} {
		if got, problems := Source(diag.NewFile(name, c.in)); got != c.want || problems != nil {
			t.Errorf("%s: %v\n%s", name, problems, cmp.Diff(c.want, got))
		}
	}
}

func TestBrokenFileIsUntouched(t *testing.T) {
	const text = "flow   F( {"
	if got, problems := Source(diag.NewFile("f", text)); got != text || !problems.HasErrors() {
		t.Errorf("got %q, %v", got, problems)
	}
}

func TestOurModelsAreFormatted(t *testing.T) {
	for _, file := range flowtest.Files(t, "../..") {
		path := filepath.ToSlash(file.Name)
		if strings.Contains(path, "/testdata/") && !strings.HasSuffix(path, "grammar/testdata/everything.flow") {
			continue
		}
		if got, problems := Source(file); got != file.Text || problems != nil {
			t.Errorf("%s needs `fgc fmt -w`: %v\n%s", path, problems, cmp.Diff(file.Text, got))
		}
	}
}

// checkFormatting reports whether the text parsed, and so whether anything was checked.
func checkFormatting(t *testing.T, text string) bool {
	t.Helper()
	file := diag.NewFile("before", text)
	once, problems := Source(file)
	if problems != nil {
		return false
	}
	before, _ := grammar.Parse(file)
	after, problems := grammar.Parse(diag.NewFile("after", once))
	if problems != nil || flowtest.Shape(before) != flowtest.Shape(after) {
		t.Fatalf("the meaning changed: %v\n%q\n%q", problems, text, once)
	}
	same := func(a, b ast.Comment) bool {
		return slices.Equal(strings.Fields(a.Source()), strings.Fields(b.Source()))
	}
	if !slices.EqualFunc(before.Comments, after.Comments, same) {
		t.Fatalf("the comments changed:\n%q\n%q", text, once)
	}
	if twice, _ := Source(after.Source); twice != once {
		t.Fatalf("a second run changed it:\n%s", cmp.Diff(once, twice))
	}
	return true
}

func TestScrambledLayoutsKeepMeaningAndComments(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	noise := []string{" ", "\t", "\n", "\n\n\n", "\r\n", ";", ",", "// c\n", "\n// c\n", "/* c */", "/* c\n */", "\n/* c */ "}
	checked := 0
	for _, file := range samples(t) {
		tree, _ := grammar.Parse(file)
		for _, decl := range tree.Decls {
			text := decl.Where().Source()
			for range 40 {
				tokens, _ := grammar.Scan(diag.NewFile("", text))
				at := tokens[random.IntN(len(tokens))].End()
				if next := text[:at] + noise[random.IntN(len(noise))] + text[at:]; checkFormatting(t, next) {
					text = next
					checked++
				}
			}
		}
	}
	if checked < 5000 {
		t.Errorf("only %d layouts parsed", checked)
	}
}

func FuzzSource(f *testing.F) {
	for _, file := range samples(f) {
		tree, _ := grammar.Parse(file)
		for _, decl := range tree.Decls {
			f.Add(decl.Where().Source())
		}
	}
	f.Fuzz(func(t *testing.T, text string) { checkFormatting(t, text) })
}

func BenchmarkSource(b *testing.B) {
	file := diag.NewFile("long.flow", flowtest.Long(5000))
	for b.Loop() {
		Source(file)
	}
}

package grammar

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/internal/flowtest"
)

func samples(t testing.TB) []*diag.File { return flowtest.Files(t, "testdata", "../testdata/cases") }

func parseCleanly(t *testing.T, text string) *ast.File {
	t.Helper()
	tree, problems := Parse(diag.NewFile("m.flow", text))
	for _, d := range problems {
		t.Fatalf("%s: %s, in\n%s", d.Span.Location(), d.Message, text)
	}
	checkSpans(t, tree)
	return tree
}

// checkSpans requires each node's children to lie inside it, in order.
func checkSpans(t *testing.T, parent ast.Node) {
	from := parent.Where().Start
	ast.Inspect(parent, func(child ast.Node) bool {
		if child == parent {
			return true
		}
		span := child.Where()
		if span.File == nil || span.Start < from || span.End < span.Start || span.End > parent.Where().End {
			t.Fatalf("%T at %d..%d is out of place in %T %q", child, span.Start, span.End, parent, parent.Where().Source())
		}
		from = span.End
		checkSpans(t, child)
		return false
	})
}

func TestEncodingsGiveTheSameTree(t *testing.T) {
	for _, file := range samples(t) {
		windows := diag.ByteOrderMark + strings.NewReplacer("\n  ", "\r\n\t", "\n", "\r\n").Replace(strings.TrimSpace(file.Text))
		if flowtest.Shape(parseCleanly(t, file.Text)) != flowtest.Shape(parseCleanly(t, windows)) {
			t.Errorf("%s differs with a BOM, CRLF and tabs", file.Name)
		}
	}
}

func TestInspectReachesEveryNode(t *testing.T) {
	for _, file := range samples(t) {
		tree, visited := parseCleanly(t, file.Text), 0
		ast.Inspect(tree, func(node ast.Node) bool {
			if _, isName := node.(*ast.Ident); !isName {
				visited++
			}
			return true
		})
		if nodes := strings.Count(flowtest.Shape(tree), "("); visited != nodes {
			t.Errorf("%s: visited %d of %d nodes", file.Name, visited, nodes)
		}
	}
}

func TestGrouping(t *testing.T) {
	unparen := strings.NewReplacer("(Paren X=", "", ")", "")
	for text, grouped := range map[string]string{
		"a implies b implies c || d && e": "a implies (b implies (c || (d && e)))",
		"a - b - c * d & e | f":           "((a - b) - ((c * d) & e)) | f",
		"!a.b[c] == -d":                   "(!((a.b)[c])) == (-d)",
		"a + 1 in 0..n - 1 && b":          "((a + 1) in 0..(n - 1)) && b",
		"a && forall x in s | t: b || c":  "a && (forall x in (s | t): (b || c))",
		"count + sum":                     "(count) + (sum)",
		"a || b |> F":                     "(a || b) |> F",
		"a &&\n b\n || (c\n + d)":         "(a && b) || (c + d)",
	} {
		got, want := parseCleanly(t, "const C = "+text), parseCleanly(t, "const C = "+grouped)
		if unparen.Replace(flowtest.Shape(got)) != unparen.Replace(flowtest.Shape(want)) {
			t.Errorf("%s is not %s: %s", text, grouped, flowtest.Shape(got))
		}
	}
}

func TestShapes(t *testing.T) {
	for text, want := range map[string]string{
		"const C = 010":                                  "(IntLit Value=10)",
		"const C = -9223372036854775808":                 "Value=(IntLit Value=-9223372036854775808)",
		"type T = map[K]0..3?":                           "Elem=(OptionalType Elem=(Range",
		"const C = x |> A |> B":                          "(Call Fun=B Args=(Arg Value=(Call Fun=A Args=(Arg Value=x) Piped=true)) Piped=true)",
		"goal G: p leadsto q within 2":                   "Premise=p Cond=q Within=(IntLit Value=2)",
		"action A(x in set[T]) {}":                       "Domain=(CollectionType",
		"state { set: T }\naction A(x in set[T]) {}":     "Domain=(Index X=set",
		"action A(x in list[0], y in list[T, 2]) {}":     "(Index X=list Index=(IntLit))), (Param Name=y Domain=(CollectionType",
		"block B() reads none writes reads {}":           "(Clause Keyword=reads), (Clause Keyword=writes Names=reads)",
		"flow F() limit 1 each budget 2 aborts {}":       "Each=true), (Clause Keyword=budget Value=(IntLit Value=2) Aborts=true)",
		"scenario S { expect some == 1; expect some a }": "X=some Y=(IntLit Value=1))), (Expect Kind=some Cond=a)",
		"state { owner: T = a world owner owner }":       "Name=owner Type=T Init=a Owner=owner World=true",
		"block B() { return\n A() }":                     "(Return), (ExprStmt",
	} {
		if got := flowtest.Shape(parseCleanly(t, text)); !strings.Contains(got, want) {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestOnlyReservedWordsAreReserved(t *testing.T) {
	if !slices.IsSorted(ReservedWords) {
		t.Fatal("ReservedWords is searched by halves")
	}
	const model = "state {\n@: @\n}\nenum @ { @ }\nblock @(@: @) -> @ reads @\nwhen @ {\nlet @ = @.@\n@ = @[@]\n@(@: @)\n" +
		"for @ in @ { mark @ }\nif @ { return @ }\nmatch @ {\n@ => {}\n}\n}\ninvariant @: @\nscenario @ {\n@()\nexpect @\n}"
	others := strings.Fields("count sum map set list bag and not each aborts owner append sealed world within with " +
		"some violation review because unless caught by after before crash elif go package 名前")
	for _, word := range slices.Concat(DeclarationWords, StatementWords, ClauseWords, IntentWords, others) {
		if IsName(word) {
			parseCleanly(t, strings.ReplaceAll(model, "@", word))
		}
	}
}

func TestDocumentation(t *testing.T) {
	tree := parseCleanly(t, "// no\n\n// one\n// two\nconst A = 1 // no\nconst B = 1\n/** three\n * four */\nconst C = 1")
	for i, want := range []string{"one\ntwo", "", "three\nfour"} {
		if got := tree.Decls[i].(*ast.ConstDecl).Doc; got != want {
			t.Errorf("declaration %d has %q, want %q", i, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, file := range samples(f) {
		for part := range strings.SplitSeq(file.Text, "\n\n") {
			f.Add(part)
		}
	}
	f.Fuzz(func(t *testing.T, text string) { checkAnyText(t, text) })
}

func checkAnyText(t *testing.T, text string) diag.List {
	file := diag.NewFile("m.flow", text)
	tree, problems := Parse(file)
	checkSpans(t, tree)
	if shape := flowtest.Shape(tree); len(problems) == 0 && strings.Contains(shape, "(Bad") && !strings.Contains(text, "Bad") {
		t.Fatalf("no error for %s", shape)
	}
	for _, d := range problems {
		if d.Span.End > len(text) || d.Span.Start > d.Span.End || strings.Contains(d.Message, "expected something else") {
			t.Fatalf("bad diagnostic %+v", d)
		}
		if d.Fix != nil {
			d.Fix.Apply(file)
		}
	}
	return problems
}

func BenchmarkParse(b *testing.B) {
	for _, lines := range []int{300, 5000} {
		b.Run(fmt.Sprint(lines, "lines"), func(b *testing.B) {
			file := diag.NewFile("long.flow", flowtest.Long(lines))
			for b.Loop() {
				Parse(file)
			}
		})
	}
}

// BenchmarkFirstParse includes building the rules for every form of the syntax.
func BenchmarkFirstParse(b *testing.B) {
	file := flowtest.Files(b, "testdata")[0]
	for b.Loop() {
		idleRules.Get()
		Parse(file)
	}
}

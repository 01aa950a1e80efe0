package typecheck_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/fgc/fgc/codegen"
	"github.com/fgc/fgc/typecheck"
)

// checkAnything holds for any text: nothing panics, diagnostics can be shown and their fixes applied, and a model
// without errors has full tables and can be handed to the lowering.
func checkAnything(t *testing.T, source string) {
	defer func() {
		if t.Failed() {
			t.Log(source)
		}
	}()
	model, problems := check(source, typecheck.Options{})
	problems.Text(false)
	for _, d := range problems {
		if d.Fix != nil && d.Span.File != nil {
			d.Fix.Apply(d.Span.File)
		}
	}
	if !problems.HasErrors() {
		requireFullTables(t, model)
		codegen.Compile(model, codegen.Options{})
	}
}

func seedModels(t testing.TB) (sources []string) {
	comment := regexp.MustCompile(`(?m)^//.*\n|/\*.*?\*/`)
	for _, path := range append(goodModels(t), glob(t, "testdata/errors/*.flow")...) {
		sources = append(sources, comment.ReplaceAllString(readFile(t, path), ""))
	}
	return sources
}

func FuzzCheck(f *testing.F) {
	for _, source := range seedModels(f) {
		f.Add(source)
	}
	f.Fuzz(checkAnything)
}

// swapWords replaces a few words with others from the same model. Unlike a change of bytes, that mostly still parses.
func swapWords(source string, seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	word := regexp.MustCompile(`\w+`)
	for range 1 + random.IntN(2) {
		places := word.FindAllStringIndex(source, -1)
		at, from := places[random.IntN(len(places))], places[random.IntN(len(places))]
		replacement := source[from[0]:from[1]]
		if oddities := strings.Fields("none {} [] any idle (1/0) {none} [[]] 0..1 bool data -1"); random.IntN(4) == 0 {
			replacement = oddities[random.IntN(len(oddities))]
		}
		source = source[:at[0]] + replacement + source[at[1]:]
	}
	return source
}

func FuzzSwappedWords(f *testing.F) {
	sources := seedModels(f)
	for seed := range uint64(200) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) { checkAnything(t, swapWords(sources[seed%uint64(len(sources))], seed)) })
}

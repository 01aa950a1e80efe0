// Package difftest generates small, well-typed models that between them use all that a search gives meaning to. Its
// tests hold every engine and reduction against a naive interpreter of the syntax tree, which shares no code with the
// lowering. They try a few hundred seeds, and .ci/random.sh tries thousands. For others, with the first failure cut
// down to a few lines:
//
//	go test ./codegen/internal/difftest -run GeneratedModels -first 100000 -seeds 5000
//
// A new construct needs three things. The generator writes it: see statements, operation and Generate, and add a
// theme if an even mix would seldom make it matter. The oracle, in oracle_*_test.go, gives it meaning. A floor in
// tally_test.go says that it really ran.
package difftest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// Generate returns the source of a model. The same seed gives the same model.
func Generate(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0x666763))}
	g.chooseStyle()
	g.declareTypes()
	g.seedPool()
	g.declareState()
	g.declareTheme()
	g.declareFuncs()
	g.declareBehaviours()
	g.declareBounds()
	g.declareProperties()
	g.declareScenarios()
	g.line("model Seed%d", seed)
	if g.chance(20) {
		return g.inFiles()
	}
	return g.text.String()
}

// style switches features on for a whole model. A mix of everything in each model would fault at once, or be too
// large, and so never reach what lies deeper.
type style struct {
	theme                                             theme
	risk                                              int // the percentage of operations left unguarded
	depth                                             int // of expressions
	ids, wide, collections, flows, contracts, crashes bool
	failures, progress                                bool
	// sparse keeps the rest of a model small, where its theme brings state and steps of its own.
	sparse bool
}

type generator struct {
	*rand.Rand
	style
	text   strings.Builder
	indent int
	names  int
	// declarationStarts has the offsets in text at which top-level declarations begin.
	declarationStarts []int

	named       []*machine.Type // the enums, ids and records
	pool        []*machine.Type // types are reused, so that values can flow from one place to another
	constants   []variable
	fields      []variable
	automaton   variable
	funcs       []callable
	blocks      []callable // and procs
	transitions []callable
	marks       []string // those made so far
	failMarks   []string

	scope
}

// variable is a field, constant or local.
type variable struct {
	name    string
	t       *machine.Type
	mutable bool
	sealed  bool
}

type callable struct {
	name       string
	params     []variable
	result     *machine.Type
	proc       bool
	readsState bool
	fails      bool
}

// scope is what the code being written may see and do.
type scope struct {
	locals                        []variable
	result                        *machine.Type
	state, calls, history         bool // read fields; call blocks; ask `saw` and `idle`
	old, scenario                 bool
	mayFail, mayReturn, mayChoose bool
	inLoop                        bool
	failed                        *bool
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) risky() bool { return g.chance(g.risk) }

func (g *generator) between(lo, hi int) int { return lo + g.IntN(hi-lo+1) }

func pick[T any](g *generator, options ...T) T { return options[g.IntN(len(options))] }

// attempt calls options at random until one applies, which it says by returning some text.
func (g *generator) attempt(options ...func() string) string {
	for _, i := range g.Perm(len(options)) {
		if text := options[i](); text != "" {
			return text
		}
	}
	return ""
}

func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) line(format string, args ...any) {
	if g.indent == 0 && format != "}" {
		g.declarationStarts = append(g.declarationStarts, g.text.Len())
	}
	fmt.Fprintf(&g.text, "%s%s\n", strings.Repeat("  ", g.indent), fmt.Sprintf(format, args...))
}

// braces writes `header { ... }`, whose locals end with it.
func (g *generator) braces(header string, inside func()) {
	g.line("%s {", header)
	outer := g.scope
	g.indent++
	inside()
	g.indent--
	g.scope = outer
	g.line("}")
}

// with evaluates text with one more local in scope.
func (g *generator) with(local variable, text func() string) string {
	outer := g.scope
	g.locals = append(g.locals, local)
	defer func() { g.scope = outer }()
	return text()
}

// pure evaluates text where no block may be called.
func (g *generator) pure(text func() string) string {
	calls := g.calls
	g.calls = false
	defer func() { g.calls = calls }()
	return text()
}

func commas[T any](items []T, format func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = format(item)
	}
	return strings.Join(texts, ", ")
}

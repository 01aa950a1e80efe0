package difftest

import (
	"errors"
	"flag"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/bytecode"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower"
	"github.com/fgc/fgc/codegen/internal/optimise"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/runtime/explore"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

var (
	firstSeed    = flag.Uint64("first", 0, "the first seed")
	seedCount    = flag.Uint64("seeds", 0, "how many models to generate; 0 for a quick run")
	mostStates   = flag.Int("states", 600, "skip a model with more states than this")
	mostFailures = flag.Int("failures", 1, "stop after this many kinds of failure")
	shrink       = flag.Bool("shrink", true, "cut a failing model down")
)

func seeds(quick uint64) (all []uint64) {
	count := *seedCount
	if count == 0 && testing.Short() {
		count = quick / 10
	} else if count == 0 {
		count = quick
	}
	for i := range count {
		all = append(all, *firstSeed+i)
	}
	return all
}

// mismatch is a failure of a class, which shrinking keeps, and its details.
type mismatch struct{ class, details string }

func (m *mismatch) Error() string { return m.class + ": " + m.details }

func mismatchf(class, format string, args ...any) error {
	return &mismatch{class, fmt.Sprintf(format, args...)}
}

func classOf(err error) string {
	if m, ok := errors.AsType[*mismatch](err); ok {
		return m.class
	}
	return ""
}

const illTyped, notLowered = "ill-typed", "not lowered"

func refusal(class string, diagnostics diag.List) error {
	for _, d := range diagnostics {
		if d.Severity == diag.Error {
			return mismatchf(class+" "+string(d.Code), "%v\n%s", d, d.Span.File.Line(d.Span.File.LineOf(d.Span.Start)))
		}
	}
	return nil
}

func checked(source, story string) (*typecheck.Model, error) {
	file, diagnostics := grammar.Parse(diag.NewFile("model.flow", source))
	if err := refusal(illTyped, diagnostics); err != nil {
		return nil, err
	}
	model, diagnostics := typecheck.Check([]*ast.File{file}, typecheck.Options{Scenario: story})
	return model, refusal(illTyped, diagnostics)
}

func lowered(model *typecheck.Model, symmetry bool) (*ir.Program, error) {
	program, diagnostics := lower.Lower(model, lower.Options{NoSymmetry: !symmetry})
	return program, refusal(notLowered, diagnostics)
}

// tally counts what the models exercised, so that the test notices if they stop doing so.
type tally map[string]int

// compare holds a model and each of its scenarios against the oracle.
func compare(source string, most int, seen tally) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = mismatchf("panic "+strings.Map(withoutDigits, fmt.Sprint(r)), "%v\n%s", r, debug.Stack())
		}
	}()
	model, err := checked(source, "")
	if err != nil {
		return err
	}
	err = compareModel(model, "", most, seen)
	for _, scenario := range model.Scenarios {
		if err != nil {
			break
		}
		if model, err = checked(source, scenario.Name); err == nil {
			err = compareModel(model, scenario.Name, most, seen)
		}
	}
	return err
}

func withoutDigits(r rune) rune {
	if '0' <= r && r <= '9' {
		return -1
	}
	return r
}

func compareModel(model *typecheck.Model, story string, most int, seen tally) error {
	program, err := lowered(model, false)
	if err != nil {
		return err
	}
	o := consult(model, story, most)
	if o == nil {
		seen["too large"]++
		return nil
	}
	o.count(seen)
	plain := bytecode.New(program)
	want := Search(plain, 1)
	if err := o.agrees(plain, want, seen); err != nil {
		return err
	}
	if err := o.stepsAgree(plain, want); err != nil {
		return err
	}
	digest, optimised := Digest(plain, 1), optimise.Program(program)
	for i, variant := range []*ir.Program{optimised, optimise.ForCompiler(program)} {
		if got := Digest(bytecode.New(variant), 2+i); got != digest {
			return mismatchf(fmt.Sprint("optimised ", i), "%s\nbut plain, on one thread:\n%s", got, digest)
		}
	}
	if program, err = lowered(model, true); err != nil || program.Schema.Symmetry == nil {
		return err
	}
	reduced := bytecode.New(optimise.Program(program))
	got := Search(reduced, 2)
	if got.RedoWithoutSymmetry {
		return nil
	}
	if seen["symmetry"]++; got.States < want.States {
		seen["reduced"]++
	}
	if m, ok := errors.AsType[*mismatch](o.agrees(reduced, got, tally{})); ok {
		return mismatchf("symmetry "+m.class, "%s", m.details)
	}
	if !slices.Equal(got.Covered, want.Covered) && gaps(reduced, got) != gaps(plain, want) {
		return mismatchf("symmetry gaps", "%s, and without %s", gaps(reduced, got), gaps(plain, want))
	}
	return nil
}

func gaps(m *machine.Machine, result *explore.Result) (text string) {
	for i, point := range m.CoveragePoints {
		if !result.Covered[i] && point.Kind != "" {
			text += fmt.Sprintln(point.Gap)
		}
	}
	return text
}

func (o *oracle) count(seen tally) {
	seen["compared"]++
	seen["states"] += len(o.nodes)
	for name, holds := range map[string]bool{
		"pass": len(o.findings) == 0, "scenario": o.story != "", "uncut": !o.cut, "over 20 states": len(o.nodes) > 20,
		"crash": slices.ContainsFunc(o.nodes, func(n *node) bool { return n.crashes > 0 }),
	} {
		seen[name] += int(machine.Bit(holds))
	}
	for f := range o.findings {
		seen[f.kind()]++
	}
}

// shrunk reports a mismatch on as small a model as shows it.
func shrunk(source string, found error) string {
	class := classOf(found)
	if !*shrink || strings.HasPrefix(class, illTyped) || strings.HasPrefix(class, notLowered) {
		return found.Error()
	}
	source = Shrink(source, func(smaller string) bool { return classOf(compare(smaller, *mostStates, tally{})) == class })
	lines := slices.DeleteFunc(strings.Split(source, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	return fmt.Sprintf("%v\n%s", compare(source, *mostStates, tally{}), strings.Join(lines, "\n"))
}

func TestGeneratedModelsAgreeWithTheOracle(t *testing.T) {
	const quickSeeds = 300
	seen, failures := tally{}, map[string]int{}
	all := seeds(quickSeeds)
	for _, seed := range all {
		source := Generate(seed)
		err := compare(source, *mostStates, seen)
		if err == nil {
			continue
		}
		if failures[classOf(err)]++; failures[classOf(err)] == 1 {
			t.Errorf("seed %d: %s", seed, shrunk(source, err))
		}
		if len(failures) == *mostFailures {
			break
		}
	}
	t.Log(seen, failures)
	if t.Failed() || len(all) < quickSeeds {
		return
	}
	for _, name := range strings.Fields(`pass scenario crash reduced cycle invariant settled stable reachable goal eventually
		requires ensures idempotent assert fault dead_branch unhandled budget stuck expect`) {
		if seen[name] == 0 {
			t.Errorf("no model showed %s", name)
		}
	}
}

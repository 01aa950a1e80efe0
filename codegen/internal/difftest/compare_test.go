package difftest

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/fgc/fgc/codegen/internal/bytecode"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower"
	"github.com/fgc/fgc/codegen/internal/optimise"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/runtime/explore"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// mismatch is a failure of a class, which shrinking keeps, and its details.
type mismatch struct{ class, details string }

// The classes that are no disagreement with the oracle.
const (
	illTyped      = "ill-typed"
	notLowered    = "not lowered"
	importsDiffer = "imports"
)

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

func refusal(class string, diagnostics diag.List) error {
	for _, d := range diagnostics {
		if d.Severity == diag.Error {
			return mismatchf(class+" "+string(d.Code), "%v", d)
		}
	}
	return nil
}

// checked loads a model as the commands do, for one of its scenarios if that is not empty.
func checked(source, scenario string) (*typecheck.Model, error) {
	files := splitFiles(source)
	read := func(path string) ([]byte, error) {
		text, found := files[filepath.ToSlash(path)]
		if !found {
			return nil, fs.ErrNotExist
		}
		return []byte(text), nil
	}
	model, diagnostics := load.Model(rootFile, typecheck.Options{Scenario: scenario}, read)
	return model, refusal(illTyped, diagnostics)
}

func lowered(model *typecheck.Model, options lower.Options) (*ir.Program, error) {
	program, diagnostics := lower.Lower(model, options)
	return program, refusal(notLowered, diagnostics)
}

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
	if err := compareModel(source, model, "", most, seen); err != nil {
		return err
	}
	for _, scenario := range model.Scenarios {
		played, err := checked(source, scenario.Name)
		if err != nil {
			return err
		}
		if err := compareModel(source, played, scenario.Name, most, seen); err != nil {
			return err
		}
	}
	return nil
}

func withoutDigits(r rune) rune {
	if '0' <= r && r <= '9' {
		return -1
	}
	return r
}

// subject is a model that the oracle has explored, with the plainest way in which fgc can search it: unoptimised,
// without symmetry and on one thread.
type subject struct {
	*oracle
	source  string
	program *ir.Program
	plain   *machine.Machine
	result  *explore.Result
	tally   tally
}

// comparisons hold the plain search against the oracle, and then everything else against those two. A new reduction
// or way to search gets one here, and a floor in tally_test.go.
var comparisons = []func(*subject) error{
	func(s *subject) error { return s.agrees(s.plain, s.result, s.tally) },
	func(s *subject) error { return s.stepsAgree(s.plain, s.result) },
	(*subject).stressAgrees,
	(*subject).stopsAgree,
	(*subject).optimiserAgrees,
	(*subject).symmetryAgrees,
	(*subject).importsAgree,
}

func compareModel(source string, model *typecheck.Model, scenario string, most int, seen tally) error {
	program, err := lowered(model, lower.Options{NoSymmetry: true})
	if err != nil {
		return err
	}
	o := consult(model, scenario, most)
	if o == nil {
		seen["too large"]++
		return nil
	}
	seen.countModel(o)
	s := &subject{oracle: o, source: source, program: program, plain: bytecode.New(program), tally: seen}
	s.result = search(s.plain, explore.Options{Threads: 1})
	for _, comparison := range comparisons {
		if err := comparison(s); err != nil {
			return err
		}
	}
	return nil
}

// sameResult searches a machine, and expects the result of another search of it or of an equivalent one.
func (s *subject) sameResult(class string, m *machine.Machine, options explore.Options, want *explore.Result) error {
	got := search(m, options)
	s.tally.countSearch(got.Work)
	if summary(m, got) != summary(m, want) {
		return mismatchf(class, "on %d threads:\n%s\nwant:\n%s", options.Threads, summary(m, got), summary(m, want))
	}
	return nil
}

// stressAgrees tests the threads, the growth of the tables and eviction.
func (s *subject) stressAgrees() error {
	for threads := 1; threads <= 3; threads++ {
		if err := s.sameResult("stress", s.plain, explore.Options{Threads: threads, Stress: true}, s.result); err != nil {
			return err
		}
	}
	return nil
}

// stopsAgree checks that a search which may stop early never passes a model that it should not.
func (s *subject) stopsAgree() error {
	first := search(s.plain, explore.Options{Threads: 2, Stress: true, First: true})
	if len(first.Findings) != min(1, len(s.result.Findings)) {
		return mismatchf("first", "%s\nbut in full:\n%s", summary(s.plain, first), summary(s.plain, s.result))
	}
	if s.result.States < 2 {
		return nil
	}
	limit := s.result.States - 1
	capped := search(s.plain, explore.Options{Threads: 1, MaxStates: limit})
	if capped.Stop != explore.StateCap {
		return mismatchf("cap", "a search that is one state short ends as %v", capped.Stop)
	}
	for i := range capped.Findings {
		name := nameOf(&capped.Findings[i])
		if _, expected := s.findings[name]; !expected && !s.moot(name) {
			return mismatchf("cap", "a search that is one state short finds %s", name)
		}
	}
	// The sample of a stopped search is its whole queue, so this compares the order of the states too.
	return s.sameResult("queue", s.plain, explore.Options{Threads: 3, Stress: true, MaxStates: limit}, capped)
}

// optimised runs a pipeline, and verifies the IR at every stage. That would take half of a quick run's time, nearly
// all of it on a few long models, so those are verified only when the number of seeds is given.
func (s *subject) optimised(pipeline optimise.Pipeline, program *ir.Program) (*machine.Machine, error) {
	const longSource = 2000
	if *seedCount == 0 && len(s.source) > longSource {
		return bytecode.New(pipeline.Run(program)), nil
	}
	program, err := pipeline.RunVerified(program)
	if err != nil {
		return nil, mismatchf("ill-formed IR", "%v", err)
	}
	return bytecode.New(program), nil
}

func (s *subject) optimiserAgrees() error {
	options := explore.Options{Threads: 1}
	forInterpreter, err := s.optimised(optimise.Interpreter, s.program)
	if err != nil {
		return err
	}
	if err := s.sameResult("optimised", forInterpreter, options, s.result); err != nil {
		return err
	}
	forCompiler, err := s.optimised(optimise.Compiler, s.program)
	if err != nil {
		return err
	}
	if err := s.sameResult("optimised for the compiler", forCompiler, options, s.result); err != nil {
		return err
	}
	// Only this form rewrites the labelled routines.
	if eventHash(forCompiler) != eventHash(s.plain) {
		return mismatchf("optimised events", "the trace events differ")
	}
	return nil
}

// importsAgree holds a model of several files against the same declarations in one. The oracle cannot do that, since
// it reads what the loader and the typechecker made of them.
func (s *subject) importsAgree() error {
	if len(s.Files) == 1 {
		return nil
	}
	s.tally["imports"]++
	model, err := checked(joinFiles(s.source), s.scenario)
	if err != nil {
		return err
	}
	program, err := lowered(model, lower.Options{NoSymmetry: true})
	if err != nil {
		return err
	}
	// The order of declarations decides the traces and the layout of a state, so those are left out.
	outline := func(r *explore.Result) string {
		var names []finding
		for i := range r.Findings {
			names = append(names, nameOf(&r.Findings[i]))
		}
		slices.Sort(names)
		return fmt.Sprint(r.States, r.Transitions, r.Depth, names)
	}
	joined := search(bytecode.New(program), explore.Options{Threads: 1})
	if outline(s.result) != outline(joined) {
		return mismatchf(importsDiffer, "%s, but in one file %s", outline(s.result), outline(joined))
	}
	return nil
}

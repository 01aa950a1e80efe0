package conform_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/fgc/fgc/runtime/conform"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/typed"
	"github.com/fgc/fgc/verify"
)

func mustRun(t testing.TB, system *conform.System, options conform.Options) *conform.Result {
	t.Helper()
	r, err := conform.Run(t.Context(), system, options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestSoundCodeIsCoveredWhateverIsHidden(t *testing.T) {
	for _, hidden := range [][]string{nil, {"charges"}, {"seen", "charges"}} {
		b := newBank()
		r := mustRun(t, b.system(loadModel(t, bankModel)), b.options(hidden...))
		if c := r.Coverage; r.Mismatch != nil || len(r.Gaps) > 0 || c.Steps.Total != 7 || c.Crashes.Total != 5 || c.Overlaps.Total != 16 {
			t.Errorf("hiding %v: %s", hidden, r)
		}
	}
}

func TestRoutesAloneCoverAllOnASmallBudget(t *testing.T) {
	b := newBank()
	options := b.options()
	options.Steps = 250
	if r := mustRun(t, b.system(loadModel(t, bankModel)), options); len(r.Gaps) > 0 || r.Steps > 250 {
		t.Error(r)
	}
}

func TestUnsteeredFakesLeaveGaps(t *testing.T) {
	r := mustRun(t, newBank().system(loadModel(t, bankModel)), conform.Options{})
	if !strings.Contains(r.String(), "\nBounds: concurrency ") {
		t.Errorf("the report states no bounds:\n%s", r)
	}
	if r.Mismatch != nil || !strings.Contains(r.String(), "not covered: mark lost") || r.Coverage.Steps.Covered != 7 {
		t.Error(r)
	}
}

func TestABranchThatIsNeverToldApartIsNotCovered(t *testing.T) {
	text := strings.NewReplacer("flow Ask", "// ", "action Refund", "// ").Replace(bankModel)
	b := newBank()
	r := mustRun(t, b.system(loadModel(t, text)), b.options("charges"))
	if r.Mismatch != nil || !strings.Contains(r.String(), "not covered: mark lost") {
		t.Error(r)
	}
}

func TestFaultsAreFoundOnShortestPaths(t *testing.T) {
	for name, c := range map[string]struct {
		inject          func(*bank)
		hidden          []string
		where, observed string
	}{
		"a lost write":   {func(b *bank) { b.claims = false }, nil, "step 2, Pay#1 IsNew", "returns true; no change"},
		"a race":         {func(b *bank) { b.claims = false }, []string{"seen"}, "step 4, Pay#", "returns true; no change"},
		"a crash":        {func(b *bank) { b.afterCrash = func() { b.seen = nil } }, nil, "step 2, Pay#1 IsNew", "seen: {Order"},
		"a panic":        {overriding("Remember", func(*bank, string) error { panic("oh") }), nil, "step 4, Pay#1 Remember", "an error: panic: oh"},
		"a new failure":  {overriding("Remember", func(*bank, string) error { return conform.Mark("timeout") }), nil, "step 4", "fails timeout"},
		"an unknown one": {overriding("Charge", func(*bank, string) error { return conform.Mark("boom") }), nil, "step 3", "an error: boom"},
		"an abort":       {overriding("Charge", func(*bank, string) error { return conform.ErrAborted }), nil, "step 3", "is aborted"},
		"out of range":   {overriding("Charge", func(b *bank, o string) error { b.charges[o] = 7; return nil }), nil, "step 3", "7 is outside 0..2"},
		"a strange id":   {overriding("Charge", func(b *bank, _ string) error { b.charges["Order01"] = 1; return nil }), nil, "step 3", `"Order01" is not`},
		"a hidden write": {overriding("Charge", func(*bank, string) error { return nil }), []string{"charges"}, "step ", ""},
	} {
		for seed := range uint64(5) {
			b := newBank()
			c.inject(b)
			options := b.options(c.hidden...)
			options.Seed = seed
			r := mustRun(t, b.system(loadModel(t, bankModel)), options)
			if m := r.Mismatch; m == nil || !strings.HasPrefix(m.Where(), c.where) || !strings.Contains(m.Observed, c.observed) || len(m.Path) > 5 || m.Flaky {
				t.Errorf("%s, seed %d:\n%s", name, seed, r)
			}
		}
	}
}

func overriding(name string, do func(*bank, string) error) func(*bank) {
	return func(b *bank) { b.override[name] = onOrder(func(o string, _ machine.Value) error { return do(b, o) }) }
}

func TestAMismatchThatDoesNotRecurStillFails(t *testing.T) {
	b, calls := newBank(), 0
	overriding("Remember", func(b *bank, o string) error {
		if calls++; calls == 20 {
			return errors.New("once")
		}
		b.remember(o)
		return nil
	})(b)
	if r := mustRun(t, b.system(loadModel(t, bankModel)), b.options()); r.Mismatch == nil || !r.Mismatch.Flaky {
		t.Error(r)
	}
}

// counter is an adapter for models with one integer, which it may or may not keep.
type counter struct{ n int }

func (c *counter) Reset(initial counter) error { *c = initial; return nil }
func (c *counter) Project() (counter, error)   { return *c, nil }

func (c *counter) system(t *testing.T, text string, steps conform.Steps) *conform.System {
	codec := typed.Record(typed.Field(counts, func(c *counter) *int { return &c.n }))
	return conform.NewSystem(loadModel(t, text).Machine, codec, c, steps)
}

func TestAdaptersWithNothingBehindThemDoNotPass(t *testing.T) {
	var aim conform.Aim
	nothing := func(conform.Call, machine.Value, machine.Value) error { return nil }
	for name, c := range map[string]struct {
		block string
		step  stepFunc
	}{
		"does nothing":    {"block B(x: 0..3) { n = x }", nothing},
		"may do nothing":  {"block B(x: 0..3) { either { n = x } or {} }", nothing},
		"echoes argument": {"block B(x: 0..3) -> 0..3 { n = x; return n }", func(_ conform.Call, args, result machine.Value) error { result.Set(args.Field(0)); return nil }},
		"echoes aim": {"block B(x: 0..3) -> 0..1 { either { n = x; return 0 } or { return 1 } }",
			func(_ conform.Call, _, result machine.Value) error { return counts.Put(result, aim.Choice) }},
	} {
		for _, hidden := range [][]string{nil, {"n"}} {
			system := new(counter).system(t, "state { n: 0..3 = any }\nflow F(x: 0..3) { B(x) }\n"+c.block, conform.Steps{"B": c.step})
			r, err := conform.Run(t.Context(), system, conform.Options{Hidden: hidden, Steer: func(a conform.Aim) { aim = a }})
			if r.Mismatch == nil && !errors.Is(err, conform.ErrVacuous) {
				t.Errorf("%s, hiding %v: %v, %s", name, hidden, err, r)
			}
		}
	}
}

func TestAnAimNeverTellsTheOnlyAnswer(t *testing.T) {
	text := "state { n: 0..1 }\nblock B() { if n == 1 { fail full }; n = 1; mark first; either { mark a } or { mark b } }\nflow F() { try { B() } catch {} }"
	c, aims := new(counter), map[string]bool{}
	system := c.system(t, text, conform.Steps{"B": func(conform.Call, machine.Value, machine.Value) error {
		if c.n == 1 {
			return conform.Mark("full")
		}
		c.n = 1
		return nil
	}})
	mustRun(t, system, conform.Options{Steer: func(a conform.Aim) { aims[fmt.Sprint(a.Marks)] = true }})
	if got := fmt.Sprint(aims); got != "map[[]:true [a]:true [b]:true]" {
		t.Error(got)
	}
}

func TestACrashDoesNotExcuseAMissingLaw(t *testing.T) {
	text := "crashes 9\nstate { n: 0..1 }\nextern block B() { n = 1 - n }\nlaw L after B: n == 1\nflow F() { B() }"
	for _, checks := range []bool{true, false} {
		c := new(counter)
		r := mustRun(t, c.system(t, text, conform.Steps{"B": func(conform.Call, machine.Value, machine.Value) error {
			if c.n = 1 - c.n; checks && c.n != 1 {
				return conform.ErrAborted
			}
			return nil
		}}), conform.Options{})
		if checks != (r.Mismatch == nil) {
			t.Error(r)
		}
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for want, options := range map[string]conform.Options{`no field "sen"`: {Hidden: []string{"sen"}}, "negative": {Steps: -1}} {
		if _, err := conform.Run(t.Context(), newBank().system(loadModel(t, bankModel)), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestReproduce(t *testing.T) {
	model := loadModel(t, bankModel, "Claims", "false")
	found, err := model.Run(t.Context(), verify.Options{Engine: verify.Interpreted})
	if err != nil {
		t.Fatal(err)
	}
	finding := found.Findings[0]
	for _, claims := range []bool{false, true} {
		b := newBank()
		b.claims = claims
		r, err := conform.Reproduce(b.system(model), finding, b.options("seen"))
		if err != nil || r.Reproduced == claims || r.Reproduced && len(r.Path) != len(finding.Trace) {
			t.Errorf("claims %v: %v, %v", claims, r, err)
		}
	}
	b := newBank()
	if _, err := conform.Reproduce(b.system(model), finding, b.options("charges")); err == nil {
		t.Error("a bug was looked for in a hidden field")
	}
	if _, err := conform.Reproduce(b.system(loadModel(t, bankModel)), finding, b.options()); err == nil {
		t.Error("the trace of another model was accepted")
	}
}

// sizes are a small model and a large one: 2 orders and 2 runs of each flow, and 64 orders and 16 runs.
var sizes = map[string][]string{"small": nil, "large": {"Orders", "64", "Runs", "16"}}

func BenchmarkConformance(b *testing.B) {
	for name, defines := range sizes {
		b.Run(name, func(b *testing.B) {
			code := newBank()
			system, options := code.system(loadModel(b, bankModel, defines...)), code.options()
			options.Steps, options.Depth = 500_000, 40+40*len(defines)
			steps := 0
			for b.Loop() {
				r := mustRun(b, system, options)
				if steps += r.Steps; r.Mismatch != nil {
					b.Fatal(r)
				}
			}
			b.ReportMetric(float64(steps)/b.Elapsed().Seconds(), "steps/s")
		})
	}
}

package explore

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/fgc/fgc/runtime/machine"
)

const never = math.MaxUint32

func TestSearchAgreesWithTheTextbook(t *testing.T) {
	findings := 0
	for seed, bits := range []int{3, 13, 24, 33, 47, 63, 64, 65, 128, 131, 700} {
		d := tangle(uint64(seed), bits, min(1<<min(bits, 20), 6000), 700)
		want := d.textbook()
		findings += len(want.ways)
		for _, threads := range []int{1, 2, 5} {
			for _, d.graph = range []bool{false, true} {
				t.Run(fmt.Sprint(bits, threads, d.graph), func(t *testing.T) {
					result := d.search(t, Options{Threads: threads})
					got := textbook{result.States, result.Transitions, result.Depth, map[int][][]uint64{}}
					for _, f := range result.Findings {
						got.ways[f.Violation.Site] = statesOf(f.Trace)
						if steps := f.Trace.Steps; f.Violation.Site != brokenSite && steps[len(steps)-1].Violations[0].Site != f.Violation.Site {
							t.Errorf("the trace of %s does not end in its violation", f.Kind)
						}
					}
					if !reflect.DeepEqual(got, want) {
						t.Errorf("got %v, want %v", got, want)
					}
					if result.Stop != Exhausted || result.IdleStates != want.states || result.Cut != (len(want.ways) > 0) {
						t.Errorf("stop %v, %d idle states, cut %v", result.Stop, result.IdleStates, result.Cut)
					}
				})
			}
		}
	}
	if findings < 20 {
		t.Errorf("only %d findings were compared", findings)
	}
}

func TestStoppedSearchIsTheSameAtAnyThreadCount(t *testing.T) {
	d := tangle(7, 50, 1<<17, 30_000)
	for stop, options := range map[Stop]Options{FirstFinding: {First: true}, StateCap: {MaxStates: 20_000}} {
		options.Threads = 1
		want := d.search(t, options)
		if want.Stop != stop || stop == FirstFinding && len(want.Findings) != 1 {
			t.Fatalf("stopped by %v with %d findings, want %v", want.Stop, len(want.Findings), stop)
		}
		if stop == StateCap && (want.States <= 20_000 || want.States > 20_010 || len(want.Sample) != sampleSize) {
			t.Errorf("%d states and %d samples at a cap of 20000", want.States, len(want.Sample))
		}
		for _, options.Threads = range []int{2, 3, 8} {
			if got := d.search(t, options); !reflect.DeepEqual(got, want) {
				t.Errorf("%v: %d threads found %d states, and one found %d", stop, options.Threads, got.States, want.States)
			}
		}
	}
}

func TestCapEqualToTheStateCountIsNotReached(t *testing.T) {
	for limit, want := range map[int64]Stop{100: StateCap, 101: Exhausted} {
		if got := counter(100).search(t, Options{MaxStates: limit, Threads: 1}).Stop; got != want {
			t.Errorf("cap %d: %v, want %v", limit, got, want)
		}
	}
}

func TestLongTraceIsWholeIfItFits(t *testing.T) {
	const last = 30_000
	for memory, skipped := range map[int64]int{0: 0, 4 << 20: last - stepsAlwaysKept} {
		trace := counter(last).search(t, Options{MaxMemory: memory, Threads: 1}).Findings[0].Trace
		if trace.Skipped != skipped || len(trace.Steps) != last-skipped || trace.Initial[0] != uint64(skipped) || trace.Last()[0] != last {
			t.Errorf("skipped %d, then %d steps from %v to %v", trace.Skipped, len(trace.Steps), trace.Initial, trace.Last())
		}
	}
}

func TestSearchAllocatesNothingPerState(t *testing.T) {
	m := counter(never).machine()
	m.Routines[machine.Expand] = func(w *machine.Worker, states []uint64) {
		for _, state := range states {
			w.Out = append(w.Out, state+1)
		}
	}
	if allocations := testing.AllocsPerRun(1, func() { Run(t.Context(), m, Options{MaxStates: 100_000}) }); allocations > sampleSize+500 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestMemoryCapKeepsTheFindingsSoFar(t *testing.T) {
	for _, bits := range []int{40, 200} {
		const limit = 3 << 20
		result := run(t.Context(), tangle(3, bits, 1<<24, 500).machine(), Options{MaxMemory: limit, Threads: 2}, eager)
		if result.Stop != MemoryCap || result.Memory > limit || result.States < 10_000 || len(result.Findings) != 3 || result.Err != nil {
			t.Errorf("%v after %d states and %d bytes, with %d findings: %v", result.Stop, result.States, result.Memory, len(result.Findings), result.Err)
		}
	}
}

func TestSuddenFanOutIsTakenInSmallerBatches(t *testing.T) {
	// Two light levels let the batches grow. Then each state has thousands of successors, nearly all repeats.
	const width, fanOut = 1500, 3000
	d := world{bits: 16, initial: [][]uint64{{0}}, broken: func(state []uint64) bool { return state[0]%1000 == 999 }}
	d.steps = func(state []uint64, emit func([]uint64, int)) {
		next := make([]uint64, 1)
		switch at := state[0]; {
		case at == 0:
			for next[0] = 1; next[0] <= width; next[0]++ {
				emit(next, noSite)
			}
		case at <= width:
			emit([]uint64{at + width}, noSite)
		case at <= 2*width:
			for i := range uint64(fanOut) {
				next[0] = 2*width + at + i%7
				emit(next, noSite)
			}
		}
	}
	m, want := d.machine(), d.search(t, Options{Threads: 1})
	for _, threads := range []int{1, 2} {
		tune := eager
		tune.batchWords, tune.batchesPerThread = 2048, 2
		got := run(t.Context(), m, Options{Threads: threads, MaxMemory: 30 << 20}, tune)
		if got.Stop != Exhausted || got.States != want.States || got.IdleStates != got.States || got.Transitions != want.Transitions {
			t.Errorf("%v after %d states and %d transitions, want %d and %d", got.Stop, got.States, got.Transitions, want.States, want.Transitions)
		}
	}
	if want.States != 1+1500+1499+1506 {
		t.Errorf("%d states", want.States)
	}
}

func TestFanOutIsNoticedInARoutineThatNeverPolls(t *testing.T) {
	const width, fanOut = 8000, 4000
	m := world{bits: 16}.machine()
	m.Routines[machine.Init] = func(w *machine.Worker, _ []uint64) {
		for state := range uint64(width) {
			w.Out = append(w.Out, state)
		}
	}
	most := 0
	m.Routines[machine.Expand] = func(w *machine.Worker, states []uint64) {
		for _, state := range states {
			for i := 0; state >= width-1000 && i < fanOut; i++ {
				w.Out = append(w.Out, state)
			}
		}
		most = max(most, len(w.Out))
	}
	if got := Run(t.Context(), m, Options{Threads: 1}); got.States != width || most > floodFactor*defaultTuning.batchWords+pollStates*fanOut {
		t.Errorf("%d states, and %d successors at once", got.States, most)
	}
}

func TestRoutineIsStoppedFromWithin(t *testing.T) {
	endless := world{bits: 8, initial: [][]uint64{{0}}, steps: func(state []uint64, emit func([]uint64, int)) {
		for {
			emit(state, noSite)
		}
	}}
	if got := endless.search(t, Options{MaxMemory: 1 << 20}).Stop; got != MemoryCap {
		t.Errorf("a flood of successors was stopped by %v", got)
	}
	m := endless.machine()
	ctx, cancel := context.WithCancel(t.Context())
	polls := 0
	m.Routines[machine.Expand] = func(w *machine.Worker, _ []uint64) {
		for {
			if polls++; polls == 1000 {
				cancel()
			}
			w.Poll()
		}
	}
	if got := Run(ctx, m, Options{}).Stop; got != Cancelled {
		t.Errorf("stopped by %v", got)
	}
	if got := Run(t.Context(), m, Options{MaxTime: time.Millisecond}).Stop; got != TimeCap {
		t.Errorf("stopped by %v", got)
	}
	if got := Run(ctx, counter(3).machine(), Options{}).Stop; got != Cancelled {
		t.Errorf("a context that had ended gave %v", got)
	}
}

func TestProgressIsReported(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var seen Progress
	result := Run(ctx, counter(never).machine(), Options{Progress: func(p Progress) { seen = p; cancel() }})
	if result.Stop != Cancelled || seen.States == 0 || seen.Queued != 1 || seen.Memory == 0 || seen.States-int64(seen.Depth) > 2 || int64(seen.Depth) >= seen.States {
		t.Errorf("%v after %+v", result.Stop, seen)
	}
}

func TestReachableIsJudgedOnlyByAWholeSearch(t *testing.T) {
	build := func(broken bool) *machine.Machine {
		d := world{bits: 2, initial: [][]uint64{{0}}, steps: func(_ []uint64, emit func([]uint64, int)) { emit([]uint64{1}, noSite) }}
		d.broken = func(state []uint64) bool { return broken && state[0] == 1 }
		m := d.machine()
		params := machine.RecordOf("", machine.Field{Name: "n", Type: machine.RangeOf(0, 2)})
		m.CoveragePoints = make([]machine.CoveragePoint, 3)
		m.Properties = append(m.Properties, machine.Property{Kind: machine.KindReachable, Name: "Each", Params: params})
		expand := m.Routines[machine.Expand]
		m.Routines[machine.Expand] = func(w *machine.Worker, states []uint64) {
			w.Cover[states[0]] = 1
			expand(w, states)
		}
		return m
	}
	whole := searchEagerly(t, build(false), Options{})
	if len(whole.Findings) != 1 || whole.Findings[0].Violation.Args.Field(0).Int() != 2 || whole.Findings[0].Trace != nil || whole.NotJudged != nil {
		t.Errorf("a whole search found %+v", whole.Findings)
	}
	cut := searchEagerly(t, build(true), Options{})
	if len(cut.Findings) != 1 || cut.Findings[0].Kind != machine.KindInvariant || !slices.Equal(cut.NotJudged, []int{1}) {
		t.Errorf("a cut search found %+v, and left %v", cut.Findings, cut.NotJudged)
	}
}

func TestGoalIsTracedToWhereItFails(t *testing.T) {
	// From 0 one can go to 1, which is the target, or to 2, which only loops.
	m := world{bits: 2, graph: true, initial: [][]uint64{{0}}, steps: func(state []uint64, emit func([]uint64, int)) {
		if emit(state, noSite); state[0] == 0 {
			emit([]uint64{1}, noSite)
			emit([]uint64{2}, noSite)
		}
	}}.machine()
	m.Properties = append(m.Properties, machine.Property{Kind: machine.KindGoal, Name: "One", Params: machine.RecordOf(""), Within: -1})
	m.Routines[machine.Judge] = func(w *machine.Worker, states []uint64) {
		for _, state := range states {
			w.Tags = append(w.Tags, machine.TagPremise|machine.TagTarget*uint32(state&1))
		}
	}
	result := searchEagerly(t, m, Options{})
	if len(result.Findings) != 1 || result.Findings[0].Name != "One" || result.Findings[0].Trace.Last()[0] != 2 || result.Findings[0].Liveness.Trap == nil {
		t.Errorf("found %+v", result.Findings)
	}
	if capped := searchEagerly(t, m, Options{MaxStates: 2}); capped.Findings != nil || !slices.Equal(capped.NotJudged, []int{1}) {
		t.Errorf("a capped search found %+v, and left %v", capped.Findings, capped.NotJudged)
	}
}

func TestDrawingHasEveryStateAndStep(t *testing.T) {
	drawing := counter(2).search(t, Options{KeepGraph: true, Threads: 1}).Drawing
	var edges [][2]int
	for _, edge := range drawing.Edges {
		edges = append(edges, [2]int{edge.From, edge.To})
	}
	if got := fmt.Sprint(drawing.Initial, drawing.States, edges, drawing.Marks); got != "1 [[0] [1] [2]] [[0 1] [1 2]] [{2 0}]" {
		t.Error(got)
	}
}

func TestMachineThatBreaksItsContractIsAnError(t *testing.T) {
	m := counter(5).machine()
	m.Routines[machine.Steps] = func(*machine.Worker, []uint64) {}
	if result := Run(t.Context(), m, Options{}); result.Err == nil || len(result.Findings) != 1 {
		t.Errorf("error %v, findings %v", result.Err, result.Findings)
	}
}

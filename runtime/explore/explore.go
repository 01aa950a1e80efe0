// Package explore searches every reachable state of a machine, exactly and breadth first, and returns the same
// result at any number of threads.
package explore

import (
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/fgc/fgc/runtime/internal/liveness"
	"github.com/fgc/fgc/runtime/internal/stateset"
	"github.com/fgc/fgc/runtime/machine"
)

// MaxThreads is the most threads that a search uses, whatever it is asked for.
const MaxThreads = 256

// Result.Sample is limited both in states and in words.
const (
	sampleSize  = 4096
	sampleWords = 1 << 20
)

// Run searches the machine until it is exhausted, or until an option or the context stops it.
func Run(ctx context.Context, m *machine.Machine, options Options) *Result {
	if options.Stress {
		return run(ctx, m, options, stressTuning)
	}
	return run(ctx, m, options, defaultTuning)
}

func run(ctx context.Context, m *machine.Machine, options Options, tune tuning) *Result {
	s := newSearch(m, options, tune)
	defer s.budget.Close()
	ctx, stopClock := s.startClock(ctx)
	defer stopClock()

	s.explore()
	result := s.count()
	result.RedoWithoutSymmetry = s.mustRedo()
	if result.RedoWithoutSymmetry {
		return result
	}
	s.judge(ctx, result)
	if !s.halted() && !result.Cut && m.Scenario == nil {
		result.Still = s.isStill()
		s.findReliances(ctx, result)
	}
	if options.KeepGraph {
		result.Drawing = s.draw(result.Findings)
	}
	result.Stop = s.stopReason()
	if result.Stop != Exhausted && result.Stop != FirstFinding {
		result.Sample = s.sample()
	}
	_, result.Memory = s.budget.Usage()
	result.Elapsed = time.Since(s.began)
	return result
}

func newSearch(m *machine.Machine, options Options, tune tuning) *search {
	if options.Threads <= 0 {
		options.Threads = runtime.GOMAXPROCS(0)
	}
	options.Threads = min(options.Threads, MaxThreads)
	s := &search{
		Machine:   m,
		options:   options,
		tuning:    tune.within(options),
		budget:    stateset.NewBudget(options.MaxMemory),
		violated:  make([]bool, len(m.CheckSites)),
		batchSize: firstBatchSize,
	}
	s.set = stateset.New(s.budget, m.Bits, m.Graph, tune.set)
	s.set.OfferMeasures(progressMeasures(m.Schema, tune.minMeasureBits))
	if m.Graph {
		s.graph = &liveness.Graph{Read: s.set.Read}
	}
	s.workers = []*worker{s.newWorker()}
	s.expandTask = s.expand
	return s
}

// count starts the result with what is known as soon as the exploration ends.
func (s *search) count() *Result {
	cuts := func(v violation) bool { return s.CheckSites[v.site].Cuts }
	stats := s.set.Stats()
	result := &Result{
		States:      int64(s.set.Len()),
		IdleStates:  s.idle,
		Transitions: s.transitions,
		Depth:       s.depth,
		Covered:     make([]bool, len(s.CoveragePoints)),
		Cut:         slices.ContainsFunc(s.violations, cuts),
		Threads:     s.options.Threads,
		Work:        Work{Growths: stats.Growths, Bitmap: stats.Bitmap, Evicted: stats.Evicted, Recoveries: stats.Recoveries},
	}
	if s.set.Len() > s.levelEnd {
		// The search stopped after it had stored part of the next level.
		result.Depth++
	}
	for _, w := range s.workers {
		result.addCoverage(w.Cover)
		if w.hasExpanded {
			result.Work.Threads++
		}
	}
	return result
}

func (r *Result) addCoverage(points []uint8) {
	for point, reached := range points {
		r.Covered[point] = r.Covered[point] || reached != 0
	}
}

// sample returns states spread evenly over the queue.
func (s *search) sample() (states [][]uint64) {
	count := min(s.set.Len(), sampleSize, 1+sampleWords/s.Words)
	for i := range count {
		states = append(states, s.state(i*s.set.Len()/count))
	}
	return states
}

// state returns a copy of the state with a number.
func (s *search) state(number int) []uint64 { return s.set.Read(nil, number, number+1) }

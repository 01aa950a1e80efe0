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

const (
	// MaxThreads is the most threads that a search uses, whatever it is asked for.
	MaxThreads = 256
	sampleSize = 4096
)

// Run searches the machine until it is exhausted, or until an option or the context stops it.
func Run(ctx context.Context, m *machine.Machine, options Options) *Result {
	if options.Stress {
		return run(ctx, m, options, stressTuning)
	}
	return run(ctx, m, options, defaultTuning)
}

func run(ctx context.Context, m *machine.Machine, options Options, tune tuning) *Result {
	if options.Threads <= 0 {
		options.Threads = runtime.GOMAXPROCS(0)
	}
	options.Threads = min(options.Threads, MaxThreads)
	if options.MaxMemory > 0 {
		// The batches take some hundreds of bytes for each of these words and each thread.
		tune.batchWords = int(min(int64(tune.batchWords), max(1024, options.MaxMemory/int64(8192*options.Threads))))
	}
	s := &search{Machine: m, options: options, tuning: tune, budget: stateset.NewBudget(options.MaxMemory)}
	defer s.budget.Close()
	s.store = stateset.New(s.budget, m.Bits, m.Graph, tune.set)
	s.store.Watch(gaugesOf(m.Schema, tune.minMeasureBits))
	if m.Graph {
		s.graph = &liveness.Graph{Read: s.store.Read}
	}
	ctx, unwatch := s.watch(ctx)
	defer unwatch()

	s.explore()
	result := s.count()
	result.RedoWithoutSymmetry = s.mustRedo()
	if result.RedoWithoutSymmetry {
		return result
	}
	s.judge(ctx, result)
	if options.KeepGraph {
		result.Drawing = s.draw(result.Findings)
	}
	result.Stop = s.stopped()
	if result.Stop > FirstFinding {
		result.Sample = s.sample()
	}
	_, result.Memory = s.budget.Usage()
	result.Elapsed = time.Since(s.began)
	return result
}

func (s *search) count() *Result {
	result := &Result{
		States: int64(s.store.Len()), IdleStates: s.idle, Transitions: s.transitions, Depth: s.depth,
		Covered: make([]bool, len(s.CoveragePoints)), Threads: s.options.Threads,
		Cut: slices.ContainsFunc(s.raises, func(r raise) bool { return s.CheckSites[r.site].Cuts }),
	}
	if s.store.Len() > s.levelEnd {
		result.Depth++
	}
	for _, w := range s.workers {
		result.cover(w.Cover)
		if w.ran {
			result.Work.Threads++
		}
	}
	stats := s.store.Stats()
	result.Work.Growths = stats.Growths
	result.Work.Bitmap = stats.Bitmap
	result.Work.Evicted = stats.Evicted
	result.Work.Recoveries = stats.Recoveries
	return result
}

func (r *Result) cover(points []uint8) {
	for point, reached := range points {
		r.Covered[point] = r.Covered[point] || reached != 0
	}
}

func (s *search) sample() (states [][]uint64) {
	count := min(s.store.Len(), sampleSize, 1+(1<<20)/s.Words)
	for i := range count {
		states = append(states, s.state(i*s.store.Len()/count))
	}
	return states
}

func (s *search) state(number int) []uint64 { return s.store.Read(nil, number, number+1) }

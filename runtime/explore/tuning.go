package explore

import (
	"time"

	"github.com/fgc/fgc/runtime/internal/stateset"
)

// tuning says how the work is cut up and stored. It changes the speed of a search and never its result.
type tuning struct {
	batchWords       int           // the words of successors that a batch is sized to produce
	batchesPerThread int           // the batches for each thread in a shared round
	parallelAfter    time.Duration // how long a search runs before it starts other threads
	parallelWork     time.Duration // the least work in a round that is worth sharing
	timedFrom        int           // a round of fewer states is not worth reading the clock for
	yield            bool          // whether to let other threads run before each batch
	checkpointEvery  int           // the states, expanded or added, between two checkpoints
	minMeasureBits   int           // the narrowest field that is tried as a progress measure
	set              stateset.Tuning
}

var defaultTuning = tuning{
	batchWords:       16384,
	batchesPerThread: 8,
	parallelAfter:    time.Millisecond,
	parallelWork:     40 * time.Microsecond,
	timedFrom:        32,
	checkpointEvery:  256,
	minMeasureBits:   5, // A narrower counter cannot make a search long.
	set:              stateset.DefaultTuning,
}

// stressTuning is what Options.Stress selects. Without the yield, the calling thread would finish a tiny round alone
// before another had woken.
var stressTuning = tuning{
	batchWords:       16,
	batchesPerThread: 2,
	yield:            true,
	checkpointEvery:  4,
	minMeasureBits:   1,
	set:              stateset.StressTuning,
}

// within shrinks the batches so that their buffers take a small part of the cap on memory.
func (t tuning) within(options Options) tuning {
	if options.MaxMemory <= 0 {
		return t
	}
	// The buffers take some hundreds of bytes for each of batchWords and each thread.
	const bytesAllowedPerWord, minWords = 8192, 1024
	affordable := options.MaxMemory / int64(bytesAllowedPerWord*options.Threads)
	if limit := max(minWords, affordable); limit < int64(t.batchWords) {
		t.batchWords = int(limit)
	}
	return t
}

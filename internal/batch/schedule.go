package batch

import (
	"context"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

// sharedTime is how long a model is worked on beside others. It can take little memory in that time.
const sharedTime = 100 * time.Millisecond

func (c *Command) workers() int {
	if c.Search.Threads > 0 {
		return min(c.Search.Threads, runtime.GOMAXPROCS(0))
	}
	return runtime.GOMAXPROCS(0)
}

// inParallel calls do with each number below count, starting them in order, and waits for all.
func inParallel(count, workers int, do func(i int)) {
	var taken atomic.Int64
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			for {
				i := int(taken.Add(1)) - 1
				if i >= count {
					return
				}
				do(i)
			}
		})
	}
	group.Wait()
}

// runAll does the jobs, and shows their results in the order of the jobs, each as soon as it can.
func (c *Command) runAll(ctx context.Context, jobs []job, show func(*result)) []*result {
	results := make([]*result, len(jobs))
	finished := make(chan int, len(jobs))
	var machine sync.RWMutex
	go inParallel(len(jobs), c.workers(), func(i int) {
		results[i] = c.run(ctx, jobs[i], &machine)
		finished <- i
	})
	ready := make([]bool, len(jobs))
	for next := range jobs {
		for !ready[next] {
			ready[<-finished] = true
		}
		show(results[next])
	}
	return results
}

// run does one job. A model that proves large begins afresh with the machine to itself, so that its search has all
// the cores and all the memory, and gives the report that it would give alone.
func (c *Command) run(ctx context.Context, j job, machine *sync.RWMutex) *result {
	machine.RLock()
	r, large := c.runShared(ctx, j)
	machine.RUnlock()
	if large == nil {
		return r
	}
	machine.Lock()
	defer machine.Unlock()
	start := time.Now()
	r.record(c.Work(ctx, large, c.Search))
	if time.Since(start) > sharedTime {
		// The next search's cap on memory depends on what is free when it starts.
		debug.FreeOSMemory()
	}
	return r
}

// runShared does as much of a job as is quick. It returns the model too if the work on it is still to be done.
func (c *Command) runShared(ctx context.Context, j job) (*result, *verify.Model) {
	if j.err == nil && ctx.Err() != nil {
		return &result{job: j, Outcome: Outcome{Verdict: report.Incomplete, Size: "interrupted before it began"}}, nil
	}
	r, model := c.load(j)
	if model == nil || c.Work == nil {
		return r, nil
	}
	if c.workers() == 1 || c.Search.Engine == verify.Compiled {
		return r, model
	}
	brief, cancel := context.WithTimeout(ctx, sharedTime)
	defer cancel()
	quiet := verify.Options{Options: c.Search.Options, Engine: c.Search.Engine}
	outcome, err := c.Work(brief, model, quiet)
	if brief.Err() != nil && ctx.Err() == nil {
		return r, model
	}
	r.record(outcome, err)
	return r, nil
}

// Package workerpool runs the short parallel phases of a search.
//
// A phase lasts tens of microseconds, which is about what it costs to wake a thread. Workers therefore spin for a
// while between phases before they sleep. The caller is a worker too.
//
// Each worker has its own share of a phase's tasks, which is the same in every phase with as many tasks, so that a
// task finds its memory in that worker's cache. A worker that has finished steals from the others, so a phase never
// waits for one that is asleep or has no core.
package workerpool

import (
	"runtime"
	"sync/atomic"
	"time"
)

// Task does one part of a phase. Workers are numbered from 0, which is the caller of Run.
type Task func(worker, task int)

const (
	// spinTime is how long a worker spins before it sleeps.
	spinTime = 200 * time.Microsecond
	// spinsPerClock is how many times it spins between two readings of the clock.
	spinsPerClock = 1024
	// padding is the size of the two cache lines that a processor fetches together.
	padding = 128
)

// Pool is the calling goroutine and some others. A nil Pool is the caller alone.
type Pool struct {
	phase   atomic.Pointer[phase] // the latest one
	workers []worker
}

type worker struct {
	asleep  atomic.Bool
	wake    chan struct{}
	crowded bool // there are more workers than cores, so spinning keeps another from its task
}

// phase is one call of Run.
type phase struct {
	task     Task // nil makes the workers exit
	count    int64
	shares   []share
	panicked atomic.Pointer[any] // the first panic of a task
	_        [padding]byte
	done     atomic.Int64 // how many tasks have finished
}

// share is the tasks of one worker that nobody has taken yet: those from next up to end.
type share struct {
	next atomic.Int64
	end  int64
	_    [padding - 16]byte
}

// take claims the next task of the share, if any is left.
func (s *share) take() (task int, ok bool) {
	next := s.next.Add(1) - 1
	return int(next), next < s.end
}

// New starts size-1 goroutines. Close stops them.
func New(size int) *Pool {
	p := &Pool{workers: make([]worker, size)}
	for i := range p.workers {
		p.workers[i].wake = make(chan struct{}, 1)
		p.workers[i].crowded = size > runtime.GOMAXPROCS(0)
	}
	for i := 1; i < size; i++ {
		go p.serve(i)
	}
	return p
}

// Size is the number of workers.
func (p *Pool) Size() int {
	if p == nil {
		return 1
	}
	return len(p.workers)
}

// Run calls task for each number below count, and returns when all are done. If a task panics, Run does so too.
func (p *Pool) Run(count int, task Task) {
	if p == nil || count <= 1 {
		for i := range count {
			task(0, i)
		}
		return
	}
	workers := min(count, len(p.workers))
	current := &phase{task: task, count: int64(count), shares: make([]share, workers)}
	for i := range current.shares {
		current.shares[i].next.Store(int64(i * count / workers))
		current.shares[i].end = int64((i + 1) * count / workers)
	}
	p.publish(current, workers)
	p.work(current, 0)
	p.workers[0].await(func() bool { return current.done.Load() == current.count })
	if value := current.panicked.Load(); value != nil {
		panic(*value)
	}
}

// Close makes the goroutines exit.
func (p *Pool) Close() {
	if p != nil {
		p.publish(&phase{}, len(p.workers))
	}
}

// publish starts a phase, and wakes the workers that it needs.
func (p *Pool) publish(next *phase, workers int) {
	p.phase.Store(next)
	for i := 1; i < workers; i++ {
		p.workers[i].notify()
	}
}

// serve is the life of each worker but the caller.
func (p *Pool) serve(worker int) {
	var last *phase
	for {
		p.workers[worker].await(func() bool { return p.phase.Load() != last })
		last = p.phase.Load()
		if last.task == nil {
			return
		}
		p.work(last, worker)
	}
}

// work does a worker's own share of a phase, and then what is left of the others.
func (p *Pool) work(current *phase, worker int) {
	if worker >= len(current.shares) {
		return
	}
	var done int64
	for i := range current.shares {
		share := &current.shares[(worker+i)%len(current.shares)]
		for task, ok := share.take(); ok; task, ok = share.take() {
			current.do(worker, task)
			done++
		}
	}
	if done == 0 {
		return
	}
	total := current.done.Add(done)
	if total == current.count {
		p.workers[0].notify()
	}
}

// do runs one task, and keeps its panic for the caller of Run.
func (p *phase) do(worker, task int) {
	defer func() {
		value := recover()
		if value != nil {
			// The copy is what escapes to the heap, so a task that does not panic allocates nothing.
			kept := value
			p.panicked.CompareAndSwap(nil, &kept)
		}
	}()
	p.task(worker, task)
}

// notify wakes a worker if it sleeps. Call it after making true what the worker awaits.
func (w *worker) notify() {
	if w.asleep.Load() {
		select {
		case w.wake <- struct{}{}:
		default:
		}
	}
}

// await returns once ready is true. It spins for spinTime, and then sleeps until it is notified.
func (w *worker) await(ready func() bool) {
	var spinningSince time.Time
	for spins := 1; !ready(); spins++ {
		if spins%spinsPerClock != 0 {
			continue
		}
		switch {
		case spinningSince.IsZero():
			spinningSince = time.Now()
		case time.Since(spinningSince) >= spinTime:
			w.sleep(ready)
			spinningSince = time.Time{}
		case w.crowded:
			runtime.Gosched()
		}
	}
}

// sleep loses no notification: whoever makes ready true after the first store sees that store, and whoever did so
// before is seen by the test.
func (w *worker) sleep(ready func() bool) {
	w.asleep.Store(true)
	if !ready() {
		<-w.wake
	}
	w.asleep.Store(false)
}

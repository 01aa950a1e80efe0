package explore

import (
	"context"
	"sync/atomic"
	"time"
)

const progressEvery = 100 * time.Millisecond

// stopper turns the context and the clock into flags, which cost a search almost nothing to read.
type stopper struct {
	began  time.Time
	reason atomic.Uint32 // a Stop, which is Exhausted until the search halts

	haltIfContextEnded func()
	ignoreContext      func() bool // after this, the context's end no longer halts the search by itself

	progressDue   atomic.Bool
	progressTimer *time.Timer // sets progressDue; nil without Options.Progress
}

// halt records why the search must end. The first reason stays.
func (s *stopper) halt(why Stop) { s.reason.CompareAndSwap(uint32(Exhausted), uint32(why)) }

func (s *stopper) stopReason() Stop { return Stop(s.reason.Load()) }

func (s *stopper) halted() bool { return s.stopReason() != Exhausted }

// startClock starts the timers. The context that it returns ends with its parent, or at the cap on time.
func (s *search) startClock(parent context.Context) (ctx context.Context, stopClock func()) {
	s.began = time.Now()
	ctx = parent
	cancel := func() {}
	if s.options.MaxTime > 0 {
		ctx, cancel = context.WithTimeout(parent, s.options.MaxTime)
	}
	s.haltIfContextEnded = func() {
		if parent.Err() != nil {
			s.halt(Cancelled)
		} else if ctx.Err() != nil {
			s.halt(TimeCap)
		}
	}
	// AfterFunc calls from another goroutine, which might be too late for a context that has ended already.
	s.haltIfContextEnded()
	s.ignoreContext = context.AfterFunc(ctx, s.haltIfContextEnded)
	if s.options.Progress != nil {
		s.progressTimer = time.AfterFunc(progressEvery, func() { s.progressDue.Store(true) })
	}
	return ctx, func() {
		s.ignoreContext()
		cancel()
		if s.progressTimer != nil {
			s.progressTimer.Stop()
		}
	}
}

func (s *search) reportProgress(judging bool) {
	memory, _ := s.budget.Usage()
	s.options.Progress(Progress{
		States:      int64(s.set.Len()),
		Transitions: s.transitions,
		Queued:      int64(s.set.Len() - s.expanded),
		Depth:       s.depth,
		Memory:      memory,
		Elapsed:     time.Since(s.began),
		Judging:     judging,
	})
	s.progressDue.Store(false)
	s.progressTimer.Reset(progressEvery)
}

// abandoned is the panic that unwinds a routine once the search has halted. An error result would cost a test after
// every call in generated code.
type abandoned struct{}

// untilAbandoned calls work, and returns early if that is abandoned.
func untilAbandoned(work func()) {
	defer func() {
		value := recover()
		if value != nil && value != (abandoned{}) {
			panic(value)
		}
	}()
	work()
}

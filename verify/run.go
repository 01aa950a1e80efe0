package verify

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/fgc/fgc/runtime/explore"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/runtime/standalone"
	"github.com/fgc/fgc/verify/internal/buildcache"
)

// Engine says what steps a model. Every engine gives the same report.
type Engine string

// The engines. The zero Engine is Auto.
const (
	// Auto starts in process, and starts afresh in a generated explorer if the model proves large.
	Auto        Engine = "auto"
	Compiled    Engine = "compiled"
	Interpreted Engine = "interpreted"
)

// ParseEngine reads an engine's name.
func ParseEngine(name string) (Engine, error) {
	if engine := Engine(name); engine == Auto || engine == Compiled || engine == Interpreted {
		return engine, nil
	}
	return "", errors.New("want auto, compiled or interpreted")
}

// Options bounds and observes a search. The callbacks may be nil, and may be called from any goroutine.
type Options struct {
	standalone.Options
	Engine   Engine
	Progress func(explore.Progress)
	// Status says what is being done while there is no Progress to show.
	Status func(string)
	// Warn says why Auto could not use an explorer.
	Warn func(string)
}

const (
	// A search that ends within this many states, and this long, takes less time than optimising its program would.
	firstPassStates = 1000
	firstPassTime   = 15 * time.Millisecond
	// lookAfter is how long a search runs before a cached explorer is looked for. Starting one costs about as much.
	lookAfter = 15 * time.Millisecond
	// A search is worth a build past this many states, or past this long if its steps are slow.
	buildAfterStates = 200_000
	buildAfterTime   = time.Second
)

// Run explores the model. When the context ends it reports what it has found so far, with no error.
func (m *Model) Run(ctx context.Context, options Options) (*report.Report, error) {
	start := time.Now()
	r, err := m.runEngine(ctx, options)
	if err == nil {
		options.MaxTime = standalone.TimeLeft(options.MaxTime, start)
		m.advise(ctx, r, options.Options)
	}
	return r, err
}

// Search is Run without the trials that its advice takes, for a caller that shows none.
func (m *Model) Search(ctx context.Context, options Options) (*report.Report, error) {
	r, err := m.runEngine(ctx, options)
	if err == nil {
		dropRemedies(r)
	}
	return r, err
}

// runEngine searches with the engine that the options name. The report's remedies are still untried.
func (m *Model) runEngine(ctx context.Context, options Options) (*report.Report, error) {
	switch options.Engine {
	case Interpreted:
		return m.interpret(ctx, options)
	case Compiled:
		return m.runCompiled(ctx, options)
	case Auto, "":
		return m.runAuto(ctx, options)
	}
	return nil, fmt.Errorf("there is no engine %q", options.Engine)
}

func (m *Model) interpret(ctx context.Context, options Options) (*report.Report, error) {
	return m.search(ctx, m.Machine(), options)
}

// unoptimisedFirstPass searches briefly on the unoptimised program. It returns the report if the model is so small that
// this finishes, and otherwise nil.
func (m *Model) unoptimisedFirstPass(ctx context.Context, options Options) *report.Report {
	// The caller's own cap must not be mistaken for this pass's.
	fewerStates := options.MaxStates > 0 && options.MaxStates <= firstPassStates
	lessTime := options.MaxTime > 0 && options.MaxTime <= firstPassTime
	if fewerStates || lessTime {
		return nil
	}
	options.MaxStates = firstPassStates
	options.MaxTime = firstPassTime
	options.Progress = nil
	r, err := m.search(ctx, m.UnoptimisedMachine(), options)
	if err == nil && (r.Stopped == "" || r.Stopped == report.StoppedAtFirst) {
		return r
	}
	return nil
}

// search explores one of the model's machines in this process.
func (m *Model) search(ctx context.Context, stepped *machine.Machine, options Options) (*report.Report, error) {
	search := standalone.Search{
		Options:  options.Options,
		Machine:  stepped,
		Fallback: func() *machine.Machine { return m.Fallback().Machine() },
		Engine:   string(Interpreted),
		Progress: options.Progress,
	}
	return search.Run(ctx)
}

// runCompiled searches in the model's explorer, which it builds unless it is cached.
func (m *Model) runCompiled(ctx context.Context, options Options) (*report.Report, error) {
	var err error
	path, cached := buildcache.Cached(m.Schema)
	if !cached {
		notify(options.Status, "building the explorer")
		path, err = buildcache.Build(ctx, m.Program)
	}
	var r *report.Report
	if err == nil {
		r, err = runExplorer(ctx, path, options)
	}
	if err != nil && ctx.Err() != nil {
		// The search never began. This one stops at once, and says so in a report.
		return m.interpret(ctx, options)
	}
	return r, err
}

// runAuto tries ever faster engines, each of which costs more to start: the unoptimised program, the optimised one,
// and an explorer. Each begins afresh.
func (m *Model) runAuto(ctx context.Context, options Options) (*report.Report, error) {
	if r := m.unoptimisedFirstPass(ctx, options); r != nil {
		return r, nil
	}
	start := time.Now()
	partial, path, err := m.interpretUntilBuilt(ctx, options)
	if err != nil || path == "" || partial.Stopped != report.StoppedInterrupt || ctx.Err() != nil {
		return partial, err
	}
	// The explorer's cap on memory depends on what is free when it starts.
	debug.FreeOSMemory()
	options.MaxTime = standalone.TimeLeft(options.MaxTime, start)
	r, err := runExplorer(ctx, path, options)
	switch {
	case err != nil && ctx.Err() != nil:
		return partial, nil //nolint:nilerr // the interrupt ended the explorer before it could report
	case err != nil:
		notify(options.Warn, "starting again in process: "+err.Error())
		return m.interpret(ctx, options)
	case r.States < partial.States && (r.Stopped == report.StoppedInterrupt || r.Stopped == report.StoppedByTime):
		// The explorer was stopped before it had caught up, so the first search says more.
		partial.Stopped = r.Stopped
		return partial, nil
	}
	return r, nil
}

// interpretUntilBuilt searches in process, and interrupts that search if an explorer is ready before it ends.
func (m *Model) interpretUntilBuilt(ctx context.Context, options Options) (r *report.Report, path string, err error) {
	ctx, stop := context.WithCancel(ctx)
	large := make(chan struct{})
	provedLarge := sync.OnceFunc(func() { close(large) })
	watched := options
	watched.Progress = func(p explore.Progress) {
		if p.States > buildAfterStates || p.Elapsed > buildAfterTime {
			provedLarge()
		}
		notify(options.Progress, p)
	}
	m.Machine() // so that optimising does not count towards lookAfter
	var builder sync.WaitGroup
	builder.Go(func() {
		path = m.awaitExplorer(ctx, large, options.Warn)
		if path != "" {
			stop()
		}
	})
	r, err = m.interpret(ctx, watched)
	stop()
	builder.Wait()
	return r, path, err
}

// awaitExplorer returns a cached explorer soon, or builds one once the model has proved large. It may return none.
func (m *Model) awaitExplorer(ctx context.Context, large <-chan struct{}, warn func(string)) string {
	select {
	case <-ctx.Done():
		return ""
	case <-time.After(lookAfter):
	}
	if path, ok := buildcache.Cached(m.Schema); ok {
		return path
	}
	select {
	case <-ctx.Done():
		return ""
	case <-large:
	}
	path, err := buildcache.Build(ctx, m.Program)
	if err != nil && ctx.Err() == nil {
		notify(warn, "going on in process, which is slower: "+err.Error())
	}
	return path
}

// notify calls a listener, unless it is nil.
func notify[T any](listener func(T), news T) {
	if listener != nil {
		listener(news)
	}
}

package lsp

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"regexp"
	"runtime"
	"time"

	"go.lsp.dev/protocol"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/typecheck"
	"github.com/fgc/fgc/verify"
)

const (
	// pause is how long the text must stay as it is before work starts in the background.
	pause         = 20 * time.Millisecond
	defaultTime   = 2 * time.Second
	defaultMemory = 256 << 20
)

func settles(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}

// liveCheck is what exploring a model has shown so far.
type liveCheck struct {
	cancel   context.CancelFunc
	problems diag.List
	// verdicts has the lens of each property and scenario that has been judged.
	verdicts map[typecheck.Object]string
	done     bool
}

func (a *analysis) stopExploring() {
	if a.live != nil {
		a.live.cancel()
	}
	a.live = nil
}

// planExploring explores each open model that has no errors. One that another imports is only a part of that one.
func (s *server) planExploring() {
	for identity, d := range s.documents {
		imported := false
		for _, other := range s.documents {
			imported = imported || other != d && other.read[identity]
		}
		if s.NoLive || imported || d.unjudged || d.problems.HasErrors() || len(d.model.Files) == 0 {
			d.stopExploring()
		} else if d.live == nil {
			s.explore(d)
		}
	}
}

func (s *server) explore(d *document) {
	ctx, cancel := context.WithCancel(s.ctx)
	live := &liveCheck{cancel: cancel, verdicts: map[typecheck.Object]string{}}
	d.live = live
	e := exploration{ctx: ctx, checked: d.model, options: verify.Options{Options: s.Budget, Engine: verify.Interpreted}}
	e.options.MaxTime = cmp.Or(s.Budget.MaxTime, defaultTime)
	e.options.MaxMemory = cmp.Or(s.Budget.MaxMemory, defaultMemory)
	e.options.Threads = cmp.Or(s.Budget.Threads, max(1, runtime.GOMAXPROCS(0)/2))
	s.background(ctx, &s.explorer, func(post func(func())) {
		e.notify = func(problems diag.List, verdicts map[typecheck.Object]string) {
			post(func() {
				live.problems = append(live.problems, problems...)
				maps.Copy(live.verdicts, verdicts)
				s.refreshLenses()
			})
		}
		defer post(func() {
			live.done = true
			s.refreshLenses()
		})
		e.run()
	})
}

func (s *server) refreshLenses() {
	if s.client.refreshesLenses {
		s.ask(protocol.MethodWorkspaceCodeLensRefresh, nil)
	}
}

// exploration lowers a model, explores it, and plays its scenarios. It reports each result as soon as it has it.
type exploration struct {
	ctx     context.Context
	checked *typecheck.Model
	options verify.Options
	notify  func(diag.List, map[typecheck.Object]string)
}

func (e exploration) run() {
	model, problems := verify.Lower(verify.Source{Path: e.checked.Files[0].Source.Name}, e.checked, nil)
	if len(problems) > 0 {
		e.notify(problems, nil)
	}
	if model == nil || e.ctx.Err() != nil {
		return
	}
	places := newPlaces(e.checked)
	if result, err := model.Run(e.ctx, e.options); err != nil {
		e.failed(err)
	} else if e.ctx.Err() == nil {
		e.notify(places.problemsOf(result), propertyVerdicts(e.checked, result))
	}
	for _, scenario := range e.checked.Scenarios {
		if e.ctx.Err() != nil {
			return
		}
		suite, err := model.Test(e.ctx, "^"+regexp.QuoteMeta(scenario.Name)+"$", e.options)
		if err != nil {
			e.failed(err)
			continue
		}
		played := suite.Scenarios[0]
		e.notify(places.scenarioProblems(scenario, played), map[typecheck.Object]string{scenario: scenarioVerdict(played)})
	}
}

func (e exploration) failed(err error) {
	if bad, ok := errors.AsType[*verify.BadModel](err); ok {
		e.notify(bad.Diagnostics, nil)
	} else {
		e.notify(diag.List{{Severity: diag.Error, Code: "internal-error", Message: err.Error()}}, nil)
	}
}

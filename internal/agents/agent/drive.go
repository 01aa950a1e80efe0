package agent

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/fgc/fgc/durable/engine"
	"github.com/fgc/fgc/internal/agents/workspace"
	"github.com/fgc/fgc/internal/runs/execute"
)

// transcript is a run's id, once it has one, and the start of what it prints.
type transcript struct {
	sync.Mutex
	id      string
	printed []byte
}

const maxPrinted = 1 << 20

func (t *transcript) Write(text []byte) (int, error) {
	t.Lock()
	defer t.Unlock()
	t.printed = append(t.printed, text[:min(len(text), maxPrinted-len(t.printed))]...)
	return len(text), nil
}

func (t *transcript) accept(id string) {
	t.Lock()
	defer t.Unlock()
	t.id = id
}

func (t *transcript) read() (id, printed string) {
	t.Lock()
	defer t.Unlock()
	return t.id, string(t.printed)
}

// drive does work on a run, and replies when that is done or the budget is spent. The work goes on after the reply:
// cutting a call short would leave its outcome unknown, and freeze the run.
func (s *Service) drive(
	ctx context.Context, budget Budget, work func(context.Context, execute.Service, func(id string)) error,
) (*Run, error) {
	service, err := s.store()
	if err != nil {
		return nil, err
	}
	t, done := &transcript{}, make(chan error, 1)
	service.Stdout = t
	s.driving.Go(func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("a bug in fgc: %v", cause)
			}
		}()
		done <- work(s.life, service, t.accept)
	})
	select {
	case err = <-done:
	case <-ctx.Done():
		err = ctx.Err()
	case <-time.After(budget.duration()):
	}
	id, printed := t.read()
	if err != nil {
		return nil, err
	} else if id == "" {
		return nil, workspace.Errorf(Failed, "the model is still being checked, and the run will start if it passes; repeat the request with the same key")
	}
	run, err := s.GetRun(ctx, RunID{id})
	if err == nil {
		run.Printed = s.clip(printed, 4)
	}
	return run, err
}

// driveRun is drive for a run that exists, which must be on a source that a person has enabled.
func (s *Service) driveRun(
	ctx context.Context, id RunID, budget Budget,
	work func(context.Context, *engine.Engine, string) (*engine.Outcome, error),
) (*Run, error) {
	run, err := s.GetRun(ctx, id)
	if err == nil {
		err = s.mayContinue(run.Hash)
	}
	if err != nil {
		return nil, err
	}
	return s.drive(ctx, budget, func(ctx context.Context, service execute.Service, accepted func(string)) error {
		accepted(run.ID)
		return service.With(func(e *engine.Engine) error {
			_, err := work(ctx, e, run.ID)
			return err
		})
	})
}

package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/engine"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/internal/runs/dryrun"
	"github.com/fgc/fgc/internal/runs/execute"
	"github.com/fgc/fgc/internal/runs/runtext"
	"github.com/fgc/fgc/runtime/report"
)

// Run is how a run and its instance stand.
type Run struct {
	engine.Run
	engine.Standing
	Log     string `json:"log,omitempty"`
	Printed string `json:"printed,omitempty"`
	Next    string `json:"next,omitempty"`
}

func (s *Service) summed(outcome *engine.Outcome) *Run {
	run := &Run{Run: outcome.Run, Standing: outcome.Standing, Log: s.clip(runtext.Entries(report.Style{}, outcome.Entries), 3)}
	run.Reason = s.clip(s.local(run.Reason), 12)
	for name, value := range run.State {
		if short := s.clip(string(value), 4*len(run.State)); short != string(value) {
			run.State[name], _ = json.Marshal(short)
		}
	}
	if !run.Started.IsZero() {
		run.Next = map[durable.Status]string{
			durable.Running:    "It is still going. Look at it again later.",
			durable.Parked:     "It waits for an action, which only a person can fire, with `fgc signal`.",
			engine.Interrupted: "Resume it.",
			durable.Frozen: "Retry only a call that is known not to have gone through, and name it by its `call`. " +
				"Otherwise a person must answer, with `fgc runs resume`.",
		}[run.Status]
	}
	return run
}

// Arguments is what a run starts with.
type Arguments struct {
	Flow  string                     `json:"flow,omitempty" jsonschema:"needed if the model has several"`
	Input map[string]json.RawMessage `json:"input,omitempty" jsonschema:"the flow's parameters, and the fields that start as any"`
}

func (i Arguments) request() (request engine.Request, err error) {
	request.Flow = i.Flow
	if i.Input != nil {
		request.Input, err = durable.Marshal(i.Input)
	}
	return request, err
}

// DryRunRequest plays a run with mocks.
type DryRunRequest struct {
	Target
	Arguments
	Mocks   map[string][]durable.Reply `json:"mocks,omitempty" jsonschema:"by extern block, its replies in turn; default a success"`
	Signals []dryrun.Signal            `json:"signals,omitempty" jsonschema:"actions to pretend, each when the run is parked"`
	Budget
}

// DryRun plays one run in memory. It calls no handler and stores nothing, so it needs no enabling.
func (s *Service) DryRun(ctx context.Context, request DryRunRequest) (*Run, error) {
	v, file, err := s.open(request.Target)
	if err != nil {
		return nil, err
	}
	m, err := executable(v, file)
	start, inputErr := request.request()
	if err = cmp.Or(err, inputErr); err != nil {
		return nil, err
	}
	ctx, options, stop := request.spend(ctx)
	defer stop()
	outcome, err := dryrun.Script{Request: start, Mocks: request.Mocks, Signals: request.Signals, Check: options}.Play(ctx, m)
	if err != nil {
		return nil, err
	}
	return s.summed(outcome), nil
}

// store is the workspace's own, unless whoever started the server named another.
func (s *Service) store() (execute.Service, error) {
	service := execute.Service{Dir: os.Getenv(execute.StoreVariable), Options: engine.Options{Handlers: s.permittedHandlers()}}
	if service.Dir != "" {
		return service, nil
	}
	service.Workspace = s.Workspace.Path(".fgc")
	return service, s.Workspace.Confine(".fgc/" + engine.DatabaseFile)
}

func (s *Service) onEngine(use func(*engine.Engine) error) error {
	service, err := s.store()
	if err != nil {
		return err
	}
	return service.With(use)
}

// ListRunsRequest picks runs.
type ListRunsRequest struct {
	Model  string         `json:"model,omitempty" jsonschema:"a model's name"`
	Status durable.Status `json:"status,omitempty" jsonschema:"only runs with this status, such as parked, frozen or completed"`
	Limit  int            `json:"limit,omitempty" jsonschema:"default 20, at most 50"`
}

// Runs is a list of runs, newest first.
type Runs struct {
	Runs []engine.Run `json:"runs"`
	More bool         `json:"more,omitempty"`
}

// ListRuns lists runs.
func (s *Service) ListRuns(_ context.Context, request ListRunsRequest) (*Runs, error) {
	if request.Status != "" && !slices.Contains(host.Statuses(), request.Status) {
		return nil, badRequest("status: want one of %v", host.Statuses())
	}
	list := &Runs{Runs: []engine.Run{}}
	limit := min(cmp.Or(max(request.Limit, 0), 20), 50)
	err := s.onEngine(func(e *engine.Engine) (err error) {
		list.Runs, err = e.Runs(engine.Filter{Model: request.Model, Status: request.Status, Limit: limit + 1})
		return err
	})
	if err != nil && !errors.Is(err, engine.ErrNotFound) {
		return nil, err
	}
	list.More = len(list.Runs) > limit
	list.Runs = list.Runs[:min(limit, len(list.Runs))]
	for i, run := range list.Runs {
		list.Runs[i].Reason = s.clip(s.local(run.Reason), 200)
	}
	return list, nil
}

// RunID names a run.
type RunID struct {
	ID string `json:"run" jsonschema:"the run's id, from start_run or list_runs"`
}

// GetRun shows a run with its log.
func (s *Service) GetRun(_ context.Context, request RunID) (run *Run, err error) {
	if strings.TrimSpace(request.ID) == "" {
		return nil, badRequest("name a run")
	}
	err = s.onEngine(func(e *engine.Engine) error {
		outcome, err := e.Show(request.ID)
		if err == nil {
			run = s.summed(outcome)
		}
		return err
	})
	return run, err
}

// StartRequest executes a flow.
type StartRequest struct {
	FlowPath
	Arguments
	RequestKey string `json:"request_key" jsonschema:"unique to this request; repeating it joins the first run"`
	Instance   string `json:"instance,omitempty" jsonschema:"the instance's name; default the one that the flow's key picks"`
	Budget
}

// StartRun executes a flow that a person has enabled.
func (s *Service) StartRun(ctx context.Context, request StartRequest) (*Run, error) {
	start, err := request.request()
	start.Key = request.RequestKey
	start.Instance = request.Instance
	if start.Key == "" {
		return nil, badRequest("give a request_key, so that a repeat starts no second run")
	}
	if err != nil {
		return nil, err
	}
	m, err := s.enabledModel(request.Path)
	if err != nil {
		return nil, err
	}
	return s.drive(ctx, request.Budget, func(ctx context.Context, service execute.Service, accepted func(string)) error {
		start.Accepted = accepted
		_, err := service.Start(ctx, m, start)
		return err
	})
}

// ResumeRequest goes on with a run. It takes no reply: that could stand in for a reviewer's.
type ResumeRequest struct {
	RunID
	Retry bool   `json:"retry,omitempty" jsonschema:"the frozen call did not go through: make it again"`
	Call  string `json:"call,omitempty" jsonschema:"with retry: the call that it is about, as the frozen run gives it"`
	Path  string `json:"path,omitempty" jsonschema:"a mended, enabled flow to retry the run on"`
	Budget
}

// ResumeRun goes on with a run that is interrupted or frozen.
func (s *Service) ResumeRun(ctx context.Context, request ResumeRequest) (*Run, error) {
	answer := engine.Answer{Call: request.Call, Retry: request.Retry}
	if request.Path != "" {
		return s.retryRun(ctx, request, answer)
	}
	return s.driveRun(ctx, request.RunID, request.Budget,
		func(ctx context.Context, e *engine.Engine, id string) (*engine.Outcome, error) {
			return e.Resume(ctx, id, answer)
		})
}

// retryRun runs a run again on a mended flow. Values for its state, like retiring one, are for a person to give.
func (s *Service) retryRun(ctx context.Context, request ResumeRequest, answer engine.Answer) (*Run, error) {
	m, err := s.enabledModel(request.Path)
	if err != nil {
		return nil, err
	}
	// Whoever has disabled the run's own source means it to stay as it is.
	old, err := s.GetRun(ctx, request.RunID)
	if err == nil {
		err = s.mayContinue(old.Hash)
	}
	if err != nil {
		return nil, err
	}
	return s.drive(ctx, request.Budget, func(ctx context.Context, service execute.Service, accepted func(string)) error {
		_, err := service.Retry(ctx, m, engine.Retry{Run: old.ID, Answer: answer, Accepted: accepted})
		return err
	})
}

// CancelRequest drops a run.
type CancelRequest struct {
	RunID
	Budget
}

// CancelRun drops a run, once a call in flight has returned.
func (s *Service) CancelRun(ctx context.Context, request CancelRequest) (*Run, error) {
	return s.driveRun(ctx, request.RunID, request.Budget,
		func(ctx context.Context, e *engine.Engine, id string) (*engine.Outcome, error) {
			return e.Cancel(ctx, id)
		})
}

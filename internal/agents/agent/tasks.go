package agent

import (
	"context"
	"slices"

	"github.com/fgc/fgc/internal/agents/adoption"
)

// Tasks is a part of the adoption record, oldest first.
type Tasks struct {
	Tasks    []adoption.Task `json:"tasks"`
	Omitted  int             `json:"older_omitted,omitempty"`
	Warnings []string        `json:"warnings,omitempty"`
}

const newestTasks = 10

// onLog uses the adoption record, with some models' names made sure of.
func (s *Service) onLog(models []string, use func(adoption.Log) ([]adoption.Task, error)) (_ *Tasks, err error) {
	for i := range models {
		if models[i], err = s.Workspace.Name(models[i]); err != nil {
			return nil, err
		}
	}
	if err := s.Workspace.Confine(adoption.File); err != nil {
		return nil, err
	}
	reply := &Tasks{}
	warn := func(text string) { reply.Warnings = append(reply.Warnings, s.local(text)) }
	tasks, err := use(adoption.Log{Dir: s.Workspace.Dir, Read: s.Workspace.View().Read, Warn: warn})
	reply.Omitted = max(0, len(tasks)-newestTasks)
	reply.Warnings = s.few(reply.Warnings, 12)
	reply.Tasks = append([]adoption.Task{}, tasks[reply.Omitted:]...)
	for _, task := range reply.Tasks {
		for i := range task.Checks {
			task.Checks[i].Summary = *s.fitted(&task.Checks[i].Summary, 4*len(reply.Tasks)*len(task.Checks))
		}
	}
	return reply, err
}

// ListTasksRequest picks tasks.
type ListTasksRequest struct {
	ID string `json:"id,omitempty" jsonschema:"only this task"`
}

// ListTasks shows the newest tasks, with stale evidence marked.
func (s *Service) ListTasks(_ context.Context, request ListTasksRequest) (*Tasks, error) {
	return s.onLog(nil, func(log adoption.Log) ([]adoption.Task, error) {
		tasks, err := log.Tasks()
		return slices.DeleteFunc(tasks, func(t adoption.Task) bool { return request.ID != "" && t.ID != request.ID }), err
	})
}

// StartTaskRequest opens a task.
type StartTaskRequest struct {
	Task   string   `json:"task" jsonschema:"what is to be done, in a line"`
	Reason string   `json:"reason,omitempty" jsonschema:"why it is worth modelling"`
	Models []string `json:"models,omitempty" jsonschema:"paths"`
}

// StartTask opens a task in the adoption record.
func (s *Service) StartTask(_ context.Context, request StartTaskRequest) (*Tasks, error) {
	return s.onLog(request.Models, func(log adoption.Log) ([]adoption.Task, error) {
		task, err := log.Start(request.Task, request.Reason, request.Models)
		return []adoption.Task{task}, err
	})
}

// FinishTaskRequest closes a task.
type FinishTaskRequest struct {
	ID           string   `json:"id,omitempty" jsonschema:"default the one in progress"`
	Models       []string `json:"models,omitempty" jsonschema:"more paths"`
	Blocked      string   `json:"blocked,omitempty" jsonschema:"why it could not be done"`
	Skipped      string   `json:"skipped,omitempty" jsonschema:"why it was not modelled"`
	SkippedSteps []string `json:"skipped_steps,omitempty" jsonschema:"the steps of the work that were left out"`
	Next         []string `json:"next_actions,omitempty" jsonschema:"what remains to be done"`
	Budget
}

// FinishTask explores, tests and audits a task's models, and records what that shows.
func (s *Service) FinishTask(ctx context.Context, r FinishTaskRequest) (*Tasks, error) {
	ctx, options, stop := r.spend(ctx)
	defer stop()
	return s.onLog(r.Models, func(log adoption.Log) ([]adoption.Task, error) {
		end := adoption.Ending{
			ID: r.ID, Models: r.Models, Blocked: r.Blocked,
			Skipped: r.Skipped, SkippedSteps: r.SkippedSteps, Next: r.Next,
		}
		task, err := log.Finish(ctx, end, options)
		return []adoption.Task{task}, err
	})
}

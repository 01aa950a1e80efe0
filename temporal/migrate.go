package temporal

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
)

// sendOn sends a start or a signal, and first moves the instance to the sender's model if need be.
func (c *Client) sendOn(ctx context.Context, s sending) (*status, error) {
	for {
		answer, err := c.send(ctx, s)
		if !errors.Is(err, errOtherSource) {
			return answer, err
		}
		if err := c.moveFor(ctx, s); err != nil && !errors.Is(err, durable.ErrStale) {
			return nil, err
		}
	}
}

// moveFor brings an instance to a command's model, unless the command would be refused there.
func (c *Client) moveFor(ctx context.Context, s sending) error {
	m := s.model
	v, old, err := c.versionOf(ctx, s.instance)
	if err != nil || v.Hash == m.Hash {
		return err
	}
	if v.Instance.Live() && !mayBeEdit(m, old) {
		return failure(durable.ErrBadInput, "instance %s belongs to %s, whose model has the same name as that of %s: "+
			"give one a `model` line of its own, or if they are one model `migrate` the instance",
			s.instance, old.Source.Path, m.Source.Path)
	}
	if err := c.check(ctx, m); err != nil {
		return err
	}
	move := old.MoveTo(m.Program, v.Instance, nil)
	moved, err := host.CheckMove(ctx, m, v.Instance, move, c.options.Check)
	if err != nil {
		return host.CannotMove(s.instance, v.Instance.Idle(), err)
	}
	event := s.Event
	event.Hold = true
	if _, err := m.Apply(moved, event); err != nil {
		return err
	}
	_, err = c.send(ctx, moving(s.instance, m, move))
	return err
}

// mayBeEdit reports whether a model is taken for an edit of an instance's. Senders share no folders, so a `model` line
// and the file's name must do. With no such line it takes the same path.
func mayBeEdit(m, old *compile.Model) bool {
	given := filepath.ToSlash(m.Source.Path)
	if m.HasOwnName() || m.Source.Name != "" {
		return path.Base(given) == path.Base(old.Source.Path) || m.Source.Name != "" || !old.HasOwnName()
	}
	return path.Clean(given) == path.Clean(old.Source.Path)
}

// moving is the command that carries a Migrate event and its source.
func moving(instance string, m *compile.Model, event durable.Event) sending {
	source := m.Source
	source.Path = filepath.ToSlash(source.Path)
	return sending{instance: instance, model: m, command: command{Event: event, Source: &source}}
}

func (c *Client) versionOf(ctx context.Context, instance string) (*version, *compile.Model, error) {
	answer, err := c.ask(ctx, instance, question{Version: true})
	if err != nil {
		return nil, nil, err
	}
	if answer.Version == nil {
		return nil, nil, fmt.Errorf("instance %s cannot move, as its worker is an older version of fgc", instance)
	}
	m, err := answer.Version.compile()
	if err != nil {
		return nil, nil, fmt.Errorf("instance %s: %w", instance, err)
	}
	return answer.Version, m, nil
}

// Migrate moves instances to a model, or retires them. Start does the first by itself where no value is missing.
// Without a name it reads Temporal's visibility store, which lags by a moment.
func (c *Client) Migrate(ctx context.Context, m *compile.Model, migration host.Migration) ([]host.Migrated, error) {
	if !migration.Retire {
		if err := c.check(ctx, m); err != nil {
			return nil, err
		}
	}
	names := []string{m.Model + "/" + migration.Instance}
	if migration.Instance == "" {
		listed, err := census{c}.all(ctx, m)
		if err != nil {
			return nil, err
		}
		names = nil
		for _, one := range listed {
			if one.By != durable.ByRun {
				names = append(names, one.Name)
			}
		}
	}
	return migration.Each(names, func(name string) (host.MigrationResult, error) {
		return c.migrate(ctx, m, name, migration)
	})
}

func (c *Client) migrate(
	ctx context.Context, m *compile.Model, name string, migration host.Migration,
) (host.MigrationResult, error) {
	if migration.Retire {
		lost, err := c.isLost(ctx, name)
		if err != nil {
			return "", err
		}
		if lost {
			return host.Retired, c.retireLost(ctx, name)
		}
	}
	v, old, err := c.versionOf(ctx, name)
	if err != nil {
		return "", err
	}
	// An instance that began in format 1 has no marker yet.
	if !v.Single {
		if err := c.mark(ctx, begunType, begunID(name), nil); err != nil {
			return "", err
		}
	}
	plan := migration.Plan(m, v.Hash, v.Instance.Retired)
	switch {
	case plan == host.Unchanged || plan == host.Moved && v.Single:
		return host.Unchanged, nil
	case plan == host.Retired && v.Single && v.Instance.Idle():
		return plan, c.retireClosed(ctx, name)
	case plan == host.Retired:
		_, err = c.send(ctx, sending{instance: name, command: command{Event: durable.Event{Kind: durable.Retire}}})
		return plan, err
	}
	move := old.MoveTo(m.Program, v.Instance, migration.Values)
	if _, err := host.CheckMove(ctx, m, v.Instance, move, c.options.Check); err != nil {
		return "", err
	}
	_, err = c.send(ctx, moving(name, m, move))
	return plan, err
}

// retiredType is the type of a workflow that marks a closed instance as retired, as that takes no update. Its id is
// the type and the instance's id. It closes later than the instance, so Temporal keeps it for at least as long.
const retiredType = "fgc.retired"

func (c *Client) retireClosed(ctx context.Context, instance string) error {
	options := client.StartWorkflowOptions{ID: retiredType + workflowID(instance), TaskQueue: retiredType}
	marker, err := c.temporal.ExecuteWorkflow(ctx, options, retiredType)
	if err != nil {
		return err
	}
	return c.temporal.TerminateWorkflow(ctx, marker.GetID(), marker.GetRunID(), "it only marks an instance as retired")
}

// retiredClosed has the workflow ids of a model's closed instances that have been retired.
func (c *Client) retiredClosed(ctx context.Context, model string) (map[string]bool, error) {
	query := fmt.Sprintf("WorkflowType = '%s' AND WorkflowId STARTS_WITH '%[1]s%s/'", retiredType, workflowID(model))
	markers, err := c.list(ctx, query)
	if err != nil {
		return nil, fmt.Errorf("cannot list the retired instances of %s: %w", model, err)
	}
	retired := map[string]bool{}
	for _, marker := range markers {
		retired[marker.Execution.WorkflowId[len(retiredType):]] = true
	}
	return retired, nil
}

// Retry runs a failed, aborted or frozen run again on a mended model, as engine.Retry does, and waits as Start does.
// It reads the instance's log, so it needs the audit key. If the instance closed with its one run, the new run gets
// an instance of its own too.
func (c *Client) Retry(ctx context.Context, m *compile.Model, instance string, retry host.Retry) (*host.Outcome, error) {
	if err := c.check(ctx, m); err != nil {
		return nil, err
	}
	s, err := c.prepareRetry(ctx, m, instance, retry)
	if err != nil {
		return nil, host.CannotRetry(retry.Run, err)
	}
	if retry.Accepted != nil {
		s.accepted = func() { retry.Accepted(s.Event.Run) }
	}
	answer, err := c.send(ctx, s)
	if err != nil {
		return nil, host.CannotRetry(retry.Run, err)
	}
	return answer.outcome(s.instance, s.Event.Run)
}

func (c *Client) prepareRetry(ctx context.Context, m *compile.Model, instance string, retry host.Retry) (sending, error) {
	a := audit{Verified: Verified{Instance: instance}, key: c.options.AuditKey}
	if err := a.read(ctx, newHistory(c.temporal, c.options.DataConverter, instance)); err != nil {
		return sending{}, err
	}
	id := retryID(m.Model, retry.Run)
	event, err := retry.Event(m, instance, a.replay, id, false)
	if err != nil {
		return sending{}, err
	}
	if err := c.router.Admit(ctx, m, *event.Home, nil); err != nil {
		return sending{}, err
	}
	if _, err := host.CheckMove(ctx, m, a.replay.Instance, event, c.options.Check); err != nil {
		return sending{}, err
	}
	s := moving(instance, m, event)
	if !a.single || !a.replay.Instance.Idle() {
		return s, nil
	}
	s.instance = m.Model + "/" + id
	s.single = true
	s.Event.Home.Name = id
	s.Event.Move.Seq = 0
	_, err = c.temporal.DescribeWorkflow(ctx, workflowID(s.instance), "")
	if isA[*serviceerror.NotFound](err) {
		return s, nil
	}
	if err == nil {
		err = failure(durable.ErrRefused, "it has been retried already, as %s", s.instance)
	}
	return sending{}, err
}

// retryID is the id of a run's retry, and the name of its instance if it needs a new one. A run is retried only once.
func retryID(model, run string) string { return keyedRunID(model, "retry of", run) }

// latestRetry follows a run to the last of its retries. A sender who asked again and heard that the run had failed,
// although its retry had done the work, would ask for that work anew.
func (c *Client) latestRetry(ctx context.Context, outcome *host.Outcome, wait bool) (*host.Outcome, error) {
	if !outcome.Status.Ended() || outcome.Status == durable.Completed {
		return outcome, nil
	}
	id := retryID(outcome.Model, outcome.ID)
	for _, instance := range []string{InstanceOf(outcome.Run), outcome.Model + "/" + id} {
		answer, err := c.follow(ctx, instance, question{Run: id}, &status{}, wait)
		if errors.Is(err, host.ErrNotFound) || err == nil && len(answer.Runs) == 0 {
			continue
		}
		if err != nil {
			return nil, err
		}
		retried, err := answer.outcome(instance, id)
		if err != nil {
			return nil, err
		}
		return c.latestRetry(ctx, retried, wait)
	}
	return outcome, nil
}

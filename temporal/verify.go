package temporal

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/host"
)

// Verified is the verdict on one instance's audit log.
type Verified = host.Verified

// Log visits the records of an instance's audit log that Temporal still has, in order. It needs no worker.
func (c *Client) Log(ctx context.Context, instance string, visit func(durable.Record) error) error {
	h := newHistory(c.temporal, c.options.DataConverter, instance)
	return h.each(ctx, func(e *execution) error {
		return h.pages(e, func(p page) (err error) {
			for i := 0; i < len(p.Records) && err == nil; i++ {
				err = visit(p.Records[i].stored())
			}
			return err
		})
	})
}

// Verify recomputes an instance's chain, replays its log against its model, and holds what it carried over each
// continuation to the result. A head, if one is given, must be the hash of one of the entries. It needs no worker.
func (c *Client) Verify(ctx context.Context, instance, head string) (Verified, error) {
	a := audit{Verified: Verified{Instance: instance}, key: c.options.AuditKey, head: head}
	err := a.read(ctx, newHistory(c.temporal, c.options.DataConverter, instance))
	if err == nil && a.reset != nil {
		err = a.reset
	}
	if errors.Is(err, durable.ErrBadLog) {
		a.Problem = err.Error()
		return a.Verified, nil
	}
	return a.Verified, err
}

// VerifyAll verifies every instance of the task queue.
func (c *Client) VerifyAll(ctx context.Context) (all []Verified, err error) {
	for executions, err := range c.executions(ctx, host.Filter{}) {
		if err != nil {
			return nil, err
		}
		for _, execution := range executions {
			verified, err := c.Verify(ctx, instanceNamed(execution.Execution.WorkflowId), "")
			if err != nil {
				return nil, err
			}
			all = append(all, verified)
		}
	}
	return all, nil
}

// audit is a verification under way. What is wrong with the log wraps durable.ErrBadLog.
type audit struct {
	Verified
	key    []byte
	head   string
	single bool
	replay *durable.Replay
	// midEvent says that the last page stopped among the entries of an event, as that of a busy instance may.
	midEvent bool
	// reset is set if a worker that did not notice a reset has gone on after it.
	reset error
}

// read replays all that Temporal has of the log.
func (a *audit) read(ctx context.Context, h history) error {
	err := h.each(ctx, func(e *execution) error {
		if err := a.begin(&e.beginning); err != nil {
			return err
		}
		a.replay.Programs = e.programWith
		if err := h.pages(e, a.add); err != nil {
			return err
		}
		if e.recordedSinceReset {
			a.reset = failure(durable.ErrBadLog, "the workflow went on after a reset, so the log may lack calls that were made")
		} else if e.reset {
			return failure(durable.ErrBadLog, "%v", resetError(a.Instance))
		}
		return nil
	})
	if err != nil {
		return err
	}
	return a.finish()
}

// programWith compiles a source that the instance has moved to.
func (e *execution) programWith(hash string) (*durable.Program, error) {
	i := slices.IndexFunc(e.moves, func(b *beginning) bool { return b.Hash == hash })
	if i < 0 {
		return nil, fmt.Errorf("the history has no source with the hash %.12s", hash)
	}
	m, err := e.moves[i].compile()
	if err != nil {
		return nil, err
	}
	return m.Program, nil
}

// begin starts on an execution. The first sets up the replay, and each later one must carry what the replay has reached.
func (a *audit) begin(b *beginning) error {
	m, err := b.compile()
	if err != nil {
		return failure(durable.ErrBadLog, "%v", err)
	}
	if a.replay == nil {
		a.replay = m.NewReplay(a.Instance, a.key)
		a.single = b.Single
		if b.Carried != nil {
			a.replay.From(b.Carried.Instance, b.Carried.Chain)
			a.Missing = b.Carried.Instance.Seq
			a.Entries = b.Carried.Instance.Seq
			a.matchHead(b.Carried.Chain.Head)
		}
		return nil
	}
	if err := a.replay.Finish(); err != nil {
		return err
	}
	carried := b.Carried
	sameLog := carried != nil && b.Hash == a.replay.Program().Hash && carried.Chain == a.replay.Chain
	if !sameLog || m.Reads(carried.Instance) && !carried.Instance.Same(a.replay.Instance) {
		return failure(durable.ErrBadLog,
			"after entry %d the workflow continued with another model, state or head than the log leads to", a.Entries)
	}
	return nil
}

// matchHead notes where the log has the head that was asked about.
func (a *audit) matchHead(hash string) {
	if hash == a.head {
		a.HeadAt = a.Entries
	}
}

func (a *audit) add(p page) error {
	if err := p.Chain.Takes(a.key); err != nil {
		return failure(durable.ErrBadLog, "%v", err)
	}
	for _, r := range p.Records {
		if err := a.replay.Add(r.stored()); err != nil {
			return err
		}
		a.Entries++
		a.matchHead(r.Hash)
	}
	a.midEvent = p.More
	return nil
}

func (a *audit) finish() error {
	if a.Entries > 0 && !a.midEvent {
		if err := a.replay.Finish(); err != nil {
			return err
		}
	}
	a.Head = a.replay.Chain.Head
	a.OffModel = a.replay.Instance.OffModel
	if a.head != "" && a.HeadAt == 0 && a.Missing > 0 {
		return failure(durable.ErrBadLog,
			"no entry that Temporal still has, from entry %d on, has the head that was given", a.Missing)
	}
	if a.head != "" && a.HeadAt == 0 {
		return failure(durable.ErrBadLog, "no entry has the head that was given: the log was cut or rewritten")
	}
	return nil
}

package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/internal/sqlite"
)

// Verify recomputes the chain of a run's instance, replays its log against its model, and holds the stored state and
// runs to the result. A head, if one is given, must be the hash of one of the entries.
func (e *Engine) Verify(id, head string) (verified Verified, err error) {
	err = e.store.View(func(v sqlite.View) error {
		row, err := v.Run(id)
		if err == nil {
			verified = e.verify(v, row.Instance, head)
		}
		return err
	})
	return verified, err
}

// VerifyAll verifies the database and every instance.
func (e *Engine) VerifyAll(ctx context.Context) (all []Verified, err error) {
	err = e.store.View(func(v sqlite.View) error {
		if err := v.Check(); err != nil {
			return err
		}
		names, err := v.Names()
		if err != nil {
			return err
		}
		for _, name := range names {
			all = append(all, e.verify(v, name, ""))
			if err := ctx.Err(); err != nil {
				return err
			}
		}
		return nil
	})
	return all, err
}

func (e *Engine) verify(v sqlite.View, name, head string) Verified {
	verified := Verified{Instance: name}
	if err := e.audit(v, &verified, head); err != nil {
		verified.Problem = err.Error()
	}
	return verified
}

// audit fills in what is known of an instance's log, and returns the first problem with it.
func (e *Engine) audit(v sqlite.View, verified *Verified, head string) error {
	in, err := v.Instance(verified.Instance)
	if err != nil {
		return err
	}
	m, err := e.modelOf(in)
	if err != nil {
		return err
	}
	replay, err := e.replay(v, m, in, math.MaxInt32, func(record durable.Record) {
		verified.Entries++
		if record.Hash == head {
			verified.HeadAt = verified.Entries
		}
	})
	if err != nil {
		return err
	}
	verified.Head = replay.Chain.Head
	verified.OffModel = replay.Instance.OffModel
	if head != "" && verified.HeadAt == 0 {
		return errors.New("no entry has the head that was given: the log was cut or rewritten")
	}
	if m.Reads(in.Instance) && !in.Same(replay.Instance) {
		return errors.New("the stored state is not the one that the log leads to")
	}
	rows, err := v.Runs(sqlite.Filter{Instance: in.Name})
	if err != nil {
		return err
	}
	statuses := map[string]durable.Status{}
	for _, row := range rows {
		statuses[row.ID] = row.Status
	}
	if !maps.Equal(statuses, replay.Statuses) {
		return errors.New("the stored runs are not those of the log")
	}
	return nil
}

// replay plays an instance's log up to an entry, which must bring it to the stored head.
func (e *Engine) replay(
	v sqlite.View, m *model, in *sqlite.Instance, last int, visit func(durable.Record),
) (*durable.Replay, error) {
	if err := in.Chain.Takes(e.options.AuditKey); err != nil {
		return nil, err
	}
	replay := m.NewReplay(in.Name, e.options.AuditKey)
	replay.Programs = func(hash string) (*durable.Program, error) { return e.programWith(in.Name, hash) }
	err := v.Records(in, 0, last, func(record durable.Record) error {
		visit(record)
		return replay.Add(record)
	})
	if err == nil {
		err = replay.Finish()
	}
	switch {
	case err != nil:
		return nil, err
	case replay.Instance.Seq != in.Seq:
		return nil, fmt.Errorf("the log has %d entries, and the instance has had %d: it was cut or added to",
			replay.Instance.Seq, in.Seq)
	case replay.Program().Hash != m.Hash:
		return nil, errors.New("the instance is on another model than the log leads to")
	case replay.Chain.Head != in.Chain.Head:
		return nil, errors.New("the log does not end in the instance's head: it was rewritten")
	}
	return replay, nil
}

// current returns an instance's model and state. A state that another version of fgc packed is rebuilt from its log.
func (e *Engine) current(in *sqlite.Instance) (m *model, current *durable.Instance, err error) {
	m, err = e.modelOf(in)
	if err != nil || m.Reads(in.Instance) {
		return m, in.Instance, err
	}
	current, err = e.rebuild(m, in)
	return m, current, err
}

// rebuild works out an instance's state from its log.
func (e *Engine) rebuild(m *model, in *sqlite.Instance) (rebuilt *durable.Instance, err error) {
	err = e.store.View(func(v sqlite.View) error {
		replay, err := e.replay(v, m, in, in.Seq, func(durable.Record) {})
		if err != nil {
			return fmt.Errorf("instance %s cannot be rebuilt from its log: %w", in.Name, err)
		}
		rebuilt = replay.Instance
		return nil
	})
	return rebuilt, err
}

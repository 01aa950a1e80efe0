package temporal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.temporal.io/sdk/converter"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/runtime/machine"
)

// What an instance remembers beside its state, which must fit in a payload with it.
const (
	rememberedRuns     = 500
	rememberedReceipts = 50
	maxMoved           = 20
	maxReason          = 300
)

func clip(text string, most int) string { return machine.ShortenBytes(text, most, "…") }

func (in *instance) row(id string) *runRow {
	if i := slices.IndexFunc(in.Runs, func(r runRow) bool { return r.ID == id }); i >= 0 {
		return &in.Runs[i]
	}
	return nil
}

func (in *instance) receipt(id string) *receipt {
	if i := slices.IndexFunc(in.Receipts, func(r *receipt) bool { return r.ID == id }); i >= 0 {
		return in.Receipts[i]
	}
	return nil
}

func moved(change *durable.Change) (ids []string) {
	add := func(id string) {
		if id != "" && len(ids) < maxMoved && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	for _, run := range change.Runs {
		add(run.ID)
	}
	for _, entry := range change.Entries {
		add(entry.Run)
	}
	return ids
}

func (in *instance) acknowledge(c command, change *durable.Change) {
	own := change.Entries[slices.IndexFunc(change.Entries, func(e durable.Entry) bool { return e.Kind != durable.EntryCreated })]
	r := &receipt{ID: c.ID, Name: own.Name, Moved: moved(change)}
	switch own.Kind {
	case durable.EntryQueued:
		r.Queued = own.Seq
	case durable.EntryStarted:
		in.row(own.Run).Digest = c.Digest
	}
	in.Receipts = append(forget(in.Receipts, rememberedReceipts, func(r *receipt) bool { return r.Queued == 0 }), r)
}

// forget deletes the first of the items that are done, so that at most some of those are left.
func forget[T any](items []T, keep int, done func(T) bool) []T {
	excess := -keep
	for _, item := range items {
		if done(item) {
			excess++
		}
	}
	return slices.DeleteFunc(items, func(item T) bool {
		if !done(item) {
			return false
		}
		excess--
		return excess >= 0
	})
}

// note keeps the rows of runs and the receipts of queued signals up to date.
func (in *instance) note(change *durable.Change) {
	at := change.Entries[0].Cause.At
	for _, run := range change.Runs {
		row := runRow{ID: run.ID, Flow: run.Flow, Started: at}
		if old := in.row(run.ID); old != nil {
			row = *old
		}
		row.Status, row.Updated = run.Status, at
		if run.Status.Ended() {
			row.Reason = clip(run.Reason, maxReason)
		}
		in.Runs = append(slices.DeleteFunc(in.Runs, func(r runRow) bool { return r.ID == run.ID }), row)
	}
	in.Runs = forget(in.Runs, max(rememberedRuns, len(change.Runs)), func(r runRow) bool { return r.Status.Ended() })
	for _, entry := range change.Entries {
		for i := 0; entry.Queued > 0 && i < len(in.Receipts); i++ {
			if r := in.Receipts[i]; r.Queued == entry.Queued && entry.Kind == durable.EntryRefused {
				r.Queued, r.Refusal = 0, clip(entry.Message, maxReason)
			} else if r.Queued == entry.Queued {
				r.Queued, r.Moved = 0, moved(change)
			}
		}
	}
}

// final reports whether the answer to a question will stay as it is until another command comes.
func (in *instance) final(q question) bool {
	underWay := func(id string) bool {
		run := in.Instance.Run(id)
		return run != nil && (run.Status == durable.Running || run.Status == durable.Waiting)
	}
	if r := in.receipt(q.Command); q.Run == "" && r != nil {
		return in.sent() && (r.Queued == 0 || !in.Instance.Busy()) && !slices.ContainsFunc(r.Moved, underWay)
	}
	return in.sent() && !underWay(q.Run)
}

// query leaves out large fields if it must, as a state keeps once a payload that many of them may hold.
func (in *instance) query(q question) (converter.RawValue, error) {
	s := in.answer(q)
	result := pack(s)
	if len(result) > MaxPayload+MaxInput {
		for name, value := range s.State {
			if len(value) > MaxPayload/len(s.State) {
				s.State[name] = fmt.Appendf(nil, `{"$omitted_bytes":%d}`, len(value))
			}
		}
		result = pack(s)
	}
	return result.raw(), nil
}

func (in *instance) answer(q question) status {
	s := status{Runs: []host.Run{}, Final: in.final(q)}
	if q == (question{}) {
		for i := range in.Runs {
			s.Runs = append(s.Runs, in.describe(&in.Runs[i]))
			s.Runs[i].Reason = clip(s.Runs[i].Reason, maxReason)
		}
		return s
	}
	if row := in.row(q.Run); row != nil {
		s.Runs, s.Digest = append(s.Runs, in.describe(row)), row.Digest
	}
	s.Receipt = *cmp.Or(in.receipt(q.Command), &receipt{})
	for _, id := range s.Receipt.Moved {
		if row := in.row(id); row != nil && id != q.Run {
			s.Runs = append(s.Runs, in.describe(row))
		}
	}
	if in.Instance.Seq > 0 {
		s.Standing = host.Standing{State: in.model.Values(in.Instance), Head: in.Chain.Head, OffModel: in.Instance.OffModel}
	}
	if run := in.Instance.Run(q.Run); q.Command == "" && run != nil && run.Status == durable.Frozen {
		s.Replies = in.model.Replies(in.Instance, q.Run)
	}
	return s
}

func (in *instance) describe(row *runRow) host.Run {
	run := host.Run{ID: row.ID, Hash: in.began.Hash, Flow: row.Flow, Status: row.Status, Reason: row.Reason, Started: row.Started, Updated: row.Updated}
	run.Model, run.Instance, _ = strings.Cut(in.name, "/")
	if open := in.Instance.Run(row.ID); open != nil {
		run.Reason, run.Freeze = open.Reason, open.Freeze
		if open.Intent.Attempt > 0 {
			run.Key = open.Key()
		}
	}
	return run
}

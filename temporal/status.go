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
	rememberedSignals  = 500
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

// moved lists the first runs that a change concerns.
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

// acknowledge keeps the receipt of a command, by which its sender learns what came of it and a repeat is recognised.
func (in *instance) acknowledge(c command, change *durable.Change) {
	own := host.CommandEntry(change)
	r := &receipt{ID: c.ID, Name: own.Name, Moved: moved(change)}
	if own.Kind == durable.EntryQueued {
		r.Queued = own.Seq
	}
	if own.Kind == durable.EntryStarted {
		in.row(own.Run).Digest = c.Digest
	}
	if id := c.keyedID(); id != "" {
		in.Keys = in.Keys.with(id)
	}
	if c.Sender != "" {
		r.Digest = c.Digest
		r.Sender = c.Sender
	}
	in.Receipts = evict(in.Receipts, rememberedReceipts, func(r *receipt) bool { return r.Queued == 0 && r.Digest == "" })
	in.Receipts = evict(in.Receipts, rememberedSignals, func(r *receipt) bool { return r.Queued == 0 && r.Digest != "" })
	in.Receipts = append(in.Receipts, r)
}

// evict deletes the oldest of the items that are done, until at most keep of those are left.
func evict[T any](items []T, keep int, done func(T) bool) []T {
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

// track keeps the rows of runs and the receipts of queued signals up to date.
func (in *instance) track(change *durable.Change) {
	at := change.Entries[0].Cause.At
	for _, run := range change.Runs {
		row := runRow{ID: run.ID, Flow: run.Flow, Started: at}
		if old := in.row(run.ID); old != nil {
			row = *old
		}
		row.Status = run.Status
		row.Updated = at
		if run.Status.Ended() {
			row.Reason = clip(run.Reason, maxReason)
		}
		in.Runs = append(slices.DeleteFunc(in.Runs, func(r runRow) bool { return r.ID == run.ID }), row)
	}
	in.Runs = evict(in.Runs, max(rememberedRuns, len(change.Runs)), func(r runRow) bool { return r.Status.Ended() })
	for _, entry := range change.Entries {
		for _, r := range in.Receipts {
			if entry.Queued == 0 || r.Queued != entry.Queued {
				continue
			}
			r.Queued = 0
			if entry.Kind == durable.EntryRefused {
				r.Refusal = clip(entry.Message, maxReason)
			} else {
				r.Moved = moved(change)
			}
		}
	}
}

// final reports whether the answer to a question will stay as it is until another command comes.
func (in *instance) final(q question) bool {
	underWay := func(id string) bool { return host.UnderWay(in.Instance, id) }
	if r := in.receipt(q.Command); q.Run == "" && r != nil {
		return in.sent() && (r.Queued == 0 || !in.Instance.Busy()) && !slices.ContainsFunc(r.Moved, underWay)
	}
	return in.sent() && !underWay(q.Run)
}

// query answers a question. Many fields may share a payload that the state stores once, so the answer can outgrow a
// message. Large fields are then left out.
func (in *instance) query(q question) (converter.RawValue, error) {
	if q.Whole {
		return pack(in.whole()).raw(), nil
	}
	if in.wasReset() {
		return pack(status{Reset: true}).raw(), nil
	}
	if q.Version {
		v := &version{Hash: in.began.Hash, Source: in.began.Source, Single: in.began.Single, Instance: in.Instance}
		return pack(status{Version: v}).raw(), nil
	}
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

// answer describes the run that a question names and then those that its command moved, or else every run.
func (in *instance) answer(q question) status {
	s := status{Runs: []host.Run{}, Final: in.final(q), Hash: in.began.Hash}
	if q == (question{}) {
		for i := range in.Runs {
			s.Runs = append(s.Runs, in.describe(&in.Runs[i]))
			s.Runs[i].Reason = clip(s.Runs[i].Reason, maxReason)
		}
		return s
	}
	if row := in.row(q.Run); row != nil {
		s.Runs = append(s.Runs, in.describe(row))
		s.Digest = row.Digest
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
	run := host.Run{
		ID: row.ID, Hash: cmp.Or(row.Hash, in.began.Hash), Flow: row.Flow, Status: row.Status, Reason: row.Reason,
		Started: row.Started, Updated: row.Updated,
	}
	run.Model, run.Instance, _ = strings.Cut(in.name, "/")
	if open := in.Instance.Run(row.ID); open != nil {
		run.Reason = open.Reason
		run.Freeze = open.Freeze
		run.Call = open.CallName()
		run.Key = open.Key()
	}
	return run
}

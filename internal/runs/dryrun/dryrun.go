// Package dryrun plays a run with mock handlers, in memory.
package dryrun

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/runtime/machine"
)

// Script describes one run on a new instance. Playing it calls no handler, and touches no store.
type Script struct {
	host.Request
	// Mocks has, by block, the replies to its calls in turn, of which the last goes on being given. Any other block
	// gets the outcome that it has had least often, a success first, so that loops are left.
	Mocks map[string][]durable.Reply
	// Signals are fired in turn, each when the run is parked.
	Signals []Signal
	Check   compile.CheckOptions
}

// Signal is an action and its input.
type Signal struct {
	Action string          `json:"action" jsonschema:"the action's name"`
	Input  json.RawMessage `json:"input,omitempty" jsonschema:"its arguments, as an object by name"`
}

// maxCalls bounds a dry run whose mocks never let it leave a loop.
const maxCalls = 1000

// player is a dry run under way.
type player struct {
	Script
	*compile.Model
	outcome  host.Outcome
	instance *durable.Instance
	calls    []durable.Call
	// given counts the calls of each mocked block, and how often each reply was picked for the others.
	given map[string]int
}

// Play passes the model through the same gate as a real run, and returns the outcome with all its entries.
func (d Script) Play(ctx context.Context, m *compile.Model) (*host.Outcome, error) {
	start := d.Event("dry-run")
	for _, name := range slices.Sorted(maps.Keys(d.Mocks)) {
		if !slices.ContainsFunc(m.Blocks, func(b machine.Block) bool { return b.Name == name && b.Extern }) {
			return nil, fmt.Errorf("%w: %s has no extern block called %s to mock", durable.ErrBadInput, m.Model, name)
		}
	}
	p := &player{Script: d, Model: m, instance: &durable.Instance{}, given: map[string]int{}}
	start, err := host.Route(m, start, d.Instance, true)
	if err == nil {
		err = p.apply(start)
	}
	if err == nil {
		_, err = m.Check(ctx, d.Check)
	}
	for calls := 0; err == nil && ctx.Err() == nil && calls < maxCalls; calls++ {
		event, more := p.next()
		if !more {
			break
		}
		err = p.apply(event)
	}
	if err != nil {
		return nil, err
	}
	out := &p.outcome
	out.ID = start.Run
	out.Model = m.Model
	out.Hash = m.Hash
	out.Instance = start.Home.Name
	out.State = m.Values(p.instance)
	if out.Status == durable.Running {
		out.Status = host.Interrupted
		out.Reason = fmt.Sprintf("a dry run stops when it is interrupted, or after %d calls", maxCalls)
	}
	return out, nil
}

func (p *player) apply(event durable.Event) error {
	change, err := p.Apply(p.instance, event)
	if err != nil {
		return err
	}
	p.instance = change.Instance
	p.calls = change.Calls
	p.outcome.Entries = append(p.outcome.Entries, change.Entries...)
	for _, run := range change.Runs {
		p.outcome.Flow = run.Flow
		p.outcome.Status = run.Status
		p.outcome.Reason = run.Reason
		p.outcome.Freeze = run.Freeze
	}
	return nil
}

// next returns the event that the world would bring next, if there is one.
func (p *player) next() (event durable.Event, more bool) {
	switch {
	case len(p.calls) > 0:
		mock := func(_ context.Context, call *durable.Call) (durable.Reply, error) { return p.reply(call), nil }
		return durable.Invoke(context.Background(), mock, p.calls[0]), true
	case p.instance.Ready():
		return durable.Event{Kind: durable.Proceed}, true
	case p.outcome.Status == durable.Parked && len(p.Signals) > 0:
		signal := p.Signals[0]
		p.Signals = p.Signals[1:]
		return durable.Event{Kind: durable.Signal, Name: signal.Action, Input: signal.Input}, true
	}
	return event, false
}

// reply picks the mock reply to a call.
func (p *player) reply(call *durable.Call) durable.Reply {
	if mocks := p.Mocks[call.Block]; len(mocks) > 0 {
		p.given[call.Block]++
		return mocks[min(p.given[call.Block], len(mocks))-1]
	}
	key := func(r durable.Reply) string { return fmt.Sprint(call.Block, call.Args, r.String()) }
	// A failure is worth trying once every success has had many turns.
	cost := func(r durable.Reply) int { return p.given[key(r)] + 10*min(len(r.Fail), 1) }
	replies := p.Replies(p.instance, call.Run)
	slices.SortStableFunc(replies, func(a, b durable.Reply) int { return cmp.Compare(cost(a), cost(b)) })
	// A mock that breaks a law shows less of the flow than one that does not.
	lawful := slices.IndexFunc(replies, func(r durable.Reply) bool { return !p.breaksLaw(call, r) })
	reply := replies[max(lawful, 0)]
	p.given[key(reply)]++
	return reply
}

func (p *player) breaksLaw(call *durable.Call, reply durable.Reply) bool {
	report := durable.Event{Kind: durable.Report, Run: call.Run, Key: call.Key, Attempt: call.Attempt, Reply: &reply}
	change, err := p.Apply(p.instance, report)
	failsLaw := func(e durable.Entry) bool { return e.Kind == durable.EntryLawFailed }
	return err != nil || slices.ContainsFunc(change.Entries, failsLaw)
}

package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/durable/internal/sqlite"
)

// driver is one caller's work on one instance. It makes the calls whose intents it commits, whichever run they belong
// to. Several drivers, in one process or in many, may work on an instance at once.
//
// The invariant is that each call in flight has one owner, whose lease is committed together with the call's intent.
// Another driver declares the call lost only when that lease has ended, so a slow call is never made twice.
type driver struct {
	*Engine
	ctx context.Context
	// instance is the latest version that this driver has seen.
	instance *sqlite.Instance
	lease    *sqlite.Lease
	// reports gets one event from each of the driver's calls in flight, which calling counts.
	reports chan durable.Event
	calling int
	// next, if set, makes the driver's only call. Drive runs it, as there is nothing else to wait for, and a goroutine
	// would add much to a short step.
	next func() durable.Event
	// touched lists the runs that the driver's commits have moved, in order.
	touched []string
	// failure holds what has gone wrong. No call begins once it is set.
	failure error
	// accepted, if set, is called once a start is committed, and before its first call begins.
	accepted func(run string)
	// expected, if set, is the id of the model that the instance must still be on when an event is applied.
	expected string
	// target is set while a Migrate event is applied, and is the model that the instance moves to.
	target *model
}

// The bounds of the pause between two looks at an instance that another driver is advancing.
const (
	shortestPause = time.Millisecond
	longestPause  = 100 * time.Millisecond
)

func (e *Engine) newDriver(ctx context.Context, instance *sqlite.Instance) (*driver, error) {
	lease, err := e.store.Lease()
	return &driver{Engine: e, ctx: ctx, instance: instance, lease: lease, reports: make(chan durable.Event)}, err
}

// close gives up the runs that the driver still owns.
func (d *driver) close() {
	owns := d.failure != nil // A commit that failed may yet prove to be on the disk.
	for _, owner := range d.instance.Owners {
		owns = owns || owner == d.lease.Name
	}
	if owns {
		d.lease.Abandon()
	} else {
		d.store.Return(d.lease)
	}
}

// stopping reports whether the driver is to begin no call.
func (d *driver) stopping(m *model) bool {
	_, unbound := m.handlers()
	return unbound != nil || d.failure != nil || d.interrupted()
}

// interrupted reports whether the caller's context has ended, which leaves a run as it stands and is no error.
func (d *driver) interrupted() bool { return d.ctx.Err() != nil }

// apply commits an event, and then begins the calls that follow from it.
func (d *driver) apply(event durable.Event, request sqlite.Request) (change *durable.Change, err error) {
	var m *model
	d.instance, err = d.store.Update(d.instance, func(in *sqlite.Instance) (_ *sqlite.Commit, err error) {
		var current *durable.Instance
		m, current, err = d.current(in)
		if err == nil && current.LacksKeys() {
			current, err = d.rebuild(m, in)
		}
		if err != nil {
			return nil, err
		}
		if d.expected != "" && d.expected != in.Model {
			return nil, errMoved
		}
		m = cmp.Or(d.target, m)
		event.At = time.Now().UTC()
		event.Hold = event.Hold || d.stopping(m)
		change, err = m.Apply(current, event)
		if err != nil {
			return nil, err
		}
		commit := &sqlite.Commit{Runs: change.Runs, At: event.At, Request: request, Model: m.id}
		if event.Kind == durable.Signal {
			commit.Signal = host.CommandEntry(change).Seq
		}
		if event.Move != nil && event.Move.Redo != nil {
			commit.Retried = event.Move.Redo.Run
		}
		commit.Snapshot = sqlite.Snapshot{Instance: change.Instance, Owners: d.owners(in, change, event.Hold)}
		commit.Records, commit.Snapshot.Chain, err = in.Chain.Seal(d.options.AuditKey, change.Entries)
		return commit, err
	})
	if err != nil {
		return nil, err
	}
	if d.options.Committed != nil {
		d.options.Committed(d.instance.Name, change.Entries)
	}
	if (event.Kind == durable.Start || event.Kind == durable.Migrate && event.Run != "") && d.accepted != nil {
		d.accepted(event.Run)
	}
	for _, entry := range change.Entries {
		d.touch(entry.Run)
	}
	for _, run := range change.Runs {
		d.touch(run.ID)
	}
	handlers, _ := m.handlers() // Without handlers the event was held, and there are no calls.
	for _, call := range change.Calls {
		call.Stdout = d.options.Stdout
		call.Lease = d.store.LeasePath(processLease(call.Run, call.Number, call.Attempt))
		d.calling++
		invoke := func() durable.Event { return durable.Invoke(d.ctx, handlers[call.Block], call) }
		onlyCall := d.calling == 1 && len(change.Calls) == 1
		if event.Kind == durable.Report && onlyCall && runsAlone(change.Instance, call.Run) {
			d.next = invoke
		} else {
			go func() { d.reports <- invoke() }()
		}
	}
	return change, nil
}

// runsAlone reports whether no other run of an instance is running.
func runsAlone(in *durable.Instance, id string) bool {
	isRival := func(run durable.Run) bool { return run.Status == durable.Running && run.ID != id }
	return !slices.ContainsFunc(in.Runs, isRival)
}

func (d *driver) touch(id string) {
	if id != "" && !slices.Contains(d.touched, id) {
		d.touched = append(d.touched, id)
	}
}

// owners says whose lease each running run has after a change. A call in flight keeps its owner, and new calls are this
// driver's. A run that is held gets no owner, and so shows as interrupted.
func (d *driver) owners(before *sqlite.Instance, change *durable.Change, held bool) map[string]string {
	owners := map[string]string{}
	for _, run := range change.Instance.Runs {
		switch {
		case run.Calling():
			owners[run.ID] = before.Owners[run.ID]
		case run.Status == durable.Running && !held:
			owners[run.ID] = d.lease.Name
		}
	}
	for _, call := range change.Calls {
		owners[call.Run] = d.lease.Name
	}
	return owners
}

// applyOwn applies an event of the driver's own, which another driver may have made needless.
func (d *driver) applyOwn(event durable.Event) {
	_, err := d.apply(event, sqlite.Request{})
	if err == nil || errors.Is(err, durable.ErrStale) {
		return
	}
	if event.Reply != nil {
		reply, _ := durable.Marshal(event.Reply) // Invoke has checked that it is JSON.
		err = fmt.Errorf("%w\nthe call with the key %s did return, and its reply is not stored: %.2000s", err, event.Key, reply)
	}
	d.failure = errors.Join(d.failure, err)
}

// adopt takes up what a dead driver has left, and the steps that are ready. It reports whether there was any.
func (d *driver) adopt() bool {
	m, err := d.modelOf(d.instance)
	if err != nil {
		d.failure = err
		return false
	}
	if d.stopping(m) {
		return false
	}
	if run := d.orphan(); run != nil {
		d.applyOwn(run.Lost())
		return true
	}
	if d.instance.Ready() {
		d.applyOwn(durable.Event{Kind: durable.Proceed})
		return true
	}
	return false
}

// orphan is a run whose call nobody is making.
func (d *driver) orphan() *durable.Run {
	for i, run := range d.instance.Runs {
		if d.abandoned(&run) && !d.lingers(&run) {
			return &d.instance.Runs[i]
		}
	}
	return nil
}

// drive makes calls until it has none, and for as long as waiting is true watches what other drivers do.
func (d *driver) drive(waiting func() bool) error {
	pause := shortestPause
	for {
		select {
		case report := <-d.reports:
			d.report(report)
		default:
		}
		if invoke := d.next; invoke != nil {
			d.next = nil
			d.report(invoke())
			continue
		}
		if d.adopt() {
			continue
		}
		if d.calling > 0 {
			d.report(<-d.reports)
			continue
		}
		if d.failure != nil || d.interrupted() || !waiting() {
			return d.failure
		}
		if !d.othersAtWork() {
			// The last other driver may have committed and left since the instance was read.
			changed := d.refresh()
			if !changed {
				return d.failure
			}
		}
		select {
		case <-d.ctx.Done():
		case <-time.After(pause):
		}
		pause = min(2*pause, longestPause)
		d.refresh()
	}
}

// report commits the result of one of the driver's calls. A call that the context cut short is left without a result,
// so that it counts as lost when the lease ends.
func (d *driver) report(report durable.Event) {
	if d.calling == 0 {
		panic("engine: a report came with no call in flight")
	}
	d.calling--
	if !durable.CutShort(d.ctx, report) {
		d.applyOwn(report)
	}
}

// othersAtWork reports whether the instance may change with no new event. A driver that cannot adopt
// runs waits only for other drivers that are alive.
func (d *driver) othersAtWork() bool {
	if m, err := d.modelOf(d.instance); err == nil && !d.stopping(m) {
		return d.instance.Busy()
	}
	for _, owner := range d.instance.Owners {
		if owner != d.lease.Name && d.store.Alive(owner) {
			return true
		}
	}
	return false
}

// refresh reads the instance again, and reports whether it has changed.
func (d *driver) refresh() (changed bool) {
	before := d.instance.Seq
	d.failure = errors.Join(d.failure, d.store.View(d.catchUp))
	return d.instance.Seq != before
}

// catchUp replaces the driver's copy of the instance if the view has a later one.
func (d *driver) catchUp(v sqlite.View) error {
	seq, err := v.Seq(d.instance)
	if err != nil || seq == d.instance.Seq {
		return err
	}
	latest, err := v.Instance(d.instance.Name)
	if err == nil {
		d.instance = latest
	}
	return err
}

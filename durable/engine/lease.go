package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/fgc/fgc/durable"
)

// The processes of a call can outlive its driver, if mostly just for the moment that it takes to kill them. They hold a
// lease of their own. The run is interrupted as soon as the driver dies, but its call is lost only when they are gone.

// processLease names the lease of the processes of one attempt at a call.
func processLease(run string, call, attempt int) string {
	return fmt.Sprintf("%s-%d-%d", run, call, attempt)
}

// abandoned reports whether the driver of a run's call has died.
func (d *driver) abandoned(run *durable.Run) bool {
	owner := d.instance.Owners[run.ID]
	return run.Calling() && owner != d.lease.Name && !d.store.Alive(owner)
}

// lingers reports whether a process that a run's call started is still there.
func (d *driver) lingers(run *durable.Run) bool {
	return slices.ContainsFunc(run.Intents, func(intent durable.Intent) bool {
		return d.store.Alive(processLease(run.ID, intent.Call, intent.Attempt))
	})
}

// outlast waits until the processes of an abandoned call have ended.
func (d *driver) outlast(run *durable.Run) error {
	for pause := shortestPause; d.lingers(run); pause = min(2*pause, longestPause) {
		select {
		case <-d.ctx.Done():
			return fmt.Errorf("a process that run %s started is still running: %w", run.ID, d.ctx.Err())
		case <-time.After(pause):
		}
	}
	return nil
}

package temporal

import (
	"cmp"
	"context"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
)

// Temporal gives a call up when it has had no heartbeat for the activity's heartbeat timeout. The worker gives it up
// sooner, by its own clock. The SDK's heartbeats cannot serve for that, as they do not say whether they arrived.

const (
	beatsPerTimeout = 6
	// stopShare is the part of the timeout, a third, that a handler has for stopping.
	stopShare = 3
	// forever is an activity's own timeout. The worker times a call, so that none is taken from it while it runs.
	forever = 10 * 365 * 24 * time.Hour
)

// lease returns a context that ends when the call has taken its timeout, or the worker can no longer show that it owns
// the call. Heartbeats go on until release, so a handler that is slow to stop is not overlapped.
func lease(ctx context.Context, timeout time.Duration) (owned context.Context, release func()) {
	info := activity.GetInfo(ctx)
	interval := info.HeartbeatTimeout / beatsPerTimeout
	margin := info.HeartbeatTimeout / stopShare
	term := info.HeartbeatTimeout - margin
	// An order of format 1 has no timeout but the activity's.
	allowed := info.Deadline.Sub(info.StartedTime)
	owned, giveUp := context.WithTimeout(ctx, cmp.Or(timeout, allowed-min(margin, allowed/stopShare)))
	expiry := time.AfterFunc(term-interval, giveUp)
	beating, stopBeating := context.WithCancel(context.WithoutCancel(ctx))

	connection := activity.GetClient(ctx)
	renew := func() error {
		sent := time.Now()
		attempt, cancel := context.WithTimeout(beating, term)
		defer cancel()
		err := connection.RecordActivityHeartbeat(attempt, info.TaskToken)
		if err == nil {
			expiry.Reset(term - time.Since(sent))
		} else if isA[*serviceerror.NotFound](err) {
			giveUp()
		}
		return err
	}
	// A task that was long on its way may have been given up already. A fresh one is spared the round trip.
	if age := time.Since(info.StartedTime); age.Abs() > interval && renew() != nil {
		giveUp()
	}
	go func() {
		defer expiry.Stop()
		ticks := time.Tick(interval)
		for {
			select {
			case <-beating.Done():
				return
			case <-ticks:
				_ = renew() // If it fails, the lease runs out.
			}
		}
	}()
	return owned, func() {
		stopBeating()
		giveUp()
	}
}

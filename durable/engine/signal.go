package engine

import (
	"errors"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/durable/internal/sqlite"
)

// send applies a signal, unless one with its request key has been. It returns the entry that records either.
func (d *driver) send(
	given *model, signal Signal, event durable.Event,
) (own durable.Entry, repeated bool, err error) {
	var asked sqlite.Request
	if signal.Key != "" {
		asked = sqlite.Request{Key: signal.Key, Digest: signal.Digest(d.instance.Name)}
	}
	change, err := d.applyOn(given, event, asked)
	if err == nil {
		return host.CommandEntry(change), false, nil
	}
	if signal.Key == "" {
		return own, false, err
	}
	// The store refuses a repeat, and the model may do so before it, as the first signal has changed the state.
	own, findErr := d.firstSignal(asked)
	if errors.Is(findErr, ErrNotFound) {
		return own, false, err
	}
	return own, true, findErr
}

// firstSignal finds the entry of the signal that has a request's key, and brings the driver's instance up to date.
func (d *driver) firstSignal(asked sqlite.Request) (own durable.Entry, err error) {
	err = d.store.View(func(v sqlite.View) error {
		first, err := v.Signal(asked.Key)
		if err != nil {
			return err
		}
		if first.Digest != asked.Digest {
			return host.SignalKeyTaken(asked.Key)
		}
		latest, err := v.Instance(d.instance.Name)
		if err != nil {
			return err
		}
		d.instance = latest
		return v.Records(latest, first.Seq, first.Seq, func(record durable.Record) (err error) {
			own, err = record.Entry()
			return err
		})
	})
	return own, err
}

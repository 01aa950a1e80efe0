package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
)

// Migration asks for instances to be moved to a model, or retired.
type Migration struct {
	// Instance names one among those of the model. The default is all.
	Instance string
	// Values has, by name, values for fields and for counters such as "limit of Pay". They outrank what is carried over.
	Values map[string]json.RawMessage
	// Retire gives up the state instead. The log stays, and the next run under the name begins afresh.
	Retire bool
}

// MigrationResult says what a Migration did to an instance.
type MigrationResult string

// The results.
const (
	Moved     MigrationResult = "migrated"
	Retired   MigrationResult = "retired"
	Unchanged MigrationResult = "unchanged"
	Refused   MigrationResult = "refused"
)

// Migrated is what came of a Migration for one instance.
type Migrated struct {
	// Instance is a full name, "Model/name".
	Instance string          `json:"instance"`
	Result   MigrationResult `json:"result"`
	// Problem says why it was refused.
	Problem string `json:"problem,omitempty"`
}

// Plan says what a migration is to do to an instance that is on the model with a hash.
func (m Migration) Plan(model *compile.Model, hash string, retired bool) MigrationResult {
	// Values are for an instance that lacks them. Given again for all, they must not overwrite those that have moved.
	edits := len(m.Values) > 0 && m.Instance != ""
	switch {
	case retired:
		return Unchanged
	case m.Retire:
		return Retired
	case hash == model.Hash && !edits:
		return Unchanged
	}
	return Moved
}

// Each migrates some instances in turn. One that is refused does not stop the others, unless it was asked for by name.
func (m Migration) Each(names []string, migrate func(name string) (MigrationResult, error)) ([]Migrated, error) {
	all := []Migrated{}
	for _, name := range names {
		result, err := migrate(name)
		for errors.Is(err, durable.ErrStale) {
			result, err = migrate(name)
		}
		_, failsCheck := errors.AsType[*compile.NotPassed](err)
		switch {
		case err == nil:
			all = append(all, Migrated{Instance: name, Result: result})
		case m.Instance == "" && (failsCheck || errors.Is(err, durable.ErrRefused)):
			all = append(all, Migrated{Instance: name, Result: Refused, Problem: err.Error()})
		default:
			return all, err
		}
	}
	return all, nil
}

// Retry asks for a failed, aborted or frozen run to be run again on a mended model.
type Retry struct {
	Run string
	// Answer is needed if the run is frozen at a call whose outcome is unknown.
	Answer Answer
	// Values is as for a Migration, and is about the state before the run.
	Values map[string]json.RawMessage
	// Accepted, if set, is called with the new run's id as soon as that is stored.
	Accepted func(id string)
}

// Event returns the event that retries the run in the replayed log of an instance, as a run with the given id.
// local is as for Prepare.
func (r Retry) Event(
	m *compile.Model, instance string, log *durable.Replay, id string, local bool,
) (durable.Event, error) {
	event, err := log.Retry(m.Program, r.Answer.Event(r.Run))
	if err != nil {
		return event, err
	}
	name, ofModel := strings.CutPrefix(instance, m.Model+"/")
	if !ofModel {
		return event, fmt.Errorf("%w: it is in %s, and the file has model %s", durable.ErrBadInput, instance, m.Model)
	}
	start := event.Move.Redo.Start
	start.Run = name
	byHand := ""
	if cmp.Or(start.Home, homeInFormat1(name, start)).By == durable.ByHand {
		byHand = name
	}
	if start, err = Route(m, start, byHand, true); err != nil {
		return event, err
	}
	if start.Home.Name != name {
		return event, fmt.Errorf("%w: the mended model would send it to instance %s/%s, whose state it has not seen",
			durable.ErrRefused, m.Model, start.Home.Name)
	}
	if err := Prepare(m, &start, local); err != nil {
		return event, err
	}
	event.Env = keepValues(start.Env, event.Move.Redo.Start.Env)
	event.Home = start.Home
	event.Run = id
	event.Move.Values = r.Values
	return event, nil
}

// keepValues gives variables the values that they had for the first run, as the retry goes on with its work.
func keepValues(env, first []string) []string {
	for i, variable := range env {
		name, _, _ := strings.Cut(variable, "=")
		if j := slices.IndexFunc(first, func(old string) bool { return strings.HasPrefix(old, name+"=") }); j >= 0 {
			env[i] = first[j]
		}
	}
	return env
}

// CheckMove is the gate before a Migrate event. It returns the instance that the event would leave.
func CheckMove(
	ctx context.Context, m *compile.Model, in *durable.Instance, move durable.Event, options compile.CheckOptions,
) (*durable.Instance, error) {
	move.Hold = true
	change, err := m.Apply(in, move)
	if err != nil {
		return nil, err
	}
	return change.Instance, m.CheckFrom(ctx, in, move, options)
}

// CannotRetry names the run in the error of a retry.
func CannotRetry(run string, err error) error {
	return fmt.Errorf("run %s cannot be retried: %w", run, err)
}

// CannotMove explains why an event for an edited model is refused by an instance.
func CannotMove(name string, idle bool, err error) error {
	advice := "`migrate --set` gives it values; `migrate --retire` forgets all that it has done, so that may be done again"
	if !idle {
		advice = "let its runs end, cancel them, or `retry` a frozen one on this file"
	}
	return fmt.Errorf("instance %s is on another source or other settings, and cannot move to these: %w; %s",
		name, err, advice)
}

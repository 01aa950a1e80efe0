package durable

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// Handler makes the call that an extern block stands for. It may be called from several goroutines.
//
// A failure that the model has, such as `fail timeout`, is a Reply with Fail set. An error or a panic means that the
// outcome is unknown, and the run freezes until it is told what happened. Wrap an error in NotMade where it is
// certain that nothing happened. Replies and errors go into the audit log, so they must hold no secret.
type Handler func(ctx context.Context, call *Call) (Reply, error)

// Call is one call of an extern block. In its JSON values an id is its string, an enum's member its name,
// none is null, and `data` is the payload itself.
type Call struct {
	Run   string `json:"run"`
	Flow  string `json:"flow"`
	Block string `json:"block"`
	// Number counts the calls of the run, from 1.
	Number int `json:"number,omitempty"`
	// Key is the idempotency key. Calls that ask for the same effect have the same one.
	// Attempt counts how often this call has been made, from 1.
	Key     string `json:"key"`
	Attempt int    `json:"attempt"`
	// Args has the block's parameters, and Fields the state fields that it reads or writes, `world` fields aside.
	// It lacks a `data append` field onto which the block only pushes.
	Args   map[string]json.RawMessage `json:"args"`
	Fields map[string]json.RawMessage `json:"fields"`
	// Env is what the run kept of the environment when it began: NAME=value, or a bare NAME for one that was not set.
	Env []string `json:"env,omitempty"`
	// Unconfined says that the run began before a binding could name its variables and hosts.
	Unconfined bool `json:"unconfined,omitempty"`
	// Lease, if the host sets it, is a path. Processes that may outlive the host keep a file there locked, with flock,
	// and the call does not count as lost while they do.
	Lease string `json:"-"`
	// Stdout takes what the step prints. A host sets it before it calls the handler.
	Stdout io.Writer `json:"-"`
}

// Reply says which outcome of a block or action came about. One that matches none is invalid, and freezes the run.
type Reply struct {
	// Output is the block's result.
	Output json.RawMessage `json:"output,omitempty" jsonschema:"the block's result"`
	// Mark is a mark that the outcome makes. It is needed only where outcomes with the same output differ.
	Mark string `json:"mark,omitempty" jsonschema:"a mark that the outcome makes, where outcomes with one output differ"`
	// Fail is the mark with which the block failed, and Message says why.
	Fail    string `json:"fail,omitempty" jsonschema:"the mark with which the block fails"`
	Message string `json:"message,omitempty" jsonschema:"why it fails"`
	// Unsure says of a failure, such as a timeout, that the call may yet have had its effect. The run freezes unless
	// the model allows for that.
	Unsure bool `json:"unsure,omitempty" jsonschema:"the failed call may yet have had its effect"`
	// Data has, by field, the payload that the body's `any` stores there, as in `page = any` or `log.push(any)`.
	// For a field that is left out it is Output, if the block returns `data` or nothing.
	Data map[string]json.RawMessage `json:"data,omitempty" jsonschema:"by field, the payload that the block stores there"`
}

// ErrNotMade marks the error of a call that certainly had no effect. The run freezes, and resuming it calls again.
var ErrNotMade = errors.New("the call was not made")

// NotMade wraps an error in ErrNotMade.
func NotMade(err error) error { return fmt.Errorf("%w: %w", ErrNotMade, err) }

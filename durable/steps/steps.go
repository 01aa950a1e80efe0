// Package steps has the handlers of the built-in steps. Package catalog has their contracts.
package steps

import (
	"bytes"
	"context"
	"io"
	"os"
	"slices"

	"github.com/fgc/fgc/binding"
	"github.com/fgc/fgc/binding/jinja"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/bind"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// Options say where the steps find what lies outside the model.
type Options struct {
	// Getenv reads secrets. The default is os.Getenv.
	Getenv func(name string) string
	// Dir is where commands run. The default is the folder of the file that declares the block.
	Dir string
	// Stderr takes the standard error of commands, from several goroutines. The default is os.Stderr.
	Stderr io.Writer
}

// Registry has the built-in steps. Callers may add their own handlers to it.
func Registry(opts Options) bind.Registry {
	if opts.Getenv == nil {
		opts.Getenv = os.Getenv
	}
	if opts.Stderr == nil {
		opts.Stderr = os.Stderr
	}
	runners := map[string]runner{
		"noop": runNoop, "print": runPrint, "set": runSet, "test": runTest,
		"expr": computing("value"), "python": computing("expr"), "http_get": runHTTPGet, "command": runCommand,
	}
	registry := bind.Registry{}
	for _, step := range binding.Signatures() {
		registry[step.Name] = func(b bind.Binding) (durable.Handler, diag.List) {
			args, problems := step.Read(b.Model, b.Block)
			if problems.HasErrors() {
				return nil, problems
			}
			connections, problems := connect(b.Block, opts.Getenv)
			bound := &boundStep{Binding: b, options: opts, args: args, connections: connections, run: runners[step.Name]}
			if step.Connects {
				bound.secrets = secretsOf(connections)
			}
			if step.Name == "http_get" {
				bound.hosts = binding.HostsOf(b.Model, b.Block)
			}
			return bound.handle, problems
		}
	}
	return registry
}

// Validate reports what would stop `fgc exec` from binding a well-typed model, secrets aside: it reads nothing
// from the environment. catalog.Needs tells which secrets are missing.
func Validate(model *typecheck.Model) diag.List {
	_, problems := Registry(Options{Getenv: func(string) string { return "set" }}).Resolve(model)
	return append(problems, binding.UnnamedHosts(model, model.Behaviours)...).Sorted()
}

// runner does a step's work. An error that is no *failure leaves the outcome unknown.
type runner func(context.Context, *invocation) (outcome, error)

// outcome is a reply whose values are not yet JSON.
type outcome struct {
	output              jinja.Value
	hasOutput           bool
	mark, fail, message string
	data                *jinja.Dict
}

func giving(v jinja.Value) outcome { return outcome{output: v, hasOutput: true} }

// readJSON reads what a server or a program gave. Decoding alone would silently replace the bytes of another encoding.
func readJSON(text []byte) (jinja.Value, error) {
	if err := machine.CheckEncoding(text); err != nil {
		return nil, err
	}
	return jinja.FromJSON(bytes.TrimPrefix(text, []byte(diag.ByteOrderMark)))
}

// failure is a way of failing that a block may model.
type failure struct {
	error
	// marks say that the step has plainly failed, and unsureMarks that it may yet have had its effect. The first that
	// the block has is taken.
	marks, unsureMarks []string
}

func (f *failure) Unwrap() error { return f.error }

// failed is a failure that the server or program has reported itself.
func failed(err error, marks ...string) error { return &failure{error: err, marks: marks} }

// unsure is a failure that does not show whether the step has had its effect.
func unsure(err error, marks ...string) error { return &failure{error: err, unsureMarks: marks} }

// refused is a failure before the step has had any effect.
func refused(err error) error { return failed(notMade{err}, binding.ErrorMark) }

// notMade is durable.NotMade with the cause's own message.
type notMade struct{ error }

func (notMade) Is(target error) bool { return target == durable.ErrNotMade }

// reply is the failure as a block can fail with it. Its Fail is empty if the block has none of the marks.
func (f *failure) reply(block *typecheck.Behaviour) durable.Reply {
	for i, name := range f.allMarks() {
		if slices.ContainsFunc(block.Fails, func(m *typecheck.Mark) bool { return m.Name == name }) {
			return durable.Reply{Fail: name, Unsure: i >= len(f.marks)}
		}
	}
	return durable.Reply{}
}

func (f *failure) allMarks() []string { return slices.Concat(f.marks, f.unsureMarks) }

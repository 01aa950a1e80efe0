// Package command has the commands that start, signal, list, show, resume, retry, cancel and verify runs, and migrate
// instances. Their flags, help,
// text, JSON and exit statuses are written once here, over the Host interface, and serve both fgc and fgc-temporal.
//
// A new option is a field of a request in package host and a flag here. A new command is a method of Host and a
// constructor here, which Program.Management lists.
package command

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/internal/cli"
)

// Host executes runs for one command. Open is called before any other method, and Close after the last.
type Host interface {
	Open(ctx context.Context, options Options) error
	Close()

	// Start, Signal, Resume and Cancel return when the runs that they move can go no further.
	Start(ctx context.Context, model *compile.Model, request host.Request) (*host.Outcome, error)
	Signal(ctx context.Context, signal host.Signal) (*host.Signalled, error)
	Resume(ctx context.Context, target Target, answer host.Answer) (*host.Outcome, error)
	Cancel(ctx context.Context, target Target) (*host.Outcome, error)
	// Retry does too. Migrate moves no run.
	Retry(ctx context.Context, model *compile.Model, target Target, retry host.Retry) (*host.Outcome, error)
	Migrate(ctx context.Context, model *compile.Model, migration host.Migration) ([]host.Migrated, error)

	Show(ctx context.Context, target Target) (*host.Outcome, error)
	Runs(ctx context.Context, filter host.Filter) ([]host.Run, error)
	Verify(ctx context.Context, target Target, head string) (host.Verified, error)
	VerifyAll(ctx context.Context) ([]host.Verified, error)
}

// Submitter is a Host whose runs go on after the command has ended. Its start command has --detach.
type Submitter interface {
	// Submit is Start, but returns as soon as the run is stored.
	Submit(ctx context.Context, model *compile.Model, request host.Request) (*host.Outcome, error)
}

// Recoverer is a Host whose runs are interrupted when a command dies. Its resume command has --all.
type Recoverer interface {
	// Recover goes on with every interrupted run. It returns those that it moved, also with an error.
	Recover(ctx context.Context) ([]host.Run, error)
}

// Options are what a command's flags mean for its host.
type Options struct {
	// Check bounds the search of a model that has not passed yet.
	Check compile.CheckOptions
	// Printer says how the command prints.
	Printer *cli.Printer
}

// Target is the run or the instance that a command's arguments name.
type Target struct {
	// Instance is "Model/name". It is empty unless the program is ByInstance.
	Instance string
	// Run is an id. It is empty if the instance is enough for the command.
	Run string
}

// Access says whether a command changes runs.
type Access bool

// The kinds of access.
const (
	Reads  Access = false
	Drives Access = true
)

// Program describes a program that offers the commands.
type Program struct {
	// Name begins the program's messages.
	Name string
	// StartVerb is the name of the command that starts a run.
	StartVerb string
	// ManagementPath is what a user types before the name of one of the Management commands.
	ManagementPath string
	// ByInstance says that the host cannot find a run by its id alone. Commands then take INSTANCE [RUN], not RUN.
	ByInstance bool
	// Workers says that other processes make the calls. An interrupt then stops only the waiting, and summaries go to
	// standard output, which is otherwise kept for what the flow prints.
	Workers bool
	// NewHost makes the host of a command, not yet open, and declares the flags that only this host has.
	NewHost func(cmd *cobra.Command, access Access) Host
}

// Management makes the commands about runs that exist.
func (p Program) Management() []*cobra.Command {
	return []*cobra.Command{p.List(), p.show(), p.resume(), p.retry(), p.cancel(), p.migrate(), p.verify()}
}

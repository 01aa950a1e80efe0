// Command fgc-temporal runs a worker with the built-in steps, and starts, signals and inspects runs on Temporal.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/internal/cli"
	"github.com/fgc/fgc/internal/cli/flagvalue"
	"github.com/fgc/fgc/internal/runs/command"
	"github.com/fgc/fgc/runtime/standalone"
	"github.com/fgc/fgc/temporal"
)

const programName = "fgc-temporal"

// app is what the commands share. Only one command runs, so they can all have the same host.
type app struct {
	temporalHost
	program command.Program
	// printer serves worker and log. The commands that fgc has too bring their own.
	printer *cli.Printer
}

func main() {
	a := &app{printer: cli.NewPrinter()}
	a.program = command.Program{
		Name: programName, StartVerb: "start", ManagementPath: programName, ByInstance: true, Workers: true,
		NewHost: func(*cobra.Command, command.Access) command.Host { return &a.temporalHost },
	}
	root := &cobra.Command{
		Use:   programName,
		Short: "Execute checked flows on Temporal",
		Long: `fgc-temporal executes checked flows on Temporal. It connects as the temporal command does, by $TEMPORAL_ADDRESS,
$TEMPORAL_NAMESPACE, $TEMPORAL_API_KEY, $TEMPORAL_TLS_* or a profile. An INSTANCE is written Model/name, as list prints it.

Exit status: 0 done; 1 failed, aborted, frozen or refused; 2 a bad model, input or connection; 3 parked or unfinished.`,
	}
	a.bindGlobalFlags(root)
	root.AddCommand(a.worker(), a.log(), a.restore(), a.program.Start(), a.program.Signal())
	root.AddCommand(a.program.Management()...)
	os.Exit(cli.Execute(root))
}

// bindGlobalFlags declares the flags that may also stand before a command's name.
func (a *app) bindGlobalFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.Func("address", "Temporal's `HOST:PORT` (default localhost:7233)", flagvalue.Name(&a.address))
	flags.Func("namespace", "Temporal's `NAMESPACE` (default default)", flagvalue.Name(&a.namespace))
	taskQueue := cmp.Or(os.Getenv("FGC_TASK_QUEUE"), temporal.DefaultTaskQueue)
	flags.StringVar(&a.options.TaskQueue, "task-queue", taskQueue, "the task `QUEUE`, or $FGC_TASK_QUEUE")
	var output flag.FlagSet
	a.printer.Bind(&output)
	flags.AddGoFlag(output.Lookup("json"))
	flags.AddGoFlag(output.Lookup("color"))
}

// connected completes a command that fgc does not have, with a body that needs the connection.
func (a *app) connected(cmd *cobra.Command, body func(ctx context.Context, args []string) error) *cobra.Command {
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		ctx := standalone.Interruptible()
		if err := a.Open(ctx, command.Options{}); err != nil {
			return a.program.Fail(a.printer, err)
		}
		defer a.Close()
		return a.program.Fail(a.printer, body(ctx, args))
	}
	return cmd
}

func (a *app) log() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "log INSTANCE",
		Short: "Print an audit log as lines of JSON, to keep it past Temporal's retention",
		Args:  cli.Between(1, 1, "an instance"),
	}
	return a.connected(cmd, func(ctx context.Context, args []string) error {
		return a.client.Log(ctx, args[0], func(record durable.Record) error {
			_, err := fmt.Printf(`{"hash":%q,"entry":%s}`+"\n", record.Hash, record.Body)
			return err
		})
	})
}

func (a *app) restore() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore INSTANCE",
		Short: "Have an instance whose workflow was reset or terminated go on from the end of its log",
		Args:  cli.Between(1, 1, "an instance"),
	}
	return a.connected(cmd, func(ctx context.Context, args []string) error {
		return a.served(ctx).Restore(ctx, args[0])
	})
}

func warn(message string) { cli.Warn(programName, message) }

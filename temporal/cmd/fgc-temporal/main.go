// Command fgc-temporal runs a worker with the built-in steps, and starts, signals and inspects runs on Temporal.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/internal/flagvalue"
	"github.com/fgc/fgc/internal/runs/execute"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/runtime/standalone"
	"github.com/fgc/fgc/temporal"
)

// app is what the commands share: their flags, the connection, and the exit status.
type app struct {
	address, namespace string
	options            temporal.ClientOptions
	settings           compile.Settings
	output             standalone.Output
	connection         client.Client
	client             *temporal.Client
	status             int
}

func main() {
	a := &app{}
	root := &cobra.Command{
		Use: "fgc-temporal", Short: "Execute checked flows on Temporal", SilenceErrors: true, SilenceUsage: true,
		Long: `fgc-temporal executes checked flows on Temporal. It connects as the temporal command does, by $TEMPORAL_ADDRESS,
$TEMPORAL_NAMESPACE, $TEMPORAL_API_KEY, $TEMPORAL_TLS_* or a profile. An INSTANCE is written Model/name, as list prints it.

Exit status: 0 done; 1 failed, aborted, frozen or refused; 2 a bad model, input or connection; 3 parked or unfinished.`,
	}
	flags := root.PersistentFlags()
	flags.Func("address", "Temporal's `HOST:PORT` (default localhost:7233)", flagvalue.Name(&a.address))
	flags.Func("namespace", "Temporal's `NAMESPACE` (default default)", flagvalue.Name(&a.namespace))
	flags.StringVar(&a.options.TaskQueue, "task-queue", cmp.Or(os.Getenv("FGC_TASK_QUEUE"), temporal.DefaultTaskQueue), "the task `QUEUE`, or $FGC_TASK_QUEUE")
	var output flag.FlagSet
	a.output.Bind(&output)
	flags.AddGoFlag(output.Lookup("json"))
	flags.AddGoFlag(output.Lookup("color"))
	root.AddCommand(a.worker(), a.start(), a.signal(), a.resume(), a.cancel(), a.list(), a.show(), a.log(), a.verify())
	if err := root.ExecuteContext(standalone.Interruptible()); err != nil {
		a.fail(err)
	}
	os.Exit(a.status)
}

// connected makes a command that runs with a connection.
func (a *app) connected(cmd *cobra.Command, run func(ctx context.Context, args []string) error) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := envconfig.LoadDefaultClientOptions()
		if err != nil {
			return err
		}
		options.HostPort, options.Namespace = cmp.Or(a.address, options.HostPort, client.DefaultHostPort), cmp.Or(a.namespace, options.Namespace)
		options.Logger = log.NewStructuredLogger(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})))
		if a.connection, err = client.DialContext(cmd.Context(), options); err != nil {
			return fmt.Errorf("cannot connect to Temporal at %s: %w", options.HostPort, err)
		}
		defer a.connection.Close()
		a.options.AuditKey = []byte(os.Getenv(execute.KeyVariable))
		a.client = temporal.NewClient(a.connection, a.options)
		err = run(cmd.Context(), args)
		if err != nil && cmd.Context().Err() != nil {
			return context.Canceled
		}
		return err
	}
	return cmd
}

// served makes a command that a worker must answer, and so would otherwise wait in silence.
func (a *app) served(cmd *cobra.Command, run func(ctx context.Context, args []string) error) *cobra.Command {
	return a.connected(cmd, func(ctx context.Context, args []string) error {
		queue, err := a.connection.DescribeTaskQueue(ctx, a.options.TaskQueue, enumspb.TASK_QUEUE_TYPE_WORKFLOW)
		if err == nil && len(queue.Pollers) == 0 {
			warn("no worker serves the task queue " + a.options.TaskQueue + " yet: start one with `fgc-temporal worker`")
		}
		return run(ctx, args)
	})
}

func warn(message string) {
	for line := range strings.Lines("fgc-temporal: " + message) {
		fmt.Fprintln(os.Stderr, report.Harmless(strings.TrimSuffix(line, "\n")))
	}
}

func (a *app) fail(err error) {
	status := report.ExitBadInput
	style := a.output.Style(os.Stderr)
	detail := ""
	if notPassed, ok := errors.AsType[*compile.NotPassed](err); ok {
		status, detail = notPassed.Report.Verdict.ExitStatus(false), notPassed.Report.Text(style)
	} else if errors.Is(err, durable.ErrRefused) {
		status = report.ExitFail
	} else if errors.Is(err, context.Canceled) {
		status, err = report.ExitIncomplete, errors.New("stopped waiting: what was accepted goes on")
	}
	if a.output.JSON {
		_ = a.print(status, map[string]string{"error": err.Error()}, nil) // the error follows on standard error
	} else if bad, ok := errors.AsType[*compile.BadModel](err); ok {
		detail, err = bad.Diagnostics.Text(style.Colour), errors.New("the model cannot be executed")
	}
	fmt.Fprint(os.Stderr, detail)
	warn(err.Error())
	a.status = status
}

// print writes an object as JSON with the version of its schema, or else text.
func (a *app) print(status int, data any, text func(report.Style) string) error {
	object, err := durable.Marshal(data)
	if a.status = status; err != nil {
		return err
	}
	return a.output.Print(json.RawMessage(fmt.Appendf(nil, `{"schema":%d,%s`, report.Version, object[1:])), "", text)
}

package standalone

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/fgc/fgc/runtime/explore"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
)

// PipedFlag, as an explorer's only argument, makes it fgc's child. It reads its Options as JSON from standard input,
// and stops early when that is closed, so that it never outlives its parent. It prints a stream of Messages.
const PipedFlag = "--piped"

// Message is what a piped explorer prints: any number with Progress, then one with the Report.
type Message struct {
	Progress *explore.Progress `json:",omitempty"`
	Report   *report.Report    `json:",omitempty"`
}

// Main is a whole explorer: it reads the flags, searches, prints the report and exits. The fallback makes the same
// machine without symmetry, and may be nil unless Symmetry.Fragile.
func Main(m *machine.Machine, fallback func() *machine.Machine) {
	search := Search{Machine: m, Fallback: fallback, Engine: "compiled"}
	ctx := Interruptible()
	var status int
	var err error
	if len(os.Args) == 2 && os.Args[1] == PipedFlag {
		err = serve(ctx, search, os.Stdin, os.Stdout)
	} else {
		status, err = command(ctx, search)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = report.ExitBadInput
	}
	os.Exit(status)
}

// Interruptible returns a context that the first Ctrl-C, SIGTERM or closed terminal cancels. A second one ends the process.
func Interruptible() context.Context {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop)
	return ctx
}

func command(ctx context.Context, search Search) (status int, err error) {
	var output Output
	flags := flag.CommandLine
	search.BindCaps(flags)
	search.BindReport(flags)
	output.Bind(flags)
	flags.Usage = func() {
		fmt.Fprintf(os.Stderr, "Explores every path of the model %s, whose constants and bounds are built in.\n\n", search.Machine.Model)
		flags.PrintDefaults()
	}
	flag.Parse()
	if flags.NArg() > 0 {
		return 0, errors.New("the model is built in, so an explorer takes only flags; see --help")
	}
	line := NewProgressLine(os.Stderr)
	search.Progress = line.Show
	r, err := search.Run(ctx)
	line.Clear()
	if err != nil {
		return 0, err
	}
	return r.Verdict.ExitStatus(output.Strict), output.Print(r, "", r.Text)
}

func serve(ctx context.Context, search Search, in io.Reader, out io.Writer) error {
	if err := json.NewDecoder(in).Decode(&search.Options); err != nil {
		return fmt.Errorf("reading the options: %w", err)
	}
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, in) // an error ends the input too
	}()
	encoder := json.NewEncoder(out)
	search.Progress = func(p explore.Progress) {
		_ = encoder.Encode(Message{Progress: &p}) // if the parent is gone, the last message fails too
	}
	r, err := search.Run(ctx)
	if err != nil {
		return err
	}
	return encoder.Encode(Message{Report: r})
}

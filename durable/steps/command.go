package steps

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/fgc/fgc/binding"
	"github.com/fgc/fgc/durable/steps/internal/process"
)

func runCommand(ctx context.Context, in *invocation) (outcome, error) {
	program, err := in.program()
	if err != nil {
		return outcome{}, err
	}
	// What the run keeps of the environment is not all for this command.
	call := *in.call
	call.Env = nil
	call.Unconfined = false
	input, err := json.Marshal(call)
	if err != nil {
		return outcome{}, refused(err)
	}
	timeout := in.arg("timeout").Duration
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	stdout := &capped{limit: in.arg("max_bytes").Size, overflow: cancel}
	stderr := &complaints{to: in.options.Stderr, secrets: in.secrets}
	result, err := process.Run(ctx, program, process.Streams{Input: append(input, '\n'), Stdout: stdout, Stderr: stderr})
	stderr.flush()

	name := program.Args[0]
	_, notStarted := errors.AsType[process.StartError](err)
	switch {
	case notStarted:
		return outcome{}, refused(fmt.Errorf("cannot start %s in %s: %w", name, program.Dir, err))
	case err != nil:
		return outcome{}, fmt.Errorf("%s: %w", name, err)
	case stdout.overflowed:
		return outcome{}, fmt.Errorf("%s printed more than max_bytes, which is %d", name, stdout.limit)
	case result.Lingered:
		return outcome{}, fmt.Errorf("%s ended, but left a process running that had to be killed", name)
	case result.Stopped && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return outcome{}, unsure(fmt.Errorf("%s was killed after %v", name, timeout), binding.TimeoutMark)
	case result.Stopped || result.Signal != "":
		return outcome{}, fmt.Errorf("%s: signal: %s%s", name, cmp.Or(result.Signal, "killed"), stderr.excerpt())
	case result.Status != 0:
		err = fmt.Errorf("%s: exit status %d%s", name, result.Status, stderr.excerpt())
		return outcome{}, exitFailure(err, result.Status, saysSuccess(stdout.text))
	case result.ChildSignal != "" && len(stdout.text) == 0:
		return outcome{}, fmt.Errorf("%s gave no reply, and a process that it left ended by the signal: %s",
			name, result.ChildSignal)
	}
	return readReply(name, stdout.text)
}

// exitFailure tells the statuses with which a program reports its own failure from those with which a wrapper reports
// that something was cut short. A program that has replied with a success before it fails has contradicted itself.
func exitFailure(err error, status int, repliedSuccess bool) error {
	const (
		timedOut   = 124      // from timeout(1)
		signalled  = 128      // shells add the number of the signal to this
		lastSignal = 128 + 64 // above it are ssh's 255 for a broken connection, and Python's negated signals
	)
	exact := fmt.Sprint("exit_", status)
	switch {
	case status > signalled && status <= lastSignal:
		return unsure(fmt.Errorf("%w (that is how a shell reports signal %d)", err, status-signalled), exact)
	case status == timedOut:
		return unsure(err, exact, binding.ErrorMark)
	case status > lastSignal || repliedSuccess:
		return &failure{error: err, marks: []string{exact}, unsureMarks: []string{binding.ErrorMark}}
	}
	return failed(err, exact, binding.ErrorMark)
}

// program works out what to run, where, and with which variables.
func (in *invocation) program() (process.Program, error) {
	args, err := in.commandLine()
	if err != nil {
		return process.Program{}, err
	}
	dir, err := filepath.Abs(cmp.Or(in.options.Dir, filepath.Dir(in.Block.Ident.File.Name)))
	if err != nil {
		return process.Program{}, refused(err)
	}
	env, err := in.environment(dir)
	if err != nil {
		return process.Program{}, err
	}
	path, err := findProgram(args[0], env["PATH"])
	if err != nil {
		return process.Program{}, refused(err)
	}
	return process.Program{Path: path, Args: args, Env: env.list(), Dir: dir, Lease: in.call.Lease}, nil
}

// findProgram is exec.LookPath on the command's PATH, which need not be this process's.
func findProgram(name, path string) (string, error) {
	if filepath.Base(name) != name {
		return name, nil
	}
	for _, dir := range filepath.SplitList(path) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if found, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return found, nil
		}
	}
	return "", fmt.Errorf("there is no program %s on the run's PATH, which is %s", name, path)
}

// commandLine renders each argument by itself, so that a value is never split, and is never taken for an option.
func (in *invocation) commandLine() (args []string, _ error) {
	for _, argument := range in.args["args"] {
		opensWithValue := false
		text, err := in.render(argument, func(before, text string) string {
			opensWithValue = opensWithValue || before == "" && text != ""
			return text
		})
		if err != nil {
			return nil, err
		}
		_, notNumber := strconv.ParseFloat(text, 64)
		if opensWithValue && strings.HasPrefix(text, "-") && notNumber != nil && !slices.Contains(args, "--") {
			return nil, refused(fmt.Errorf("the value %.60q would be taken for an option; put \"--\" before it", text))
		}
		args = append(args, text)
	}
	return args, nil
}

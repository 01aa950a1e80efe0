package command_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/internal/cli"
	"github.com/fgc/fgc/internal/runs/command"
)

// fakeHost has one run and some logs, which no command changes.
type fakeHost struct {
	command.Host
	run  host.Run
	logs []host.Verified
}

func (h fakeHost) Open(context.Context, command.Options) error { return nil }
func (h fakeHost) Close()                                      {}

func (h fakeHost) Cancel(context.Context, command.Target) (*host.Outcome, error) {
	return &host.Outcome{Run: h.run}, nil
}

func (h fakeHost) Runs(_ context.Context, filter host.Filter) ([]host.Run, error) {
	if !filter.Matches(h.run) {
		return nil, nil
	}
	return []host.Run{h.run}, nil
}

func (h fakeHost) VerifyAll(context.Context) ([]host.Verified, error) { return h.logs, nil }

// execute runs a command line on a host, and returns all that it printed and its exit status.
func execute(t *testing.T, h fakeHost, byInstance bool, args ...string) (string, int) {
	t.Helper()
	output, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	stdout, stderr := os.Stdout, os.Stderr
	os.Stdout, os.Stderr = output, output
	defer func() { os.Stdout, os.Stderr = stdout, stderr }()

	program := command.Program{
		Name: "p", ManagementPath: "p", ByInstance: byInstance,
		NewHost: func(*cobra.Command, command.Access) command.Host { return h },
	}
	root := &cobra.Command{Use: "p"}
	root.AddCommand(program.Management()...)
	root.SetArgs(args)
	status := cli.Execute(root)
	printed, err := os.ReadFile(output.Name())
	if err != nil {
		t.Fatal(err)
	}
	return string(printed), status
}

func TestCancelExitsAsTheManualSays(t *testing.T) {
	want := map[durable.Status]int{
		durable.Cancelled: 0,
		durable.Completed: 1, durable.Failed: 1, durable.Aborted: 1, durable.Frozen: 1,
		durable.Running: 3, durable.Waiting: 3, durable.Parked: 3, host.Interrupted: 3,
	}
	for _, status := range host.Statuses() {
		h := fakeHost{run: host.Run{ID: "r", Model: "M", Instance: "i", Status: status}}
		for target, byInstance := range map[string]bool{"r": false, "M/i": true} {
			if printed, got := execute(t, h, byInstance, "cancel", target); got != want[status] {
				t.Errorf("cancel %s of a %s run exits with %d, want %d:\n%s", target, status, got, want[status], printed)
			}
		}
	}
}

func TestALogThatIsPartlyVerifiedIsNotCountedAsVerified(t *testing.T) {
	h := fakeHost{logs: []host.Verified{{Instance: "M/a"}, {Instance: "M/b", Missing: 3}}}
	printed, status := execute(t, h, true, "verify")
	if status != 3 || !strings.Contains(printed, "PARTLY VERIFIED  M/b") || !strings.Contains(printed, "1 of 2 logs") {
		t.Errorf("got status %d and:\n%s", status, printed)
	}
	h.logs[0].Problem = "it was cut"
	if printed, status := execute(t, h, true, "verify"); status != 1 {
		t.Errorf("got status %d and:\n%s", status, printed)
	}
}

func TestAdviceKeepsAnInstanceNameAsText(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("this needs a POSIX shell")
	}
	run := host.Run{ID: "r", Model: "M", Instance: `it's $(echo é) "x"; *`, Status: durable.Frozen, Started: time.Now()}
	printed, _ := execute(t, fakeHost{run: run}, true, "cancel", run.FullInstance())
	_, advice, _ := strings.Cut(printed, "p resume ")
	arguments, _, _ := strings.Cut(advice, "to go on")
	words, err := exec.Command(shell, "-c", `printf '%s\n' `+arguments).Output()
	if want := run.FullInstance() + "\nr\n"; err != nil || string(words) != want {
		t.Errorf("the shell reads %q as %q (%v), want %q", arguments, words, err, want)
	}
}

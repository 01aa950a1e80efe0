//go:build unix

package process

// A process cannot clean up after its own kill -9, so each program is run by a supervisor: a second copy of the
// caller's executable, which this file's init takes over before main. It reads its order from a pipe, and kills the
// program's processes when that pipe closes, which it does when the caller cancels or dies.

import (
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

// supervisorName is a supervisor's whole command line. It lacks "fgc", so that killing fgc by name spares it.
const supervisorName = "flow-step-supervisor"

// The supervisor's file descriptors.
const (
	ordersFD = 3 + iota
	reportsFD
	stdinFD
	stdoutFD
	stderrFD
	leaseFD
)

// firstInherited is where the program gets the lease and the reports' pipe. Shell scripts reuse lower numbers.
const firstInherited = 20

// report is what a supervisor says when the program has started, and again when all has ended.
type report struct {
	NotStarted string
	// Group is the program's process id, which is also that of its process group.
	Group  int
	Ended  bool
	Result Result
}

func init() {
	// A set-id executable must not run whatever its caller orders.
	privileged := os.Getuid() != os.Geteuid() || os.Getgid() != os.Getegid()
	if slices.Equal(os.Args, []string{supervisorName}) && !privileged {
		supervise()
		syscall.Exit(0)
	}
}

func supervise() {
	for fd := ordersFD; fd <= leaseFD; fd++ {
		syscall.CloseOnExec(fd)
	}
	orders := os.NewFile(ordersFD, "orders")
	reports := gob.NewEncoder(os.NewFile(reportsFD, "reports"))
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
	exits := make(chan os.Signal, 1)
	signal.Notify(exits, syscall.SIGCHLD)

	// A report fails only when the caller has died, and then nobody needs it.
	leader, err := start(orders)
	if err != nil {
		_ = reports.Encode(report{NotStarted: err.Error()})
		return
	}
	_ = reports.Encode(report{Group: leader})
	go func() {
		_, _ = io.Copy(io.Discard, orders)
		signals <- syscall.SIGHUP
	}()
	t := tree{leader: leader}
	t.watch(signals, exits)
	_ = reports.Encode(report{Ended: true, Result: t.result})
}

// start starts the program that is ordered, as the leader of a process group.
func start(orders io.Reader) (pid int, err error) {
	var program Program
	if err := gob.NewDecoder(orders).Decode(&program); err != nil {
		return 0, err
	}
	attributes, err := prepare()
	if err != nil {
		return 0, err
	}
	const closed = ^uintptr(0)
	files := slices.Repeat([]uintptr{closed}, firstInherited)
	copy(files, []uintptr{stdinFD, stdoutFD, stderrFD})
	// With these the call lasts as long as its processes do, even if the supervisor is killed.
	files = append(files, reportsFD)
	if program.Lease != "" {
		files = append(files, leaseFD)
	}
	settings := &syscall.ProcAttr{Dir: program.Dir, Env: program.Env, Files: files, Sys: attributes}
	return syscall.ForkExec(program.Path, program.Args, settings)
}

// tree is a program's processes. Only one goroutine reaps and kills them, so no id is used after it was freed.
type tree struct {
	leader      int
	leaderEnded bool
	result      Result
}

// watch returns when every process has ended. From the first signal on, it kills them.
func (t *tree) watch(signals, exits <-chan os.Signal) {
	stopping := false
	for t.reap() {
		if stopping {
			if !t.result.Stopped {
				t.result.Stopped = true
				t.result.Lingered = t.leaderEnded
			}
			t.kill()
		}
		var poll <-chan time.Time
		if stopping || t.leaderEnded {
			poll = time.After(pollInterval)
		}
		select {
		case <-signals:
			stopping = true
		case <-exits:
		case <-poll:
		}
	}
}

// reap collects the children that have ended, and reports whether any process remains.
func (t *tree) reap() bool {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		switch {
		case errors.Is(err, syscall.ECHILD):
			return t.hasOrphans()
		case pid <= 0:
			return true
		case pid == t.leader:
			t.leaderEnded = true
			t.result.Status = status.ExitStatus()
			if status.Signaled() {
				t.result.Signal = status.Signal().String()
			}
		case status.Signaled() && !asksToEnd(status.Signal()):
			t.result.ChildSignal = status.Signal().String()
		}
	}
}

// asksToEnd reports whether a signal is one with which programs dismiss their helpers.
func asksToEnd(s syscall.Signal) bool {
	return s == syscall.SIGTERM || s == syscall.SIGINT || s == syscall.SIGHUP || s == syscall.SIGPIPE
}

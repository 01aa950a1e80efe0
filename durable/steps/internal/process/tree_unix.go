//go:build unix

package process

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// runTree has a supervisor run the program, and waits for it.
func runTree(ctx context.Context, program Program, stdio [3]*os.File) (Result, error) {
	var files fileSet
	defer files.close()
	orders, lifeline := files.pipe()
	reports, reporter := files.pipe()
	path, err := supervisorPath()
	if err := errors.Join(err, files.err); err != nil {
		return Result{}, StartError{err}
	}
	cmd := &exec.Cmd{Path: path, Args: []string{supervisorName}}
	cmd.ExtraFiles = []*os.File{orders, reporter, stdio[0], stdio[1], stdio[2]}
	// A session of its own keeps the supervisor from signals to the caller's group, and the program from the terminal.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if program.Lease != "" {
		lease, err := lock(program.Lease)
		if err != nil {
			return Result{}, StartError{fmt.Errorf("cannot lock a file in the store: %w", err)}
		}
		defer os.Remove(program.Lease)
		defer lease.Close()
		cmd.ExtraFiles = append(cmd.ExtraFiles, lease)
	}
	if err := cmd.Start(); err != nil {
		return Result{}, StartError{fmt.Errorf("cannot start the supervisor: %w", err)}
	}
	orders.Close()
	reporter.Close()
	stop := context.AfterFunc(ctx, func() { lifeline.Close() })
	defer stop()
	_ = gob.NewEncoder(lifeline).Encode(program) // If this fails, the supervisor ends without a report.
	return await(cmd, reports)
}

// await reads what became of a program. The reports are few and short, so they wait in their pipe.
func await(supervisor *exec.Cmd, reports io.Reader) (Result, error) {
	waitErr := supervisor.Wait()
	decoder := gob.NewDecoder(reports)
	var last report
	if waitErr != nil && decoder.Decode(&last) == nil && last.Group > 0 {
		_ = syscall.Kill(-last.Group, syscall.SIGKILL)
	}
	// Each process has inherited the pipe, so this also waits for those that the supervisor could not see to their end.
	for decoder.Decode(&last) == nil {
	}
	switch {
	case last.NotStarted != "":
		return Result{}, StartError{errors.New(last.NotStarted)}
	case !last.Ended:
		return Result{}, fmt.Errorf("its supervisor ended early (%s)", supervisor.ProcessState)
	}
	return last.Result, nil
}

// supervisorPath is this program's own file, which must be one that Go's runtime starts.
var supervisorPath = sync.OnceValues(func() (string, error) {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "-buildmode" && setting.Value != "exe" && setting.Value != "pie" {
				return "", fmt.Errorf("a program built with -buildmode=%s cannot run commands", setting.Value)
			}
		}
	}
	return executable()
})

// lock creates and locks a file. The lock belongs to the open file, so it lasts until all who inherit it have ended.
func lock(path string) (*os.File, error) {
	for {
		file, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, 0o644)
		if err != nil {
			return nil, err
		}
		err = unix.Flock(int(file.Fd()), unix.LOCK_EX)
		if err == nil {
			// The store removes the files that it finds unlocked, as this one was for a moment.
			_, err = os.Stat(path)
		}
		if err == nil {
			return file, nil
		}
		file.Close()
		if !errors.Is(err, os.ErrNotExist) && !errors.Is(err, unix.EINTR) {
			return nil, err
		}
	}
}

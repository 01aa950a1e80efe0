package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// runTree runs the program in a job object, which every process that it starts joins. Windows kills them when the
// job's handle closes, as it does when the caller dies, so there is no supervisor to hold the lease.
func runTree(ctx context.Context, program Program, stdio [3]*os.File) (Result, error) {
	job, err := newJob()
	if err != nil {
		return Result{}, StartError{err}
	}
	defer windows.CloseHandle(job)
	cmd := exec.Command(program.Path)
	cmd.Args = program.Args
	cmd.Env = program.Env
	cmd.Dir = program.Dir
	cmd.Stdin = stdio[0]
	cmd.Stdout = stdio[1]
	cmd.Stderr = stdio[2]
	// It must start nothing before it is in the job.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW}
	if err := cmd.Start(); err != nil {
		return Result{}, StartError{err}
	}
	if err := enter(job, cmd.Process); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return Result{}, StartError{err}
	}
	return awaitJob(ctx, job, cmd)
}

func newJob() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		windows.CloseHandle(job)
	}
	return job, err
}

// enter puts a suspended process into a job, and lets it run.
func enter(job windows.Handle, process *os.Process) error {
	var assignErr error
	err := process.WithHandle(func(handle uintptr) {
		assignErr = windows.AssignProcessToJobObject(job, windows.Handle(handle))
	})
	if err := errors.Join(err, assignErr); err != nil {
		return err
	}
	threads, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(threads)
	entry := windows.ThreadEntry32{Size: uint32(unsafe.Sizeof(windows.ThreadEntry32{}))}
	err = windows.Thread32First(threads, &entry)
	for err == nil && int(entry.OwnerProcessID) != process.Pid {
		err = windows.Thread32Next(threads, &entry)
	}
	if err != nil {
		return err
	}
	thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, entry.ThreadID)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(thread)
	_, err = windows.ResumeThread(thread)
	return err
}

// firstException is the least exit status that stands for an exception, such as a bad access or Ctrl-C.
const firstException = 0x80000000

func awaitJob(ctx context.Context, job windows.Handle, cmd *exec.Cmd) (result Result, err error) {
	stop := context.AfterFunc(ctx, func() { _ = windows.TerminateJobObject(job, 1) })
	if err := cmd.Wait(); cmd.ProcessState == nil {
		stop()
		return result, err
	}
	endedInTime := ctx.Err() == nil
	active, err := activeProcesses(job)
	for err == nil && active > 0 {
		time.Sleep(pollInterval)
		active, err = activeProcesses(job)
	}
	result.Stopped = !stop()
	result.Lingered = result.Stopped && endedInTime
	result.Status = cmd.ProcessState.ExitCode()
	if code := uint32(result.Status); code >= firstException {
		result.Signal = fmt.Sprintf("exception %#x", code)
	}
	return result, err
}

func activeProcesses(job windows.Handle) (uint32, error) {
	// This is JOBOBJECT_BASIC_ACCOUNTING_INFORMATION.
	var accounts struct {
		times                                 [4]int64
		pageFaults, total, active, terminated uint32
	}
	err := windows.QueryInformationJobObject(job, windows.JobObjectBasicAccountingInformation,
		uintptr(unsafe.Pointer(&accounts)), uint32(unsafe.Sizeof(accounts)), nil)
	return accounts.active, err
}

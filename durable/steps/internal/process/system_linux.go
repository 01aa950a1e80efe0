package process

import (
	"bytes"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// executable names the running program even after its file has been replaced or removed.
func executable() (string, error) { return "/proc/self/exe", nil }

// prepare makes the supervisor a subreaper: each descendant whose parent ends becomes its child, whatever its session.
// The death signal is tied to the starting thread, which is the main one during init.
func prepare() (*syscall.SysProcAttr, error) {
	err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}, err
}

// hasOrphans is false, since a subreaper with no child has no descendant.
func (*tree) hasOrphans() bool { return false }

// kill kills the program's group and the supervisor's children. Their children are next, once they are adopted.
func (t *tree) kill() {
	if !t.leaderEnded {
		_ = syscall.Kill(-t.leader, syscall.SIGKILL)
	}
	self := os.Getpid()
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err == nil && parentOf(entry.Name()) == self {
			_ = syscall.Kill(pid, syscall.SIGKILL) // One that has become another user's is waited for.
		}
	}
}

// parentOf reads a process's line in /proc, which starts "pid (name) state parent". It gives 0 for one that has gone.
func parentOf(pid string) int {
	line, _ := os.ReadFile("/proc/" + pid + "/stat")
	fields := bytes.Fields(line[bytes.LastIndexByte(line, ')')+1:])
	if len(fields) < 2 {
		return 0
	}
	parent, _ := strconv.Atoi(string(fields[1]))
	return parent
}

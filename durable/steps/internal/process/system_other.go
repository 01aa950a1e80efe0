//go:build unix && !linux

package process

import (
	"errors"
	"os"
	"syscall"
)

// Without a subreaper, the supervisor knows a program's processes by their group. One that leaves the group is not
// killed, but is waited for as long as it keeps the files that it inherited.

func executable() (string, error) { return os.Executable() }

func prepare() (*syscall.SysProcAttr, error) { return &syscall.SysProcAttr{Setpgid: true}, nil }

// hasOrphans reports whether the program's group still has a member.
func (t *tree) hasOrphans() bool { return !errors.Is(syscall.Kill(-t.leader, 0), syscall.ESRCH) }

func (t *tree) kill() { _ = syscall.Kill(-t.leader, syscall.SIGKILL) }

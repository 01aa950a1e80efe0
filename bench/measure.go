package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// figure is what one process took, from its start to its exit.
type figure struct {
	wall time.Duration
	peak int64 // resident bytes, of the process or of its largest child; 0 where the system does not say
}

// trial runs something once, and fails if it gives the wrong answer.
type trial func() (figure, error)

// lab is a scratch folder with fgc in it.
type lab struct {
	ctx    context.Context
	models string // the folder that has them
	dir    string
	runs   int
}

// execute runs a command in a folder, and returns its standard output.
func (l *lab) execute(dir string, environment []string, arguments ...string) (figure, []byte, error) {
	command := exec.CommandContext(l.ctx, arguments[0], arguments[1:]...)
	var stdout, stderr bytes.Buffer
	command.Dir = dir
	command.Stdout = &stdout
	command.Stderr = &stderr
	command.Env = append(command.Environ(), environment...)
	began := time.Now()
	if err := command.Run(); err != nil {
		return figure{}, nil, fmt.Errorf("%s: %w\n%s%s", strings.Join(arguments, " "), err, &stdout, &stderr)
	}
	return figure{time.Since(began), peakMemory(command.ProcessState)}, stdout.Bytes(), nil
}

// steps runs commands in turn, and adds up their times.
func (l *lab) steps(dir string, commands ...[]string) (total time.Duration, err error) {
	for _, arguments := range commands {
		took, _, err := l.execute(dir, nil, arguments...)
		if err != nil {
			return 0, err
		}
		total += took.wall
	}
	return total, nil
}

// race runs the trials in turn, again and again, so that a busy machine slows them all alike. It returns each
// one's median run.
func race(runs int, trials ...trial) ([]figure, error) {
	all := make([][]figure, len(trials))
	for range runs {
		for i, try := range trials {
			took, err := try()
			if err != nil {
				return nil, err
			}
			all[i] = append(all[i], took)
		}
	}
	medians := make([]figure, len(trials))
	for i, figures := range all {
		slices.SortFunc(figures, func(a, b figure) int { return cmp.Compare(a.wall, b.wall) })
		medians[i] = figures[len(figures)/2]
	}
	return medians, nil
}

func (m model) agree(tool string, states int64) error {
	if states != m.states {
		return fmt.Errorf("%s found %d states of %s at %s, and there are %d", tool, states, m.name, m.constants, m.states)
	}
	return nil
}

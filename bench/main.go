// Command bench times fgc against SPIN and Rumur on the same models, and checks that all find the same number of
// states. Run it in its own folder: go run .
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
)

func main() {
	only := flag.String("only", "", "measure only the models and questions whose names match this `pattern`")
	runs := flag.Int("runs", 3, "report the median of `N` runs")
	rumur := flag.Bool("rumur", true, "run Rumur, which takes about a minute a model")
	flag.Parse()
	if err := bench(*only, *runs, *rumur); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func bench(only string, runs int, withRumur bool) error {
	pattern, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	models := slices.DeleteFunc(slices.Clone(contested), func(m model) bool { return !pattern.MatchString(m.name) })
	asked := slices.DeleteFunc(slices.Clone(questions), func(q question) bool { return !pattern.MatchString(q.name) })
	switch {
	case len(models)+len(asked) == 0:
		return fmt.Errorf("no model or question matches %q", only)
	case runs < 1:
		return errors.New("-runs must be at least 1")
	}
	needsPeers := len(models) > 0 || slices.ContainsFunc(asked, func(q question) bool { return q.name != "temporal" })
	for _, tool := range []string{"gcc", "spin", "rumur"} {
		if _, err := exec.LookPath(tool); err != nil && needsPeers && (tool != "rumur" || withRumur) {
			return fmt.Errorf("%s is not installed; on Debian: apt install gcc spin rumur", tool)
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	l := &lab{ctx: ctx, runs: runs}
	if l.dir, err = os.MkdirTemp("", "fgc-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(l.dir)
	if err := l.equip(); err != nil {
		return err
	}

	fmt.Printf("%s/%s, %d cores, %s, median of %d\n\n", runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0), runtime.Version(), runs)
	if len(models) > 0 {
		if err := l.comparePeers(models, withRumur); err != nil {
			return err
		}
		fmt.Println()
	}
	for _, q := range asked {
		answer, err := q.answer(l)
		if err != nil {
			return err
		}
		fmt.Printf("- %s: %s\n", q.name, answer)
	}
	return nil
}

// equip builds fgc, and warms Go's cache with the runtime that every explorer shares.
func (l *lab) equip() (err error) {
	if l.models, err = filepath.Abs("models"); err != nil {
		return err
	}
	if _, err := os.Stat(l.source(twophase, ".flow")); err != nil {
		return fmt.Errorf("run this in the bench folder: %w", err)
	}
	if _, err := l.steps("..", []string{"go", "build", "-o", filepath.Join(l.dir, "fgc"), "./cmd/fgc"}); err != nil {
		return err
	}
	return l.prepare(twophaseSmall, "--engine=compiled")
}

// Package standalone is the main function of a generated explorer, and the part of `fgc run` that both engines share.
package standalone

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fgc/fgc/runtime/explore"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
)

// Search is one search of a machine.
type Search struct {
	Options
	Machine *machine.Machine
	// Fallback makes the same machine without symmetry. It may be nil unless Symmetry.Fragile.
	Fallback func() *machine.Machine
	Engine   string
	Progress func(explore.Progress) // may be nil
}

// Run searches and reports. An error is a bug in fgc.
func (s Search) Run(ctx context.Context) (*report.Report, error) {
	m := s.Machine
	options := explore.Options{
		Threads: s.Threads, First: s.First, Progress: s.Progress,
		MaxStates: s.MaxStates, MaxTime: s.MaxTime, MaxMemory: s.MaxMemory,
	}
	start := time.Now()
	result := explore.Run(ctx, m, options)
	if result.RedoWithoutSymmetry && s.Fallback != nil {
		m = s.Fallback()
		options.MaxTime = TimeLeft(s.MaxTime, start)
		result = explore.Run(ctx, m, options)
	}
	if result.RedoWithoutSymmetry {
		result.Err = errors.New("the search must be repeated without symmetry, and there is no such machine")
	}
	if result.Err != nil {
		return nil, fmt.Errorf("internal error, so there is no verdict: %w", result.Err)
	}
	r := report.New(m, result, report.Options{States: s.States})
	if s.Stats {
		r.Effort = &report.Effort{
			Engine:  s.Engine,
			Threads: result.Threads,
			Seconds: time.Since(start).Seconds(),
			Memory:  result.Memory,
		}
	}
	return r, nil
}

// TimeLeft is what remains of a cap on time. No cap stays none, and a spent one stays a cap.
func TimeLeft(limit time.Duration, start time.Time) time.Duration {
	if limit == 0 {
		return 0
	}
	return max(1, limit-time.Since(start))
}

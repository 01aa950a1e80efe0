package main

import (
	"slices"
	"strings"
	"time"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/engine"
	"github.com/fgc/fgc/internal/runs/execute"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/temporal"
)

// printable names each instance as the commands take it. With no time of starting, a run gets no advice about `fgc runs`.
func printable(runs ...engine.Run) []engine.Run {
	runs = slices.Clone(runs)
	for i, run := range runs {
		runs[i].Instance, runs[i].Started = temporal.InstanceOf(run), time.Time{}
	}
	return runs
}

func advice(s report.Style, runs ...engine.Run) (text string) {
	for _, run := range runs {
		if run.Status != durable.Frozen {
			continue
		}
		line := "to go on with run " + run.ID + ": fgc-temporal resume INSTANCE RUN"
		if run.Key != "" && run.Freeze != durable.NotSent {
			line += ", with --reply JSON if the call with the key " + run.Key + " went through, or --retry if it did not"
		}
		text += s.Paint(report.Cyan, line) + "\n"
	}
	return text
}

func (a *app) printOutcome(status int, outcome *engine.Outcome) error {
	return a.print(status, outcome, func(s report.Style) string {
		shown := *outcome
		shown.Run, shown.Others = printable(outcome.Run)[0], printable(outcome.Others...)
		return execute.OutcomeText(s, &shown) + advice(s, outcome.Run) + advice(s, outcome.Others...)
	})
}

func signalledText(s report.Style, result engine.Signalled) string {
	result.Runs = printable(result.Runs...)
	return execute.SignalledText(s, &result) + advice(s, result.Runs...)
}

func runsText(s report.Style, runs []engine.Run) string {
	if len(runs) == 0 {
		return "no runs\n"
	}
	var rows [][]report.Cell
	for _, run := range runs {
		reason, _, _ := strings.Cut(run.Reason, "\n")
		rows = append(rows, []report.Cell{
			{Text: temporal.InstanceOf(run)}, {Text: run.ID}, {Text: string(run.Status)}, {Text: run.Flow},
			{Colour: report.Dim, Text: run.Started.Local().Format(time.DateTime)}, {Text: reason},
		})
	}
	return s.Table("", rows)
}

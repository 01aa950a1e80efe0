package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/engine"
	"github.com/fgc/fgc/internal/flagvalue"
	"github.com/fgc/fgc/internal/runs/execute"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/temporal"
)

func (a *app) list() *cobra.Command {
	var filter engine.Filter
	cmd := &cobra.Command{Use: "list [INSTANCE]", Short: "List the runs of the task queue, or of one instance", Args: cobra.MaximumNArgs(1)}
	cmd.Flags().IntVar(&filter.Limit, "limit", 50, "list at most `N` runs; 0 for all")
	cmd.Flags().StringVar(&filter.Model, "model", "", "list only the runs of the model with this `NAME`")
	cmd.Flags().Func("status", "list only the runs with this `STATUS`", flagvalue.OneOf(&filter.Status, engine.Statuses()))
	return a.served(cmd, func(ctx context.Context, args []string) (err error) {
		var runs []engine.Run
		asked := filter
		if filter.Limit > 0 {
			asked.Limit++
		}
		if len(args) == 0 {
			runs, err = a.client.Runs(ctx, asked)
		} else {
			runs, err = a.client.RunsOf(ctx, args[0])
			runs = slices.DeleteFunc(runs, func(r engine.Run) bool { return filter.Status != "" && r.Status != filter.Status })
		}
		if err != nil {
			return err
		}
		if filter.Limit > 0 && len(runs) > filter.Limit {
			runs = runs[:filter.Limit]
			defer warn("there are more runs: --limit 0 lists all")
		}
		return a.print(report.ExitPass, map[string]any{"runs": runs}, func(s report.Style) string { return runsText(s, runs) })
	})
}

func (a *app) show() *cobra.Command {
	return a.onRun("show", "Show a run's entries and its instance's state", func(ctx context.Context, instance, run string) (*engine.Outcome, error) {
		return a.client.Show(ctx, instance, run)
	}, func(durable.Status) int { return report.ExitPass })
}

func (a *app) log() *cobra.Command {
	cmd := &cobra.Command{Use: "log INSTANCE", Short: "Print an audit log as lines of JSON, to keep it past Temporal's retention", Args: cobra.ExactArgs(1)}
	return a.connected(cmd, func(ctx context.Context, args []string) error {
		return a.client.Log(ctx, args[0], func(r durable.Record) error {
			_, err := fmt.Printf(`{"hash":%q,"entry":%s}`+"\n", r.Hash, r.Body)
			return err
		})
	})
}

func (a *app) verify() *cobra.Command {
	var head string
	cmd := &cobra.Command{Use: "verify [INSTANCE]", Short: "Verify an instance's audit log, or every log of the task queue", Args: cobra.MaximumNArgs(1)}
	cmd.Flags().Func("head", "a `HASH` that was printed for the instance, which the log must have", flagvalue.Head(&head))
	return a.connected(cmd, func(ctx context.Context, args []string) (err error) {
		logs := make([]temporal.Verified, 1)
		if len(args) == 1 {
			logs[0], err = a.client.Verify(ctx, args[0], head)
		} else if head != "" {
			err = errors.New("--head needs an instance")
		} else {
			logs, err = a.client.VerifyAll(ctx)
		}
		if err != nil {
			return err
		}
		status := report.ExitPass
		if slices.ContainsFunc(logs, func(v temporal.Verified) bool { return v.Problem != "" }) {
			status = report.ExitFail
		} else if slices.ContainsFunc(logs, func(v temporal.Verified) bool { return v.Missing > 0 }) {
			status = report.ExitIncomplete
		}
		result := map[string]any{"verified": status == report.ExitPass, "logs": append([]temporal.Verified{}, logs...)}
		return a.print(status, result, func(s report.Style) string { return verifiedText(s, logs) })
	})
}

func verifiedText(s report.Style, logs []temporal.Verified) (text string) {
	var whole []engine.Verified
	for _, v := range logs {
		if v.Missing == 0 || v.Problem != "" {
			whole = append(whole, v.Verified)
			continue
		}
		text += s.Paint(report.Yellow, "PARTLY VERIFIED") + s.Paint(report.Plain,
			fmt.Sprintf("  %s: Temporal no longer has the first %d of its %d entries; head %s", v.Instance, v.Missing, v.Entries, v.Head)) + "\n"
	}
	if len(whole) == 0 && text != "" {
		return text
	}
	return text + execute.VerifiedText(s, whole)
}

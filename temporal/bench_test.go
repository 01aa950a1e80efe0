package temporal

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"golang.org/x/sync/errgroup"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/host"
)

// byHand is steps.flow as a Temporal user would write it: no update, no audit log, and the same activity options.
func byHand(ctx workflow.Context, input countdown) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: 24 * time.Hour, HeartbeatTimeout: 30 * time.Second, RetryPolicy: &sdk.RetryPolicy{MaximumAttempts: 1},
	})
	for t := (turn{true, input}); t.More; {
		if err := workflow.ExecuteActivity(ctx, stepByHand, t.Value).Get(ctx, &t); err != nil {
			return err
		}
	}
	return nil
}

func stepByHand(_ context.Context, c countdown) (turn, error) { return c.next(), nil }

// BenchmarkOverhead times batches of runs from their start to their result, on each host in turn, so that both meet
// the same server. The activities do nothing, which is the worst case. Overhead compares the total times, and has
// the margin of its 95% confidence interval.
func BenchmarkOverhead(b *testing.B) {
	for _, shape := range []struct{ calls, atOnce int }{{1, 1}, {5, 1}, {20, 1}, {5, 8}} {
		b.Run(fmt.Sprintf("calls=%d/at_once=%d", shape.calls, shape.atOnce), func(b *testing.B) {
			r, m, input := newRig(b, ClientOptions{}), load(stepsFlow), countdown{Left: shape.calls}
			r.serve(WorkerOptions{Handlers: handling(step, "Step")})
			plain := worker.New(r.temporal, r.unique+"-by-hand", worker.Options{StickyScheduleToStartTimeout: time.Second})
			plain.RegisterWorkflow(byHand)
			plain.RegisterActivity(stepByHand)
			must(plain.Start())
			defer plain.Stop()

			hosts := [2]func() error{
				func() error {
					run, err := r.temporal.ExecuteWorkflow(r.ctx, client.StartWorkflowOptions{ID: host.NewID(), TaskQueue: r.unique + "-by-hand"}, byHand, input)
					if err != nil {
						return err
					}
					return run.Get(r.ctx, nil)
				},
				func() error {
					outcome, err := r.Start(r.ctx, m, input.request())
					if err == nil && outcome.Status != durable.Completed {
						err = fmt.Errorf("the run is %s", outcome.Status)
					}
					return err
				},
			}
			batch := func(side int) float64 {
				var group errgroup.Group
				start := time.Now()
				for range shape.atOnce {
					group.Go(hosts[side])
				}
				must(group.Wait())
				return time.Since(start).Seconds() * 1000
			}
			batch(0)
			batch(1) // which checks the model
			var times [2][]float64
			for b.Loop() {
				// In this order each host follows each once, and so meets as much of what the server has left to do.
				var took [2]float64
				for _, side := range []int{0, 1, 1, 0} {
					took[side] += batch(side) / 2
				}
				times[0], times[1] = append(times[0], took[0]), append(times[1], took[1])
			}
			times, stalled := withoutStalls(times)
			b.ReportMetric(float64(stalled), "stalled")
			plainly, ours := mean(times[0]), mean(times[1])
			var squares float64
			for i := range times[0] {
				residual := times[1][i] - times[0][i]*ours/plainly
				squares += residual * residual
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(plainly, "ms/by-hand")
			b.ReportMetric(ours, "ms/fgc")
			b.ReportMetric(100*(ours/plainly-1), "%overhead")
			b.ReportMetric(100*1.96*math.Sqrt(squares)/float64(len(times[0]))/plainly, "%margin")
		})
	}
}

// withoutStalls leaves out each round in which either host took five times its median. Now and then the server sits
// on a task for seconds, which would outweigh all other rounds.
func withoutStalls(times [2][]float64) (kept [2][]float64, stalled int) {
	var limits [2]float64
	for side, all := range times {
		limits[side] = 5 * slices.Sorted(slices.Values(all))[len(all)/2]
	}
	for i := range times[0] {
		if times[0][i] <= limits[0] && times[1][i] <= limits[1] {
			kept[0], kept[1] = append(kept[0], times[0][i]), append(kept[1], times[1][i])
		}
	}
	return kept, len(times[0]) - len(kept[0])
}

func mean(values []float64) (result float64) {
	for _, value := range values {
		result += value / float64(len(values))
	}
	return result
}

package temporal

// The workflow applies each event at once, and leaves what follows from it in an outbox. Its main loop records the
// entries and then schedules the calls, no more in one workflow task than a message to Temporal holds. Temporal commits
// a task's commands together and in order, so an intent is stored before its call can begin.

import (
	"fmt"
	"time"

	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/fgc/fgc/durable"
)

// taskBytes is what one workflow task sends, unless a single page or call is larger.
const taskBytes = 1 << 20

// spend counts bytes against the current workflow task. If that has no room for them, it ends the task first.
func (in *instance) spend(ctx workflow.Context, bytes int) {
	if in.task == in.info.GetCurrentHistoryLength() && in.spent+bytes > taskBytes {
		// The shortest timer would take Temporal about a second.
		pause := workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: 10 * time.Second})
		must(workflow.ExecuteActivity(pause, pauseActivity).Get(ctx, nil))
	}
	if task := in.info.GetCurrentHistoryLength(); task != in.task {
		in.task = task
		in.spent = 0
	}
	in.spent += bytes
	in.haltIfReset(ctx)
}

// record puts entries into the history. A replay reads them from there, so that neither a new version's wording nor
// another audit key changes a hash that has been given out.
func (in *instance) record(ctx workflow.Context) {
	count, bytes := 0, 0
	for ; count < len(in.unrecorded); count++ {
		size := weight(in.unrecorded[count])
		if count > 0 && bytes+size > taskBytes {
			break
		}
		bytes += size
	}
	in.spend(ctx, bytes)
	entries := in.unrecorded[:count]
	var recorded page
	stored := workflow.SideEffect(ctx, func(workflow.Context) any {
		recorded = in.seal(entries)
		return pack(recorded).raw()
	})
	if replaying := recorded.Records == nil; replaying {
		must(stored.Get(&recorded))
		must(agree(entries, recorded.Records))
	}
	in.Chain = recorded.Chain
	in.unrecorded = in.unrecorded[count:]
}

// weight is about the size of an entry's record. Wording must not count, or a new version would cut pages elsewhere.
func weight(entry durable.Entry) int {
	size := 100
	if entry.Message != "" {
		entry.Message = ""
		size += maxMessage
	}
	return size + len(pack(entry))
}

// seal hashes entries onto the chain. It runs only in a side effect, never in a replay.
func (in *instance) seal(entries []durable.Entry) page {
	chain := in.Chain
	if chain.Head == "" {
		chain = durable.NewChain(in.name, in.host.AuditKey)
	}
	records, chain, err := chain.Seal(in.host.AuditKey, entries)
	must(err)
	sealed := page{Chain: chain, More: len(entries) < len(in.unrecorded)}
	for _, r := range records {
		sealed.Records = append(sealed.Records, record{r.Body, r.Hash})
	}
	return sealed
}

// agree holds a replay to the log. The SDK compares only the kinds and names of commands.
func agree(entries []durable.Entry, records []record) error {
	if len(records) != len(entries) {
		return fmt.Errorf("the history has %d entries from entry %d on, where the model gives %d",
			len(records), entries[0].Seq, len(entries))
	}
	for i, entry := range entries {
		stored, err := records[i].stored().Entry()
		if err != nil || !entry.Same(stored) {
			return fmt.Errorf("entry %d of the history is not what the model gives, which is %.300s", entry.Seq, pack(entry))
		}
	}
	return nil
}

// schedule starts the activity for the first call of the outbox, and a coroutine that applies its report.
func (in *instance) schedule(ctx workflow.Context) {
	call := in.unscheduled[0]
	input := pack(order{in.model.digest, call, in.info.WorkflowExecution.RunID, in.host.CallTimeout})
	lost := in.Instance.Run(call.Run).Lost()
	if err := input.within("the call", MaxPayload); err != nil {
		in.unscheduled = in.unscheduled[1:]
		in.calling--
		lost.Kind = durable.Report
		in.applyOwn(ctx, withoutReply(lost, durable.NotSent, err))
		return
	}
	in.spend(ctx, len(input))
	in.unscheduled = in.unscheduled[1:]
	result := workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		ActivityID:          fmt.Sprintf("%.200s/%s-%d/%d", workflowID(call.Block), call.Run, call.Number, call.Attempt),
		StartToCloseTimeout: forever,
		HeartbeatTimeout:    in.host.LostAfter,
		// Only the core may repeat a call.
		RetryPolicy: &sdk.RetryPolicy{MaximumAttempts: 1},
	}), callActivity, input.raw())
	workflow.Go(ctx, func(ctx workflow.Context) {
		var report durable.Event
		if result.Get(ctx, &report) != nil {
			report = lost
		}
		in.calling--
		in.applyOwn(ctx, report)
	})
}

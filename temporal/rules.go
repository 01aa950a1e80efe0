package temporal

import (
	"fmt"

	"go.temporal.io/sdk/workflow"

	"github.com/fgc/fgc/durable"
)

// nextRules returns the version of the core's rules for the event that is about to be applied. A replay gets the
// version that the event had, and a new event gets the newest, also in an execution that began under an older one.
// Temporal keeps one answer for each change id, so each event asks under an id of its own until the newest is in force.
func (in *instance) nextRules(ctx workflow.Context) durable.Rules {
	if in.rules == durable.NewestRules {
		return in.rules
	}
	in.rulesAsked++
	change := fmt.Sprint("fgc.rules.", in.rulesAsked)
	version := workflow.GetVersion(ctx, change, workflow.DefaultVersion, workflow.Version(durable.NewestRules))
	in.rules = max(in.rules, durable.FirstRules, durable.Rules(version))
	return in.rules
}

package host

import (
	"fmt"
	"os"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/binding"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/typecheck"
)

// Prepare adds to the event that starts a run what its commands need of this process's environment. local says that
// they will run on this machine. It refuses a flow whose requests could go anywhere.
func Prepare(m *compile.Model, start *durable.Event, local bool) error {
	index := slices.IndexFunc(m.Checked.Behaviours, func(b *typecheck.Behaviour) bool {
		return b.Decl.Kind == ast.Flow && (start.Name == "" || start.Name == b.Name)
	})
	if index < 0 {
		return nil // Applying the event says which flows there are.
	}
	flow := m.Checked.Behaviours[index]
	if problems := binding.UnnamedHosts(m.Checked, flow.Calls); len(problems) > 0 {
		return &compile.BadModel{Diagnostics: problems.Sorted()}
	}
	var err error
	start.Env, err = binding.Capture(m.Checked, flow, local, os.LookupEnv)
	if err != nil {
		return fmt.Errorf("%w: %w", durable.ErrBadInput, err)
	}
	return nil
}

package compile

import (
	"context"
	"fmt"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/runtime/standalone"
)

// CheckFrom explores the model from the state that a Migrate event carries over, which
// the model's own runs may never reach. The model must have passed Check too.
func (m *Model) CheckFrom(ctx context.Context, in *durable.Instance, event durable.Event, options CheckOptions) error {
	arrived, err := m.Arrival(in, event)
	if arrived == nil {
		return err
	}
	search, err := m.search()
	if err != nil {
		return err
	}
	states := m.StatesIn(search.Schema, arrived)
	key := fmt.Sprint(states)
	if _, passed := m.passedFrom.Load(key); passed {
		return nil
	}
	stepped := startingFrom(search.Machine(), states)
	r, err := standalone.Search{
		Options: options.Options, Machine: stepped, Progress: options.Progress,
		Fallback: func() *machine.Machine { return startingFrom(search.Fallback().Machine(), states) },
	}.Run(ctx)
	if err != nil {
		return err
	}
	// What can be reached at all is a question about the initial states, and Check has answered it.
	r.Findings = slices.DeleteFunc(r.Findings, func(f report.Finding) bool {
		return f.Kind == machine.KindReachable || f.Kind == machine.KindDeadBranch
	})
	r.Verdict = report.VerdictOf(len(r.Findings) > 0, r.Stopped != "" || len(r.NotJudged) > 0, false)
	if r.Verdict != report.Pass {
		r.Gaps = nil
		return &NotPassed{Report: r, Carried: true}
	}
	if err := m.checkDecided(ctx, func() *machine.Machine { return stepped }); err != nil {
		return err
	}
	m.passedFrom.Store(key, true)
	return nil
}

// startingFrom is a machine with other initial states.
func startingFrom(original *machine.Machine, states [][]uint64) *machine.Machine {
	m := *original
	m.Routines[machine.Init] = func(w *machine.Worker, _ []uint64) {
		for _, state := range states {
			w.Out = append(w.Out, state...)
		}
	}
	return &m
}

// HasOwnName reports whether the model has a `model` line. Otherwise its name comes from its file's.
func (m *Model) HasOwnName() bool {
	return slices.ContainsFunc(m.Checked.Files[0].Decls, func(decl ast.Decl) bool {
		line, ok := decl.(*ast.ModelDecl)
		return ok && line.Name != nil
	})
}

// Named returns the model under the name by which a host knows it.
func (m *Model) Named(name string) (*Model, error) {
	if name == m.Model {
		return m, nil
	}
	source := m.Source
	source.Name = name
	return source.Compile()
}

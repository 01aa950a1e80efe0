package verify

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
)

// draft is a scenario that fgc writes.
type draft struct {
	name                               string
	comments, with, inputs, violations []string
}

// newDraft starts a scenario with a name that is free, and a `with` that repeats the overrides of the model.
func (m *Model) newDraft(name string) *draft {
	taken := map[string]bool{}
	for ident := range m.Checked.Defs {
		taken[ident.Name] = true
	}
	d := &draft{name: name}
	for n := 2; taken[d.name]; n++ {
		d.name = name + strconv.Itoa(n)
	}
	options := m.Source.Options
	for _, constant := range slices.Sorted(maps.Keys(options.Defines)) {
		d.with = append(d.with, constant+" = "+options.Defines[constant])
	}
	if options.Concurrency != nil {
		d.with = append(d.with, fmt.Sprint("concurrency = ", *options.Concurrency))
	}
	if options.Crashes != nil {
		d.with = append(d.with, fmt.Sprint("crashes = ", *options.Crashes))
	}
	return d
}

func (d *draft) String() string {
	var b strings.Builder
	for _, comment := range d.comments {
		b.WriteString("// " + report.Harmless(comment) + "\n")
	}
	b.WriteString("scenario " + d.name)
	if len(d.with) > 0 {
		b.WriteString(" with " + strings.Join(d.with, ", "))
	}
	b.WriteString(" {\n")
	for _, input := range d.inputs {
		b.WriteString("  " + input + "\n")
	}
	if len(d.violations) > 0 {
		b.WriteString("  expect violation " + strings.Join(d.violations, ", ") + "\n")
	}
	return b.String() + "}\n"
}

// tryDraft plays a draft as `fgc test` would with no flags, if it were added to the model. The result is nil if it
// does not compile.
func (m *Model) tryDraft(ctx context.Context, d *draft, options Options) (*report.Scenario, error) {
	file, problems := grammar.Parse(diag.NewFile(m.Source.Path, d.String()))
	if problems.HasErrors() {
		return nil, nil
	}
	player, _ := m.Variant(append(slices.Clone(m.Checked.Files), file), typecheck.Options{Scenario: d.name})
	if player == nil {
		return nil, nil
	}
	played, err := player.play(ctx, options)
	return &played, err
}

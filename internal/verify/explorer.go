package verify

import (
	"context"

	"github.com/fgc/fgc/internal/explorer"
	"github.com/fgc/fgc/ir"
)

func (m *Model) buildable() explorer.Model {
	return explorer.Model{Program: m.Lowered, Fallback: func() (*ir.Program, error) { return m.Fallback(), nil }}
}

// WriteExplorer builds the model's standalone explorer at path.
func (m *Model) WriteExplorer(ctx context.Context, path string) error {
	if err := m.prepareOutput(path); err != nil {
		return err
	}
	return explorer.Install(ctx, m.buildable(), path)
}

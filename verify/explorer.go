package verify

import (
	"context"

	"github.com/fgc/fgc/verify/internal/buildcache"
)

// WriteExplorer builds the model's standalone explorer at path.
func (m *Model) WriteExplorer(ctx context.Context, path string) error {
	if err := prepareOutput(path, m.Checked.Files); err != nil {
		return err
	}
	return buildcache.Install(ctx, m.Program, path)
}

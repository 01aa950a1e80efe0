package verify

import (
	"slices"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/load/flowmind"
)

// Editable is the model with each YAML file replaced by the .flow text that it stands for, which can be edited.
func (m *Model) Editable() (*Model, error) {
	files := slices.Clone(m.Checked.Files)
	for i, file := range files {
		if flowmind.IsYAML(file.Source.Name) {
			// It has been loaded, so neither step has errors.
			text, _ := flowmind.Import(file.Source)
			files[i], _ = grammar.Parse(diag.NewFile(file.Source.Name, text))
		}
	}
	if slices.Equal(files, m.Checked.Files) {
		return m, nil
	}
	imported, problems := m.Variant(files, m.Source.Options)
	return imported, problems.Err()
}

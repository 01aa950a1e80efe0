package typecheck

import (
	"path/filepath"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
)

// PosOf is where a node starts, as schemas and reports say it. A node that is in no file has the zero Pos.
func (m *Model) PosOf(n ast.Node) machine.Pos {
	span := n.Where()
	if span.File == nil {
		return machine.Pos{}
	}
	name, err := filepath.Rel(filepath.Dir(m.Files[0].Source.Name), span.File.Name)
	if err != nil {
		name = span.File.Name
	}
	line, column := span.File.Position(span.Start)
	return machine.Pos{File: filepath.ToSlash(name), Line: line, Column: column}
}

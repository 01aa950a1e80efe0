package verify

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/fgc/fgc/ast"
)

// WriteOutput writes something made from the model to a file, making its folder if need be.
// It never writes over a model.
func (m *Model) WriteOutput(path string, content []byte) error {
	return WriteOutput(path, content, m.Checked.Files)
}

// WriteOutput is the method of that name, for something made from any number of source files.
func WriteOutput(path string, content []byte, sources []*ast.File) error {
	if err := prepareOutput(path, sources); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o666)
}

func prepareOutput(path string, sources []*ast.File) error {
	target, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if filepath.Ext(path) == ".flow" || err == nil && slices.ContainsFunc(sources, func(file *ast.File) bool {
		source, err := os.Stat(file.Source.Name)
		return err == nil && os.SameFile(source, target)
	}) {
		return fmt.Errorf("%s is a model, and would be overwritten; name another file", path)
	}
	return err
}

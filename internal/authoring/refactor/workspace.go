// Package refactor finds and changes names across files. It returns edits and writes nothing, so that an editor and
// an agent's tools can both use it.
package refactor

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/load"
)

// Workspace is the files that may import one another.
type Workspace struct {
	Paths  []string
	Read   load.Reader // nil for the disk
	Parser load.Parser
}

// FindModels lists the .flow files under some folders. It leaves out hidden folders and node_modules.
// It goes on past a folder that it cannot read, which the error names.
func FindModels(folders ...string) (paths []string, unread error) {
	for _, folder := range folders {
		found, err := load.Find(folder, func(path string) bool { return filepath.Ext(path) == ".flow" })
		paths = append(paths, found...)
		unread = errors.Join(unread, err)
	}
	return paths, unread
}

func (w Workspace) read(path string) ([]byte, error) {
	if w.Read == nil {
		return load.Disk(path)
	}
	return w.Read(path)
}

// Parse parses each file whose text is wanted, once, as far as it can be read.
func (w Workspace) Parse(wanted func(text string) bool) (files []*ast.File) {
	seen := map[string]bool{}
	for _, path := range w.Paths {
		id := load.Identity(path)
		if seen[id] {
			continue
		}
		seen[id] = true
		if content, err := w.read(path); err == nil && wanted(string(content)) {
			file, _ := grammar.Parse(diag.NewFile(path, string(content)))
			files = append(files, file)
		}
	}
	return files
}

// Imports says which files import each file, by its load.Identity.
type Imports map[string][]string

// Imports reads every file's imports.
func (w Workspace) Imports() Imports {
	imports := Imports{}
	for _, file := range w.Parse(func(text string) bool { return strings.Contains(text, "import") }) {
		for _, decl := range file.Decls {
			if imported, ok := decl.(*ast.Import); ok {
				id := load.Identity(load.ImportPath(imported))
				imports[id] = append(imports[id], file.Source.Name)
			}
		}
	}
	return imports
}

// Importers lists the files that import path, directly or through others.
func (imports Imports) Importers(path string) []string {
	found := slices.Clone(imports[load.Identity(path)])
	for i := 0; i < len(found); i++ {
		for _, importer := range imports[load.Identity(found[i])] {
			if !slices.Contains(found, importer) {
				found = append(found, importer)
			}
		}
	}
	return found
}

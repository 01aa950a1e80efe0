package batch

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/load/flowmind"
)

// candidate is a file that was named, or found in a folder.
type candidate struct {
	path     string
	identity string
	named    bool
	// files has its own tree, if it can be read, and then those of all that it imports.
	files    []*ast.File
	problems diag.List
}

// find lists each file once, in the order of the paths. A folder that is empty or unreadable is a job that has failed.
func find(paths []string) (candidates []*candidate, failed []job) {
	seen := map[string]*candidate{}
	for _, path := range paths {
		files := []string{path}
		named := !isFolder(path)
		if !named {
			var err error
			files, err = load.Find(path, isModel)
			if err == nil && len(files) == 0 {
				err = fmt.Errorf("the folder %s has no model: no .flow file, and no flow in YAML", path)
			}
			if err != nil {
				failed = append(failed, job{path: path, err: err})
			}
		}
		for _, file := range files {
			identity := load.Identity(file)
			if seen[identity] == nil {
				seen[identity] = &candidate{path: file, identity: identity}
				candidates = append(candidates, seen[identity])
			}
			if named {
				seen[identity].named = true
			}
		}
	}
	return candidates, failed
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isModel reports whether a file in a folder is a model. One that cannot be read counts, so that this is reported.
func isModel(path string) bool {
	isYAML := flowmind.IsYAML(path)
	if !isYAML && !strings.EqualFold(filepath.Ext(path), ".flow") {
		return false
	}
	// Editors and archivers leave hidden files that have a model's extension.
	if strings.HasPrefix(filepath.Base(path), ".") {
		return false
	}
	info, err := os.Stat(path)
	if err != nil {
		return !isYAML
	}
	if !info.Mode().IsRegular() {
		return false
	}
	if !isYAML {
		return true
	}
	content, err := load.Disk(path)
	return err != nil || flowmind.IsFlow(content)
}

// settable lists the names in the model that -D can set.
func (c *candidate) settable() (names []string) {
	var idents []*ast.Ident
	for _, constant := range declared[*ast.ConstDecl](c.files...) {
		idents = append(idents, constant.Name)
	}
	for _, id := range declared[*ast.IDDecl](c.files...) {
		idents = append(idents, id.Name)
	}
	for _, ident := range idents {
		// A tree with a syntax error may lack any part.
		if ident != nil {
			names = append(names, ident.Name)
		}
	}
	return names
}

// declared lists the declarations of one kind in some files.
func declared[D ast.Decl](files ...*ast.File) (found []D) {
	for _, file := range files {
		for _, decl := range file.Decls {
			if wanted, ok := decl.(D); ok {
				found = append(found, wanted)
			}
		}
	}
	return found
}

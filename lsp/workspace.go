package lsp

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/internal/authoring/refactor"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/typecheck"
)

// workspace is the open files, those beside them and those in the client's folders. Any goroutine may call the result.
func (s *server) workspace() func() refactor.Workspace {
	read, onDisk := s.reader(), s.modelsOnDisk
	var open []string
	for _, d := range s.sortedDocuments() {
		open = append(open, d.file.Name)
	}
	return func() refactor.Workspace {
		paths := slices.Concat(open, onDisk())
		for _, path := range open {
			paths = append(paths, modelsIn(filepath.Dir(path))...)
		}
		return refactor.Workspace{Paths: paths, Read: read}
	}
}

// checkImporters checks, in the background, the closed files that import an open one.
func (s *server) checkImporters() {
	s.cancelImporters()
	var ctx context.Context
	ctx, s.cancelImporters = context.WithCancel(s.ctx)
	workspace := s.workspace()
	open := slices.Sorted(maps.Keys(s.documents))
	s.background(ctx, &s.scanner, func(post func(func())) {
		w := workspace()
		imports, checked := w.Imports(), slices.Clone(open)
		var problems diag.List
		for _, identity := range open {
			for _, path := range imports.Importers(identity) {
				if id := load.Identity(path); ctx.Err() == nil && !slices.Contains(checked, id) {
					_, more := load.Model(path, typecheck.Options{}, w.Read)
					problems = append(problems, more...)
					checked = append(checked, id)
				}
			}
		}
		post(func() { s.importerProblems = problems })
	})
}

// workspaceNow looks at the disk again, for a client that does not say when files come and go.
func (s *server) workspaceNow() refactor.Workspace {
	s.forgetDisk()
	return s.workspace()()
}

func modelsIn(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".flow" {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

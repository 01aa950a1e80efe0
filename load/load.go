// Package load reads a model's files, follows its imports and checks it.
package load

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/load/flowmind"
	"github.com/fgc/fgc/typecheck"
)

// The limits on a model with all its imports.
const (
	MaxBytes = grammar.MaxFileSize
	MaxFiles = 1000
)

// The codes of this package's diagnostics, besides typecheck.TooLarge.
const (
	Unreadable  diag.Code = "unreadable-file"
	ImportCycle diag.Code = "import-cycle"
)

// Reader returns a file's content. A nil Reader reads the disk.
type Reader func(path string) ([]byte, error)

// Parser parses a .flow file. It may give a tree that it has made before. A nil Parser parses afresh.
type Parser func(path, text string) (*ast.File, diag.List)

// File parses a model's file, of either kind.
func (parse Parser) File(path, text string) (*ast.File, diag.List) {
	switch {
	case flowmind.IsYAML(path):
		return flowmind.Parse(diag.NewFile(path, text))
	case parse == nil:
		return grammar.Parse(diag.NewFile(path, text))
	}
	return parse(path, text)
}

// Model loads and checks the model at path. The diagnostics are sorted. The model is never nil, but after an
// error it is partial.
func Model(path string, opts typecheck.Options, read Reader) (*typecheck.Model, diag.List) {
	return Parser(nil).Model(path, opts, read)
}

// Model is the function Model, with this parser.
func (parse Parser) Model(path string, opts typecheck.Options, read Reader) (*typecheck.Model, diag.List) {
	l := loadAll(path, read, parse)
	model, problems := typecheck.Check(l.files, opts)
	if l.incomplete {
		// The missing names are most likely in the file that is missing.
		problems = slices.DeleteFunc(problems, func(d diag.Diagnostic) bool {
			return d.Code == typecheck.Undefined || d.Code == typecheck.BadOption
		})
	}
	return model, append(l.problems, problems...).Sorted()
}

// Files parses the file at path, which comes first, and each file that it imports, once.
func Files(path string, read Reader) ([]*ast.File, diag.List) {
	return Parser(nil).Files(path, read)
}

// Files is the function Files, with this parser.
func (parse Parser) Files(path string, read Reader) ([]*ast.File, diag.List) {
	l := loadAll(path, read, parse)
	return l.files, l.problems.Sorted()
}

// ImportPath is the path of the file that an import names.
func ImportPath(decl *ast.Import) string {
	path := filepath.FromSlash(decl.Path.Value)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(decl.File.Name), path)
}

// Disk is the Reader of real files. It stops just past MaxBytes, so an endless file does no harm.
func Disk(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxBytes+1))
}

type loader struct {
	read       Reader
	parser     Parser
	files      []*ast.File
	problems   diag.List
	incomplete bool
	bytes      int
	chain      []string       // the files whose imports are being followed
	depths     map[string]int // by identity: a file's place in chain, or finished
}

const finished = -1

func loadAll(path string, read Reader, parser Parser) *loader {
	if read == nil {
		read = Disk
	}
	l := &loader{read: read, parser: parser, depths: map[string]int{}}
	l.load(path, diag.Span{})
	return l
}

func (l *loader) load(path string, importedAt diag.Span) {
	id := Identity(path)
	if depth, seen := l.depths[id]; seen {
		if depth != finished {
			l.problems = append(l.problems, diag.Errorf(ImportCycle, importedAt, "files import each other: %s -> %s",
				strings.Join(l.chain[depth:], " -> "), l.chain[depth]))
		}
		return
	}
	if file := l.parse(path, importedAt); file != nil {
		l.depths[id] = len(l.chain)
		l.chain = append(l.chain, path)
		for _, decl := range file.Decls {
			if imported, ok := decl.(*ast.Import); ok && imported.Path != nil {
				l.load(ImportPath(imported), imported.Path.Span)
			}
		}
		l.chain = l.chain[:len(l.chain)-1]
	} else {
		l.incomplete = true
	}
	l.depths[id] = finished
}

func (l *loader) parse(path string, importedAt diag.Span) *ast.File {
	refuse := func(code diag.Code, format string, args ...any) *ast.File {
		l.problems = append(l.problems, diag.Errorf(code, importedAt, format, args...))
		return nil
	}
	if l.bytes > MaxBytes || len(l.depths) > MaxFiles {
		return nil // already reported
	}
	if len(l.depths) == MaxFiles {
		return refuse(typecheck.TooLarge, "the model has more than %d files", MaxFiles)
	}
	content, err := l.read(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return refuse(Unreadable, "cannot read %s: %v", path, err)
	}
	l.bytes += len(content)
	if l.bytes > MaxBytes {
		return refuse(typecheck.TooLarge, "%s takes the model's source past the limit of %d MiB", path, MaxBytes>>20)
	}
	file, problems := l.parser.File(path, string(content))
	l.files = append(l.files, file)
	l.problems = append(l.problems, problems...)
	return file
}

// Identity is the same for all paths to one file. A path that is not on the disk stands for itself.
func Identity(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

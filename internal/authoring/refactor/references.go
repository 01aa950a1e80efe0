package refactor

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/typecheck"
)

// Enclosing lists the nodes that hold an offset or end at it, outermost first.
func Enclosing(file *ast.File, offset int) (nodes []ast.Node) {
	ast.Inspect(file, func(node ast.Node) bool {
		span := node.Where()
		holds := span.Start <= offset && offset <= span.End
		if holds {
			nodes = append(nodes, node)
		}
		return holds
	})
	return nodes
}

// NameAt is the name at an offset, or nil.
func NameAt(file *ast.File, offset int) *ast.Ident {
	for _, node := range Enclosing(file, offset) {
		if name, ok := node.(*ast.Ident); ok {
			return name
		}
	}
	return nil
}

// Reference is one place where a name is written.
type Reference struct {
	diag.Span
	Declares bool
}

// References finds every mention of what is named at an offset of the file at path, in order.
func (w Workspace) References(path string, offset int) []Reference {
	return w.search(path, offset).references()
}

// place is the same in every parse of a file.
type place struct {
	file   string
	offset int
}

// checkedModel is a file with all that it imports.
type checkedModel struct {
	*typecheck.Model
	path       string
	problems   diag.List
	identities map[*diag.File]string
}

func (w Workspace) check(path string, read load.Reader) *checkedModel {
	model, problems := w.Parser.Model(path, typecheck.Options{}, read)
	m := &checkedModel{model, path, problems, map[*diag.File]string{}}
	for _, file := range model.Files {
		m.identities[file.Source] = load.Identity(file.Source.Name)
	}
	return m
}

func (m *checkedModel) placeOf(name *ast.Ident) place {
	return place{m.identities[name.File], name.Start}
}

// mentions lists the names spelled in a given way, in order.
func (m *checkedModel) mentions(spelling string) (names []*ast.Ident) {
	for _, file := range m.Files {
		ast.Inspect(file, func(node ast.Node) bool {
			if name, ok := node.(*ast.Ident); ok && (spelling == "" || name.Name == spelling) {
				names = append(names, name)
			}
			return true
		})
	}
	return names
}

// search grows a set of places. Each file that holds one, and each that imports such a file, is checked as a model,
// and whatever that model takes for the same object joins the set. Following the declaration alone would miss a
// mark, which several files may make.
type search struct {
	name   *ast.Ident
	object typecheck.Object
	models map[string]*checkedModel
	found  map[place]Reference
}

func (w Workspace) search(path string, offset int) *search {
	first := w.check(path, w.read)
	s := &search{models: map[string]*checkedModel{load.Identity(path): first}, found: map[place]Reference{}}
	if len(first.Files) > 0 {
		s.name = NameAt(first.Files[0], offset)
	}
	if s.name == nil {
		return s
	}
	s.object = first.ObjectOf(s.name)
	s.found[first.placeOf(s.name)] = Reference{Span: s.name.Span}
	imports, holders := w.Imports(), map[string]bool{}
	for known := 0; known < len(s.found); {
		known = len(s.found)
		for at, reference := range s.found {
			if !holders[at.file] {
				holders[at.file] = true
				s.addModels(append(imports.Importers(at.file), reference.File.Name), w)
			}
		}
		for _, id := range slices.Sorted(maps.Keys(s.models)) {
			s.extend(s.models[id])
		}
	}
	return s
}

func (s *search) addModels(paths []string, w Workspace) {
	for _, path := range paths {
		if id := load.Identity(path); s.models[id] == nil {
			s.models[id] = w.check(path, w.read)
		}
	}
}

func (s *search) extend(m *checkedModel) {
	names := m.mentions(s.name.Name)
	wanted := map[typecheck.Object]bool{}
	for _, name := range names {
		if _, known := s.found[m.placeOf(name)]; known && m.ObjectOf(name) != nil {
			wanted[m.ObjectOf(name)] = true
		}
	}
	for _, name := range names {
		if object := m.ObjectOf(name); wanted[object] {
			s.object = object
			s.found[m.placeOf(name)] = Reference{name.Span, m.Defs[name] != nil}
		}
	}
}

func (s *search) references() (references []Reference) {
	if s.object == nil {
		return nil
	}
	// Each model has parsed the files anew, and a caller needs one File for each.
	files := map[string]*diag.File{}
	for _, at := range slices.SortedFunc(maps.Keys(s.found), func(a, b place) int {
		return cmp.Or(cmp.Compare(a.file, b.file), a.offset-b.offset)
	}) {
		reference := s.found[at]
		files[at.file] = cmp.Or(files[at.file], reference.File)
		reference.File = files[at.file]
		references = append(references, reference)
	}
	return references
}

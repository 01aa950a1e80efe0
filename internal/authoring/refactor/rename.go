package refactor

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/load/flowmind"
	"github.com/fgc/fgc/typecheck"
)

// ErrNotRenamable says that the place holds nothing that a model declares.
var ErrNotRenamable = errors.New("there is no declared name here")

// Rename renames what is named at an offset of the file at path, in every file that mentions it.
// It checks the result, and refuses one in which any name would mean something else.
func (w Workspace) Rename(path string, offset int, to string) (*diag.Fix, error) {
	if !grammar.IsName(to) {
		return nil, fmt.Errorf("%q cannot be a name", to)
	}
	s := w.search(path, offset)
	if s.object == nil || s.object.Declared().Ident == nil {
		return nil, ErrNotRenamable
	}
	fix := &diag.Fix{Title: "rename " + s.name.Name + " to " + to}
	for _, reference := range s.references() {
		if flowmind.IsYAML(reference.File.Name) {
			return nil, fmt.Errorf("cannot %s: it comes from %s, which is no .flow file", fix.Title, reference.File.Name)
		}
		fix.Edits = append(fix.Edits, diag.Edit{Span: reference.Span, Text: to})
	}
	renamed := w.after(fix)
	for _, id := range slices.Sorted(maps.Keys(s.models)) {
		before := s.models[id]
		if hidden := s.hiddenMention(before); hidden.File != nil {
			return nil, fmt.Errorf("cannot %s: an error hides what it means at %s", fix.Title, hidden.Location())
		}
		if err := sameMeaning(before, w.check(before.path, renamed)); err != nil {
			return nil, fmt.Errorf("cannot %s: %w", fix.Title, err)
		}
	}
	return fix, nil
}

// after reads files as they would be after a fix.
func (w Workspace) after(fix *diag.Fix) func(string) ([]byte, error) {
	changed := map[string][]byte{}
	for i, edit := range fix.Edits {
		if file := edit.Span.File; i == 0 || file != fix.Edits[i-1].Span.File {
			changed[load.Identity(file.Name)] = []byte(fix.Apply(file))
		}
	}
	return func(path string) ([]byte, error) {
		if content, ok := changed[load.Identity(path)]; ok {
			return content, nil
		}
		return w.read(path)
	}
}

// hiddenMention finds the name in text that was not understood, where renaming would silently leave it behind.
func (s *search) hiddenMention(m *checkedModel) (hidden diag.Span) {
	if _, isLocal := s.object.(*typecheck.Local); !m.problems.HasErrors() || isLocal && m.ObjectOf(s.name) == nil {
		return hidden
	}
	understood := map[diag.Span]bool{}
	for _, name := range m.mentions(s.name.Name) {
		_, found := s.found[m.placeOf(name)]
		understood[name.Span] = found || m.ObjectOf(name) != nil
	}
	for _, file := range m.Files {
		tokens, _ := grammar.Scan(file.Source)
		scope := s.scopeIn(file)
		for _, t := range tokens {
			span := diag.Span{File: file.Source, Start: t.Start, End: t.End()}
			if t.Text == s.name.Name && !understood[span] && scope.Start <= t.Start && t.Start < scope.End {
				return span
			}
		}
	}
	return hidden
}

// scopeIn is the part of a file in which the object could be mentioned.
func (s *search) scopeIn(file *ast.File) diag.Span {
	if _, isLocal := s.object.(*typecheck.Local); !isLocal {
		return file.Where()
	}
	if file.Source != s.name.File {
		return diag.Span{}
	}
	return Enclosing(file, s.name.Start)[1].Where()
}

func sameMeaning(before, after *checkedModel) error {
	known := map[diag.Code]int{}
	for _, d := range before.problems {
		known[d.Code]++
	}
	for _, d := range after.problems {
		known[d.Code]--
		if known[d.Code] < 0 && d.Severity == diag.Error {
			return fmt.Errorf("%s: %s", d.Span.Location(), d.Message)
		}
	}
	if !slices.Equal(before.bindings(), after.bindings()) {
		return fmt.Errorf("another name in %s would change its meaning", before.path)
	}
	return nil
}

// bindings numbers each name by the first that means the same.
func (m *checkedModel) bindings() (numbers []int) {
	first := map[typecheck.Object]int{nil: -1}
	for i, name := range m.mentions("") {
		object := m.ObjectOf(name)
		if _, seen := first[object]; !seen {
			first[object] = i
		}
		numbers = append(numbers, first[object])
	}
	return numbers
}

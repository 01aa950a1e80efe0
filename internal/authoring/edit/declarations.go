package edit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
)

func (e *editor) add(o Operation) ([]diag.Edit, error) {
	if err := declarations.admit(o.Text); err != nil {
		return nil, err
	}
	if o.Before == "" && o.After == "" {
		return e.addAtEnd(o.Text), nil
	}
	neighbour, err := Find(e.file, o.Before+o.After)
	if err != nil {
		return nil, err
	} else if !neighbour.IsDeclaration() {
		return nil, fmt.Errorf("%s is inside a declaration; name that instead", neighbour)
	}
	return e.insertBeside(declarations, neighbour, o), nil
}

func (e *editor) addAtEnd(text string) []diag.Edit {
	end := len(strings.TrimRight(e.text(), blank+"\n"))
	gap := "\n\n"
	if end <= e.file.Source.LineStart(1) {
		gap = ""
	}
	return e.splice(end, len(e.text()), gap+indented(text, "")+"\n")
}

func (e *editor) insertBeside(l list, neighbour ast.Node, o Operation) []diag.Edit {
	if o.Before != "" {
		return e.insertBefore(l, neighbour.Where(), o.Text)
	}
	return e.insertAfter(l, neighbour.Where(), o.Text)
}

// findItem finds a declaration, field or member, and the list that it is in.
func (e *editor) findItem(name string) (Part, list, error) {
	part, err := Find(e.file, name)
	switch {
	case err != nil, part.IsDeclaration():
		return part, declarations, err
	case part.Kind == Field:
		return part, fields, nil
	case part.Kind == member:
		return part, members, nil
	}
	return part, list{}, fmt.Errorf("%s can only be renamed; change the statement or declaration that has it", part)
}

func (e *editor) replace(o Operation) ([]diag.Edit, error) {
	part, l, err := e.findItem(o.Name)
	if err != nil {
		return nil, err
	}
	span := part.Where()
	if text := strings.TrimSpace(o.Text); strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/*") {
		span = Documented(e.file, part)
	}
	return e.overwrite(span, o.Text), l.admit(o.Text)
}

func (e *editor) remove(o Operation) ([]diag.Edit, error) {
	part, _, err := e.findItem(o.Name)
	if err != nil {
		return nil, err
	} else if _, endsLine := e.restOfLine(part.Where().End); !endsLine {
		return e.delete(part.Where()), nil // the comment above is its neighbour's too
	}
	return e.delete(Documented(e.file, part)), nil
}

func (e *editor) setConstant(o Operation) ([]diag.Edit, error) {
	if err := value.admit(strings.TrimSpace(o.Text)); err != nil {
		return nil, err
	}
	part, err := Find(e.file, o.Name)
	isBound := o.Name == "crashes" || o.Name == "concurrency"
	declaresIt := func(d ast.Decl) bool { return Declared(d).rank(o.Name) > 0 }
	if isBound && !slices.ContainsFunc(e.file.Decls, declaresIt) {
		return e.addAtEnd(o.Name + " " + strings.TrimSpace(o.Text)), nil
	} else if err != nil {
		return nil, err
	}
	var old ast.Expr
	decl, _ := part.Node.(ast.Decl)
	switch d := decl.(type) {
	case *ast.ConstDecl:
		old = d.Value
	case *ast.IDDecl:
		old = d.Count
	case *ast.Bound:
		old = d.Value
	case *ast.BadDecl, *ast.Behaviour, *ast.Connection, *ast.EnumDecl, *ast.FairMark, *ast.FuncDecl,
		*ast.Import, *ast.Intent, *ast.Law, *ast.ModelDecl, *ast.Property, *ast.RecordDecl, *ast.Scenario,
		*ast.StateDecl, *ast.TypeDecl:
		// These have no single value.
	}
	if old == nil {
		return nil, fmt.Errorf("%s has no value to set; replace it", part)
	}
	return e.overwrite(old.Where(), o.Text), nil
}

func (e *editor) addField(o Operation) ([]diag.Edit, error) {
	if err := fields.admit(o.Text); err != nil {
		return nil, err
	}
	if cmp.Or(o.Name, "state") != "state" {
		record, err := findA[*ast.RecordDecl](e, o.Name, "record")
		if err != nil {
			return nil, err
		}
		return appendTo(e, fields, record.Span, record.Fields, o.Text)
	}
	for _, decl := range slices.Backward(e.file.Decls) {
		if state, ok := decl.(*ast.StateDecl); ok {
			return appendTo(e, fields, state.Span, state.Fields, o.Text)
		}
	}
	return e.addAtEnd("state {\n  " + indented(o.Text, "  ") + "\n}"), nil
}

func (e *editor) addMember(o Operation) ([]diag.Edit, error) {
	enum, err := findA[*ast.EnumDecl](e, o.Name, "enum")
	if err = cmp.Or(err, members.admit(o.Text)); err != nil {
		return nil, err
	}
	if o.Before == "" && o.After == "" {
		return appendTo(e, members, enum.Span, enum.Members, o.Text)
	}
	neighbour, err := Find(e.file, enum.Name.Name+"."+strings.TrimPrefix(o.Before+o.After, enum.Name.Name+"."))
	if err != nil {
		return nil, err
	}
	return e.insertBeside(members, neighbour, o), nil
}

func findA[D ast.Decl](e *editor, name, wanted string) (decl D, err error) {
	part, err := Find(e.file, name)
	decl, ok := part.Node.(D)
	if err == nil && !ok {
		err = fmt.Errorf("%s is no %s", part, wanted)
	}
	return decl, err
}

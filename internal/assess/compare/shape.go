package compare

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/typecheck"
)

// shaper writes a tree in a form that does not depend on its layout, comments or parentheses, or on how the locals
// that it declares are spelled. It works by reflection, so that it misses no part of any kind of node.
type shaper struct {
	strings.Builder
	version *version
	root    ast.Node
	name    func(object) string
	locals  map[object]int
}

// unshaped are the fields of nodes that do not bear on what is checked.
var unshaped = map[string]bool{"Span": true, "OpSpan": true, "Doc": true, "Piped": true, "Message": true}

// shape is a node's form, with each object that it does not bind written by name.
func (v *version) shape(node ast.Node, name func(object) string) string {
	s := &shaper{version: v, root: node, name: name, locals: map[object]int{}}
	s.write(reflect.ValueOf(node))
	return s.String()
}

func (s *shaper) write(value reflect.Value) {
	kind := value.Kind()
	switch {
	case !value.IsValid(), (kind == reflect.Pointer || kind == reflect.Interface) && value.IsNil():
		s.WriteString("nil ")
	case kind == reflect.Interface:
		s.write(value.Elem())
	case kind == reflect.Pointer:
		s.node(value)
	case kind == reflect.Slice:
		s.WriteString("[")
		for i := range value.Len() {
			s.write(value.Index(i))
		}
		s.WriteString("]")
	default:
		fmt.Fprintf(s, "%#v ", value)
	}
}

func (s *shaper) node(pointer reflect.Value) {
	switch node := pointer.Interface().(type) {
	case *ast.Paren:
		s.write(reflect.ValueOf(node.X))
	case *ast.Ident:
		s.WriteString(s.spell(node) + " ")
	default:
		fields := pointer.Elem()
		s.WriteString(fields.Type().Name() + "(")
		for i := range fields.NumField() {
			if !unshaped[fields.Type().Field(i).Name] {
				s.write(fields.Field(i))
			}
		}
		s.WriteString(")")
	}
}

func (s *shaper) spell(name *ast.Ident) string {
	o := s.version.ObjectOf(name)
	switch {
	case o == nil || o.Declared().Ident == nil:
		return name.Name
	case declOf(o) == s.root:
		return "self"
	case is[*typecheck.Local](o) && within(o.Declared().Ident.Span, s.root.Where()):
		if s.locals[o] == 0 {
			s.locals[o] = len(s.locals) + 1
		}
		return fmt.Sprint("local", s.locals[o])
	}
	return s.name(o)
}

// identity is the same for an old object and the new one that it is paired with, and for no other.
func (c *comparison) identity(o object) string {
	if paired := c.newOf[o]; paired != nil {
		o = paired
	}
	return fmt.Sprintf("%p", o)
}

// sameText reports whether an old node and a new one are written alike, renames aside.
func (c *comparison) sameText(before, after ast.Node) bool {
	return c.old.shape(before, c.identity) == c.new.shape(after, c.identity)
}

// meaning is a node's form, with each definition that it rests on written out.
func (c *comparison) meaning(v *version, node ast.Node) string {
	return v.shape(node, func(o object) string { return c.meaningOf(v, o) })
}

func (c *comparison) meaningOf(v *version, o object) string {
	isPairedSize := c.sizes[c.oldOf[o]] || c.sizes[o] && c.newOf[o] != nil
	if !isDefinition(o) || isPairedSize {
		return c.identity(o)
	}
	if v.meanings[o] == "" {
		// A hash keeps definitions that each use the next twice from doubling in length.
		v.meanings[o] = fmt.Sprintf("%x", sha256.Sum256([]byte(c.meaning(v, declOf(o)))))
	}
	return v.meanings[o]
}

// sameMeaning is sameText, for the definitions that the nodes rest on too.
func (c *comparison) sameMeaning(before, after ast.Node) bool {
	return c.meaning(c.old, before) == c.meaning(c.new, after)
}

// setAside marks as kept each new node that means what an old one does, and returns the nodes that are left.
func setAside[N ast.Node](c *comparison, before, after []N) (gone, come []N) {
	waiting := map[string][]N{}
	for _, node := range after {
		meaning := c.meaning(c.new, node)
		waiting[meaning] = append(waiting[meaning], node)
	}
	for _, node := range before {
		meaning := c.meaning(c.old, node)
		if same := waiting[meaning]; len(same) > 0 {
			c.kept[same[0]] = true
			waiting[meaning] = same[1:]
		} else {
			gone = append(gone, node)
		}
	}
	for _, node := range after {
		if !c.kept[node] {
			come = append(come, node)
		}
	}
	return gone, come
}

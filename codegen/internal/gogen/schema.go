package gogen

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dave/jennifer/jen"

	"github.com/fgc/fgc/codegen/gofile"
	"github.com/fgc/fgc/runtime/machine"
)

// layout is the lines of a table of the state's bits.
func layout(schema *machine.Schema) []string {
	fields := slices.Concat(schema.Fields, schema.Counters)
	slices.SortStableFunc(fields, func(a, b machine.Field) int { return cmp.Compare(a.Offset, b.Offset) })
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "offset\tbits\tfield\ttype")
	for _, field := range fields {
		name := gofile.Printable(field.Name)
		typ := gofile.Printable(field.Type.String())
		fmt.Fprintf(columns, "%d\t%d\t%s\t%s\n", field.Offset, field.Type.Width, name, typ)
	}
	columns.Flush()
	lines := []string{fmt.Sprintf("A state has %d bits, counted from the lowest of its first word:", schema.Bits), ""}
	for row := range strings.Lines(table.String()) {
		lines = append(lines, "\t"+row)
	}
	return lines
}

// literals writes plain data by reflection, so that a new field of the schema cannot be left out. Each type gets a
// package-level variable, which the linker lays out with no code to run.
type literals struct {
	file         *File
	variant      string
	types        map[*machine.Type]string
	byContent    map[string]string
	declarations []jen.Code
}

// list is a field of a schema that has been written out.
type list struct {
	schema  string
	content any
}

func (f *File) declareSchema(name, variant string, schema *machine.Schema) {
	l := &literals{file: f, variant: variant, types: map[*machine.Type]string{}, byContent: map[string]string{}}
	// A model's scenarios have most of their lists in common.
	own := *schema
	var borrowed []jen.Code
	for field, value := range reflect.ValueOf(&own).Elem().Fields() {
		if value.Kind() != reflect.Slice || value.Len() == 0 {
			continue
		}
		if earlier := f.lists[field.Name]; reflect.DeepEqual(earlier.content, value.Interface()) {
			borrowed = append(borrowed, jen.Id(field.Name).Op(":").Id(earlier.schema).Dot(field.Name))
			value.SetZero()
		} else {
			f.lists[field.Name] = list{name, value.Interface()}
		}
	}
	fields := append(l.fields(reflect.ValueOf(own)), borrowed...)
	f.Var().Id(name).Op("=").Op("&").Qual(machinePath, "Schema").Custom(onLines, fields...).Line()
	if len(l.declarations) > 0 {
		f.Var().Defs(l.declarations...).Line()
	}
}

var kindNames = [...]string{
	machine.Invalid: "Invalid", machine.Bool: "Bool", machine.Range: "Range", machine.Enum: "Enum", machine.ID: "ID",
	machine.Data: "Data", machine.Optional: "Optional", machine.Record: "Record", machine.Map: "Map", machine.Set: "Set",
	machine.List: "List", machine.Bag: "Bag", machine.Union: "Union",
}

func (l *literals) fields(v reflect.Value) (fields []jen.Code) {
	for field, value := range v.Fields() {
		if !value.IsZero() {
			fields = append(fields, jen.Id(field.Name).Op(":").Add(l.value(value)))
		}
	}
	return fields
}

func (l *literals) value(v reflect.Value) *jen.Statement {
	switch x := v.Interface().(type) {
	case *machine.Type:
		return jen.Id(l.typeName(x))
	case machine.Kind:
		return jen.Qual(machinePath, kindNames[x])
	case string, bool:
		return jen.Lit(x)
	}
	switch v.Kind() {
	case reflect.Pointer:
		return jen.Op("&").Add(l.value(v.Elem()))
	case reflect.Struct:
		return goType(v.Type()).Values(l.fields(v)...)
	case reflect.Slice:
		return l.slice(v)
	case reflect.Int, reflect.Int64:
		number := jen.Id(fmt.Sprint(v.Int()))
		if v.Kind() == reflect.Int && v.Int() > math.MaxInt32 {
			// The count of a wide type stops growing sooner where an int has 32 bits.
			return jen.Min(number, jen.Qual("math", "MaxInt"))
		}
		return number
	default:
		return jen.Id(fmt.Sprint(v.Uint()))
	}
}

func (l *literals) slice(v reflect.Value) *jen.Statement {
	literal := jen.Index().Add(goType(v.Type().Elem()))
	records := v.Type().Elem().Kind() == reflect.Struct
	var elements []jen.Code
	for _, element := range v.Seq2() {
		if records {
			elements = append(elements, jen.Values(l.fields(element)...))
		} else {
			elements = append(elements, l.value(element))
		}
	}
	if records {
		return literal.Custom(onLines, elements...)
	}
	return literal.Values(elements...)
}

func goType(t reflect.Type) *jen.Statement {
	if t.PkgPath() == "" {
		return jen.Id(t.Name())
	}
	return jen.Qual(t.PkgPath(), t.Name())
}

// typeName returns the variable that holds t, and declares one unless an equal type has it.
func (l *literals) typeName(t *machine.Type) string {
	if l.types[t] != "" {
		return l.types[t]
	}
	literal := jen.Op("&").Qual(machinePath, "Type").Values(l.fields(reflect.ValueOf(*t))...)
	content := fmt.Sprintf("%d %q %d %d %q %s %s %d %d %t", t.Kind, t.Name, t.Lo, t.Hi, t.Members,
		l.types[t.Key], l.types[t.Elem], t.Cap, t.Width, t.Counted)
	for _, field := range t.Fields {
		content += fmt.Sprintf(" %q %s %d", field.Name, l.types[field.Type], field.Offset)
	}
	if l.byContent[content] == "" {
		// A name ends in a way that no prefix can supply, so that it differs from those of every other model.
		l.byContent[content] = l.file.Name(fmt.Sprintf("%s type %d", l.variant, len(l.declarations)+1), false)
		l.declarations = append(l.declarations, jen.Id(l.byContent[content]).Op("=").Add(literal))
	}
	l.types[t] = l.byContent[content]
	return l.types[t]
}

package gopackage

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/fgc/fgc/codegen"
	"github.com/fgc/fgc/codegen/gofile"
	"github.com/fgc/fgc/runtime/machine"
)

// mostNamedIDs is how many identities of a type get a constant.
const mostNamedIDs = 8

func (g *generator) declareTypes(f *codegen.File) {
	checked := g.model.Checked
	names := make([]string, len(checked.TypeNames))
	for i, t := range checked.TypeNames {
		names[i] = g.exported(t.Name, "type")
		if t.Type.Name == t.Name {
			g.typeNames[t.Name] = names[i]
		}
	}
	for i, t := range checked.TypeNames {
		name := names[i]
		about := fmt.Sprintf("%s is the model's %s", names[i], t.Name)
		switch {
		case t.Type.Name != t.Name:
			f.Add(comment(about+", which is "+t.Type.String()+".", t.Doc)).Type().Id(name).Op("=").Add(g.goType(t.Type)).Line()
		case t.Type.Kind == machine.Enum:
			f.Add(comment(about+".", t.Doc)).Type().Id(name).Int().Line()
			g.declareMembers(f, name, t.Type)
		case t.Type.Kind == machine.ID:
			f.Add(comment(fmt.Sprintf(`%s: "%s1" to "%[2]s%d".`, about, t.Name, t.Type.Count), t.Doc)).
				Type().Id(name).String().Line()
			g.declareIdentities(f, name, t.Type)
		default:
			f.Add(comment(about+".", t.Doc)).Type().Id(name).Add(structOf(t.Type.Fields, nil, g.goType)).Line()
		}
	}
	g.declareConstants(f)
	docs := make([]string, len(g.Fields))
	for _, field := range checked.Fields {
		docs[machine.FieldIndex(g.Fields, field.Name)] = field.Doc
	}
	f.Add(comment(g.api.state+" is the model's state. A map's missing key stands for its zero.", "")).
		Type().Id(g.api.state).Add(structOf(g.Fields, docs, g.goType)).Line()
	stateCodec := jen.Id(g.api.stateCodec).Op("=").Add(g.recordCodec(g.api.state, g.Fields))
	g.codecVars = append(g.codecVars, stateCodec)
}

func (g *generator) declareMembers(f *codegen.File, name string, t *machine.Type) {
	var constants, memberNames []jen.Code
	for i, member := range t.Members {
		constant := jen.Id(g.exported(t.Name+" "+member, "member"))
		if i == 0 {
			constant.Id(name).Op("=").Iota()
		}
		constants = append(constants, constant)
		memberNames = append(memberNames, jen.Lit(member))
	}
	table, x := g.private(t.Name+" members"), jen.Id("x")
	f.Add(comment("The members of "+name+".", "")).Const().Defs(constants...).Line()
	f.Var().Id(table).Op("=").Index().String().Values(memberNames...).Line()
	f.Func().Params(x.Clone().Id(name)).Id("String").Params().String().
		Add(returns(jen.Qual(typedPath, "MemberName").Call(x, jen.Id(table)))).Line()
	f.Add(comment("MarshalText writes the member's name.", "")).Func().Params(x.Clone().Id(name)).Id("MarshalText").Params().
		Params(jen.Index().Byte(), jen.Error()).
		Add(returns(jen.Index().Byte().Call(x.Clone().Dot("String").Call()), jen.Nil())).Line()
	f.Add(comment("UnmarshalText reads a member's name.", "")).Func().Params(x.Clone().Op("*").Id(name)).Id("UnmarshalText").
		Params(jen.Id("text").Index().Byte()).Error().
		Add(returns(jen.Qual(typedPath, "ParseMember").Call(x, jen.Id("text"), jen.Id(table)))).Line()
}

// returns is a function's body on one line.
func returns(results ...jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Open: "{", Close: "}"}, jen.Return(results...))
}

func (g *generator) declareIdentities(f *codegen.File, name string, t *machine.Type) {
	var constants []jen.Code
	for i := range min(t.Count, mostNamedIDs) {
		identity := machine.ValueAt(t, i).String()
		constants = append(constants, jen.Id(g.exported(identity, "id")).Id(name).Op("=").Lit(identity))
	}
	f.Add(comment("The first identities of "+name+".", "")).Const().Defs(constants...).Line()
}

func (g *generator) declareConstants(f *codegen.File) {
	var constants, marks []jen.Code
	for _, c := range g.model.Checked.Consts {
		value := jen.Id(strconv.FormatInt(c.Value, 10))
		if c.Type.Kind == machine.Bool {
			value = jen.Lit(c.Value != 0)
		}
		if c.Type.Kind == machine.Enum {
			value = g.goType(c.Type).Call(value).Add(gofile.Comment(c.Type.Members[c.Value]))
		}
		constants = append(constants, jen.Id(g.exported(c.Name, "const")).Op("=").Add(value))
	}
	for _, mark := range g.Marks {
		marks = append(marks, jen.Id(g.exported("Mark "+mark.Name, "")).Qual(conformPath, "Mark").Op("=").Lit(mark.Name))
	}
	if len(constants) > 0 {
		f.Add(comment("The model's constants.", "")).Const().Defs(constants...).Line()
	}
	if len(marks) > 0 {
		f.Add(comment("The model's marks. Return one as an error where the model says `fail`.", "")).Const().Defs(marks...).Line()
	}
}

func fieldNames(fields []machine.Field) []string {
	scope := gofile.NewScope()
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = scope.Name(field.Name, "field", true)
	}
	return names
}

func structOf(fields []machine.Field, docs []string, typeOf func(*machine.Type) *jen.Statement) *jen.Statement {
	var lines []jen.Code
	for i, name := range fieldNames(fields) {
		if docs != nil && docs[i] != "" {
			lines = append(lines, gofile.Comment(strings.Split(strings.TrimSpace(docs[i]), "\n")...))
		}
		line := jen.Id(name).Add(typeOf(fields[i].Type)).Tag(map[string]string{"json": fields[i].Name})
		if t := fields[i].Type; t.Name == "" && t.Kind != machine.Bool {
			line.Add(gofile.Comment(t.String()))
		}
		lines = append(lines, line)
	}
	return jen.Struct(lines...)
}

func (g *generator) goType(t *machine.Type) *jen.Statement {
	switch t.Kind {
	case machine.Bool:
		return jen.Bool()
	case machine.Range:
		if t.Lo < math.MinInt32 || t.Hi > math.MaxInt32 {
			return jen.Int64()
		}
		return jen.Int()
	case machine.Data:
		return jen.Qual("encoding/json", "RawMessage")
	case machine.Optional:
		return jen.Qual(typedPath, "Option").Types(g.goType(t.Elem))
	case machine.Map:
		return jen.Map(g.goType(t.Key)).Add(g.goType(t.Elem))
	case machine.Set, machine.List, machine.Bag:
		return jen.Index().Add(g.goType(t.Elem))
	case machine.Enum, machine.ID, machine.Record:
		return jen.Id(g.typeNames[t.Name])
	case machine.Invalid, machine.Union:
		// No checked declaration has such a type.
	}
	panic("no Go type for " + t.String())
}

// codec is the variable that holds a type's codec, which is declared on first use.
func (g *generator) codec(t *machine.Type) *jen.Statement {
	key := g.shape(t)
	if g.codecs[key] == "" {
		value := g.newCodec(t)
		g.codecs[key] = g.private(key + " codec")
		g.codecVars = append(g.codecVars, jen.Id(g.codecs[key]).Op("=").Add(value))
	}
	return jen.Id(g.codecs[key])
}

// shape is equal for types that are the same in Go. The brackets keep it from being a declared name.
func (g *generator) shape(t *machine.Type) string {
	switch t.Kind {
	case machine.Bool, machine.Range:
		return "[" + g.goType(t).GoString() + "]"
	case machine.Data:
		return "[data]"
	case machine.Optional:
		return "[optional " + g.shape(t.Elem) + "]"
	case machine.Map:
		return "[" + g.shape(t.Elem) + " by " + g.shape(t.Key) + "]"
	case machine.Set, machine.List, machine.Bag:
		return "[" + g.shape(t.Elem) + " slice]"
	case machine.Enum, machine.ID, machine.Record:
		return t.Name
	case machine.Invalid, machine.Union:
		// No checked declaration has such a type.
	}
	panic("no Go type for " + t.String())
}

func (g *generator) newCodec(t *machine.Type) *jen.Statement {
	switch t.Kind {
	case machine.Bool:
		return jen.Qual(typedPath, "Bool").Call()
	case machine.Range, machine.Enum:
		return jen.Qual(typedPath, "Int").Types(g.goType(t)).Call()
	case machine.ID:
		return jen.Qual(typedPath, "ID").Types(g.goType(t)).Call()
	case machine.Data:
		return jen.Qual(typedPath, "Data").Call()
	case machine.Optional:
		return jen.Qual(typedPath, "Optional").Call(g.codec(t.Elem))
	case machine.Map:
		return jen.Qual(typedPath, "Map").Call(g.codec(t.Key), g.codec(t.Elem))
	case machine.Record:
		return g.recordCodec(g.typeNames[t.Name], t.Fields)
	case machine.Set, machine.List, machine.Bag:
		return jen.Qual(typedPath, "Slice").Call(g.codec(t.Elem))
	case machine.Invalid, machine.Union:
		// No checked declaration has such a type.
	}
	panic("no Go type for " + t.String())
}

func (g *generator) recordCodec(goName string, fields []machine.Field) *jen.Statement {
	if len(fields) == 0 {
		return jen.Qual(typedPath, "Record").Types(jen.Id(goName)).Call()
	}
	var members []jen.Code
	for i, name := range fieldNames(fields) {
		record := jen.Id("x").Op("*").Id(goName)
		address := jen.Op("&").Id("x").Dot(name)
		at := jen.Func().Params(record).Op("*").Add(g.goType(fields[i].Type)).Add(returns(address))
		members = append(members, jen.Qual(typedPath, "Field").Call(g.codec(fields[i].Type), at))
	}
	return jen.Qual(typedPath, "Record").Custom(jen.Options{Open: "(", Close: ")", Separator: ",", Multi: true}, members...)
}

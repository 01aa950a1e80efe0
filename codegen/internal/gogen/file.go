// Package gogen writes a program as Go: it is the back end of the compiled engine.
package gogen

import (
	"github.com/dave/jennifer/jen"

	"github.com/fgc/fgc/codegen/gofile"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/optimise"
	"github.com/fgc/fgc/runtime/machine"
)

const machinePath = gofile.RuntimePath + "/machine"

// File is a Go file to which programs are added.
type File struct {
	*gofile.File
	// lists holds, by the name of a schema's field, the list that was last written for it. Later schemas share it.
	lists map[string]list
}

// NewFile starts a file.
func NewFile(options gofile.Options) *File {
	return &File{File: gofile.New(options), lists: map[string]list{}}
}

// Machine declares a function that returns the program's *machine.Machine, and returns that function's name.
// A variant, which may be empty, tells the declarations of several programs in one file apart.
// It optimises the program itself.
func (f *File) Machine(variant string, program *ir.Program) string {
	program = optimise.ForCompiler(program)
	schema := program.Schema
	constructor := f.Name(variant+" new machine", false)
	schemaName := f.Name(variant+" schema", false)
	steps := &methods{
		receiver: f.Name(variant+" steps", false),
		schema:   schema,
		names:    gofile.NewScope(),
		named:    map[*ir.Func]string{},
	}

	var routines []jen.Code
	for id, root := range program.Routines {
		if root != nil {
			method := steps.routine(machine.RoutineID(id), root)
			routines = append(routines, routineEntry(machine.RoutineID(id), steps.receiver, method))
		}
	}
	f.declareConstructor(constructor, schemaName, schema, routines)

	described := []string{steps.receiver + " has the model's code."}
	if !program.Scripted {
		described = append(described, layout(schema)...)
	}
	f.Add(gofile.Comment(described...))
	f.Type().Id(steps.receiver).Struct(jen.Op("*").Qual(machinePath, "Worker")).Line()
	for _, method := range steps.written {
		f.Add(method).Line()
	}
	f.declareSchema(schemaName, variant, schema)
	return constructor
}

// routineEntry is the element of a machine's Routines that calls a generated method.
func routineEntry(id machine.RoutineID, receiver, method string) jen.Code {
	w := jen.Id("w").Op("*").Qual(machinePath, "Worker")
	states := jen.Id("states").Index().Uint64()
	call := jen.Id(receiver).Values(jen.Id("w")).Dot(method).Call(jen.Id("states"))
	return jen.Qual(machinePath, ir.RoutineNames[id]).Op(":").Func().Params(w, states).Block(call)
}

func (f *File) declareConstructor(name, schemaName string, schema *machine.Schema, routines []jen.Code) {
	f.Const().Id("_").Op("=").Qual(machinePath, "SupportsGeneratedCodeVersion2").Line()
	f.Add(gofile.Comment(name + " returns the model " + schema.Model + ", ready to be stepped or searched."))
	table := jen.Index(jen.Qual(machinePath, "RoutineCount")).Qual(machinePath, "Routine").Custom(onLines, routines...)
	f.Func().Id(name).Params().Op("*").Qual(machinePath, "Machine").Block(
		jen.Return(jen.Op("&").Qual(machinePath, "Machine").Custom(onLines,
			jen.Id("Schema").Op(":").Id(schemaName),
			jen.Id("Registers").Op(":").Make(jen.Index().Uint64(), jen.Lit(schema.SharedWords)),
			jen.Id("Routines").Op(":").Add(table),
		)),
	).Line()
}

// onLines writes a composite literal with each element on a line of its own.
var onLines = jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}

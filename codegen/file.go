package codegen

import (
	"github.com/fgc/fgc/codegen/gofile"
	"github.com/fgc/fgc/codegen/internal/gogen"
)

// File is a Go file to which programs can be added.
type File struct {
	*gofile.File
	programs *gogen.File
}

// NewFile starts a file.
func NewFile(options gofile.Options) *File {
	programs := gogen.NewFile(options)
	return &File{File: programs.File, programs: programs}
}

// Machine declares a function that returns the program's *machine.Machine, and returns that function's name.
// A variant, which may be empty, tells the declarations of several programs in one file apart.
func (f *File) Machine(variant string, program *Program) string {
	return f.programs.Machine(variant, program.lowered)
}

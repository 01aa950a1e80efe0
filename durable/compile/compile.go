// Package compile turns a model's source into a program that can be executed, and holds the gate that it must pass first.
package compile

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"sync"

	"github.com/fgc/fgc/codegen"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/load/flowmind"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
	"github.com/fgc/fgc/verify"
)

// Settings override what a model says, as the flags of `fgc run` do.
type Settings struct {
	Defines     map[string]string `json:"defines,omitempty"`
	Concurrency *int              `json:"concurrency,omitempty"`
	Crashes     *int              `json:"crashes,omitempty"`
	Serial      bool              `json:"serial,omitempty"`
	// Name replaces the model's name. A host sets it for a file that has been renamed since it was first executed.
	Name string `json:"name,omitempty"`
}

// Source is all that a model is made of. It travels with an instance, so that editing a file changes no run in flight.
type Source struct {
	// Path is the root file's. The model's default name and the folder of its commands come from it.
	Path string `json:"path"`
	// Files has each file's content, by its path from the root file's folder, with forward slashes.
	Files map[string][]byte `json:"files"`
	Settings
}

// Model is a model that can be executed once it has passed Check.
type Model struct {
	*durable.Program
	Source   Source
	Checked  *typecheck.Model
	Warnings diag.List
	facts    durable.Facts
	// passedFrom has the sets of states from which the model has passed CheckFrom.
	passedFrom sync.Map
	// These stop new runs, and not the compiler, since runs that were stored with such a source must still go on.
	refusals, unsoundKeys diag.List
}

// BadModel is the error of a model that has errors or cannot be executed. It holds the diagnostics.
type BadModel = verify.BadModel

// Load reads and compiles the model at path.
func Load(path string, settings Settings) (*Model, error) { return Read(path, settings, load.Disk) }

// Read is Load with files that come from elsewhere than the disk.
func Read(path string, settings Settings, read func(path string) ([]byte, error)) (*Model, error) {
	source := Source{Path: path, Files: map[string][]byte{}, Settings: settings}
	options := source.options()
	options.DataWidth = machine.HandleWidth
	checked, problems := load.Model(path, options, func(path string) ([]byte, error) {
		content, err := read(path)
		source.Files[source.nameOf(path)] = content
		return content, err
	})
	if !problems.HasErrors() {
		problems = append(problems, refusals(checked)...).Sorted()
	}
	if problems.HasErrors() {
		return nil, &BadModel{Diagnostics: problems}
	}
	checked.Name = cmp.Or(settings.Name, checked.Name)
	facts, unobserved := factsOf(checked)
	instances := planInstances(checked, unobserved)
	facts.Routing = instances.routing()
	// The program is not optimised: a step's cost lies in its commit.
	program, more := codegen.CompileExecutable(checked, unobserved)
	if more.HasErrors() {
		return nil, &BadModel{Diagnostics: more}
	}
	executable := durable.NewProgram(program.UnoptimisedMachine(), facts)
	m := &Model{
		Program: executable, Source: source, Checked: checked, facts: facts,
		refusals: worldGuards(checked, unobserved), unsoundKeys: instances.refusals,
	}
	for _, warning := range problems {
		if warning.Code == flowmind.IgnoredArgument {
			warning.Severity = diag.Error
			m.refusals = append(m.refusals, warning)
		} else {
			m.Warnings = append(m.Warnings, warning)
		}
	}
	return m, nil
}

// Compile makes the model again, without reading a file.
func (s Source) Compile() (*Model, error) { return Read(s.Path, s.Settings, s.read) }

func (s Source) options() typecheck.Options {
	return typecheck.Options{Defines: s.Defines, Concurrency: s.Concurrency, Crashes: s.Crashes, Serial: s.Serial}
}

// nameOf is the key in Files for a path.
func (s Source) nameOf(path string) string {
	if relative, err := filepath.Rel(filepath.Dir(s.Path), path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

func (s Source) read(path string) ([]byte, error) {
	// A file that was imported by an absolute path may have been stored under it.
	for _, name := range []string{s.nameOf(path), filepath.ToSlash(path)} {
		if content, stored := s.Files[name]; stored {
			return content, nil
		}
	}
	return nil, fs.ErrNotExist
}

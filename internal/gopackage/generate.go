// Package gopackage writes the Go package of a model: its types, its explorer, its adapter interface and its test.
package gopackage

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"

	"github.com/fgc/fgc/codegen"
	"github.com/fgc/fgc/codegen/gofile"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/verify"
)

const (
	machinePath   = gofile.RuntimePath + "/machine"
	reportPath    = gofile.RuntimePath + "/report"
	typedPath     = gofile.RuntimePath + "/typed"
	conformPath   = gofile.RuntimePath + "/conform"
	durablePath   = "github.com/fgc/fgc/durable"
	typedcallPath = durablePath + "/typedcall"
	bindPath      = durablePath + "/bind"
)

var imports = []string{
	machinePath, reportPath, typedPath, conformPath, typedcallPath, bindPath, "context", "encoding/json", "math/bits", "testing",
}

// Options says where the code goes and what it has.
type Options struct {
	Dir, Package string
	// Prefix starts every name. If nil it is the model's name, which lets models share a package with anything.
	Prefix *string
	// Handlers adds the typed interface for executing the model.
	Handlers bool
}

// File is a generated file. One with no Content is not wanted, and is removed if it was generated earlier.
type File struct {
	Path    string
	Content []byte
}

type generator struct {
	*machine.Schema
	model   *verify.Model
	options Options
	prefix  string
	scope   gofile.Scope
	// source is the model's file, seen from the package's folder.
	source     string
	usersNames []string

	api struct{ state, check, states, adapter, system, handlers, register, test, stateCodec string }
	// typeNames has the Go name of each enum, id and record, and codecs that of each type's codec.
	typeNames, codecs map[string]string
	codecVars         []jen.Code
}

// Generate returns a model's files. It touches nothing.
func Generate(model *verify.Model, options Options) ([]File, error) {
	g := &generator{
		Schema: model.Schema, model: model, options: options, prefix: model.Schema.Model, scope: gofile.NewScope(),
		typeNames: map[string]string{}, codecs: map[string]string{}, usersNames: usersNames(options),
	}
	if options.Prefix != nil {
		g.prefix = *options.Prefix
	}
	var err error
	if g.source, err = g.relative(model.Source.Path); err != nil {
		return nil, err
	}
	a := &g.api
	a.state = g.exported("State", "")
	a.check = g.exported("Check", "")
	a.states = g.exported("States", "")
	a.adapter = g.exported("Adapter", "")
	a.system = g.exported("System", "")
	a.handlers = g.exported("Handlers", "")
	a.register = g.exported("Register", "")
	a.test = g.scope.Name("Test "+g.Model+" Model", "", true)
	a.stateCodec = g.private("state codec")

	api := g.newFile()
	steps := g.newFile()
	test := g.newFile()
	explorer := g.explorer(steps, "", model)
	g.declareTypes(api)
	g.declareCheck(api, explorer)
	g.declareAdapter(api, explorer.machine)
	api.Var().Defs(g.codecVars...)
	if err := g.declareTest(test); err != nil {
		return nil, err
	}
	var handlers *codegen.File
	if options.Handlers {
		handlers = g.newFile()
		g.declareHandlers(handlers)
	}
	stem := filepath.Join(options.Dir, fileStem(model.Source.Path))
	files := []File{{Path: stem + ".go"}, {Path: stem + "_steps.go"}, {Path: stem + "_test.go"}, {Path: stem + "_handlers.go"}}
	for i, f := range []*codegen.File{api, steps, test, handlers} {
		if f != nil && err == nil {
			files[i].Content, err = f.Source()
			files[i].Content = groupImports(files[i].Content)
		}
	}
	return files, err
}

// groupImports puts the standard library's packages before the others, as goimports does.
func groupImports(source []byte) []byte {
	before, rest, found := strings.Cut(string(source), "\nimport (\n")
	if !found {
		return source
	}
	imports, after, _ := strings.Cut(rest, ")\n")
	var standard, others string
	for line := range strings.Lines(imports) {
		if strings.Contains(line, ".") {
			others += line
		} else {
			standard += line
		}
	}
	return []byte(before + "\nimport (\n" + strings.Trim(standard+"\n"+others, "\n") + "\n)\n" + after)
}

func (g *generator) newFile() *codegen.File {
	f := codegen.NewFile(gofile.Options{Package: g.options.Package, Prefix: g.privatePrefix()})
	for _, imported := range imports {
		// A package may have a func report of its own.
		if name := path.Base(imported); slices.Contains(g.usersNames, name) {
			f.ImportAlias(imported, "fgc_"+name)
		} else {
			f.ImportName(imported, name)
		}
	}
	return f
}

func (g *generator) privatePrefix() string {
	if g.prefix == "" {
		return "flow"
	}
	return g.prefix
}

func (g *generator) exported(name, kind string) string {
	return g.scope.Name(g.prefix+" "+name, kind, true)
}

func (g *generator) private(name string) string {
	return g.scope.Name(g.privatePrefix()+" "+name, "", false)
}

func (g *generator) relative(path string) (string, error) {
	dir, err := filepath.Abs(g.options.Dir)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err == nil {
		path, err = filepath.Rel(dir, path)
	}
	if err != nil {
		return "", fmt.Errorf("finding the model from the package's folder: %w", err)
	}
	return filepath.ToSlash(path), nil
}

// fileStem is pay_flow for pay.flow. Go skips a file that starts with _ or ., and reads a platform off the part
// before the first dot.
func fileStem(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(append(words, "flow"), "_")
}

// comment is a sentence of ours, then what the model's author wrote, if anything.
func comment(ours, doc string) *jen.Statement {
	lines := strings.Split(ours, "\n")
	doc = strings.TrimSpace(doc)
	if doc != "" {
		lines = append(append(lines, ""), strings.Split(doc, "\n")...)
	}
	return gofile.Comment(lines...).Line()
}

var onLines = jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}

package fgc_test

import (
	"go/types"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/go/packages"
)

const module = "github.com/fgc/fgc/"

// folders is every top-level folder of Go code. Each may import only itself and those before it.
var folders = []string{
	"docs", "runtime", "diag", "ast", "grammar", "typecheck", "binding", "load", "codegen", "verify", "durable",
	"internal", "lsp", "mcp", "cmd",
}

// public is every package that another module can import, with the reason.
var public = map[string]string{
	"runtime":               "the sources from which explorers are built",
	"runtime/machine":       "generated code imports it",
	"runtime/explore":       "its progress and results reach callers of verify",
	"runtime/witness":       "the findings of a search carry its types",
	"runtime/report":        "the manual shows it",
	"runtime/standalone":    "generated code imports it",
	"runtime/typed":         "generated code imports it",
	"runtime/conform":       "the manual shows it",
	"runtime/evidence":      "conformance writes it and the audit reads it",
	"docs":                  "the manual, embedded for the tools",
	"diag":                  "the manual shows it",
	"ast":                   "a checked model holds its tree",
	"grammar":               "every later folder parses",
	"grammar/format":        "the loader and the tools both format",
	"typecheck":             "handlers are bound to its model",
	"typecheck/arith":       "the typechecker and the compiler share one arithmetic",
	"binding":               "checking and executing share it",
	"binding/jinja":         "checking and executing share it",
	"load":                  "checking and executing share it",
	"load/flowmind":         "the loader and the tools share it",
	"codegen":               "the compiler's facade",
	"codegen/gofile":        "the compiler and the package generator share it",
	"verify":                "the service behind the commands, the editor and agents",
	"durable":               "the manual shows it",
	"durable/bind":          "the manual shows it",
	"durable/compile":       "the manual shows it",
	"durable/engine":        "the manual shows it",
	"durable/host":          "both hosts take and return its types",
	"durable/steps":         "the manual shows it",
	"durable/steps/catalog": "the manual shows it",
	"durable/typedcall":     "generated handlers import it",
	"lsp":                   "the language server",
	"mcp":                   "the manual shows it",
}

var loadModule = sync.OnceValues(func() ([]*packages.Package, error) {
	mode := packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedTypes | packages.NeedSyntax
	return packages.Load(&packages.Config{Mode: mode}, "./...")
})

// sourcePackages is the module's packages that have more than tests.
func sourcePackages(t *testing.T) []*packages.Package {
	t.Helper()
	all, err := loadModule()
	if err != nil || packages.PrintErrors(all) > 0 {
		t.Fatal("cannot load the module:", err)
	}
	return slices.DeleteFunc(slices.Clone(all), func(p *packages.Package) bool { return len(p.GoFiles) == 0 })
}

func topFolder(importPath string) string {
	folder, _, _ := strings.Cut(strings.TrimPrefix(importPath, module), "/")
	return folder
}

func isInternal(importPath string) bool {
	return slices.Contains(strings.Split(importPath, "/"), "internal")
}

func TestNoImportGoesUpward(t *testing.T) {
	for _, p := range sourcePackages(t) {
		rank := slices.Index(folders, topFolder(p.PkgPath))
		if rank < 0 {
			t.Errorf("%s has no place in the order of folders", p.PkgPath)
		}
		for imported := range p.Imports {
			if strings.HasPrefix(imported, module) && slices.Index(folders, topFolder(imported)) > rank {
				t.Errorf("%s imports %s, which comes after it", p.PkgPath, imported)
			}
		}
	}
}

// Explorers are built offline from the runtime's sources, and generated packages must bring no dependencies.
func TestRuntimeImportsOnlyTheStandardLibrary(t *testing.T) {
	for _, p := range sourcePackages(t) {
		for imported := range p.Imports {
			standard := !strings.Contains(topFolder(imported), ".") && !strings.HasPrefix(imported, module)
			if topFolder(p.PkgPath) == "runtime" && !standard && !strings.HasPrefix(imported, module+"runtime") {
				t.Errorf("%s imports %s", p.PkgPath, imported)
			}
		}
	}
}

// The compiler's phases know each other only through the IR, and the durable core is handed a machine.
func TestPhasesStayApart(t *testing.T) {
	const lower = "codegen/internal/lower"
	allowed := map[string][]string{
		"codegen/internal/ir": {"diag", "typecheck/arith"},
		lower: {
			"codegen/internal/ir", "ast", "diag", "typecheck", "typecheck/arith",
			lower + "/source", lower + "/mode", lower + "/live", lower + "/pack", lower + "/symmetry",
		},
		lower + "/source":   {"ast", "typecheck"},
		lower + "/mode":     {"codegen/internal/ir"},
		lower + "/live":     {"codegen/internal/ir", lower + "/mode"},
		lower + "/pack":     {"codegen/internal/ir", "typecheck/arith", lower + "/mode"},
		lower + "/symmetry": {"codegen/internal/ir", "typecheck", "typecheck/arith", lower + "/pack"},

		"codegen/internal/optimise": {"codegen/internal/ir", "typecheck/arith"},
		"codegen/internal/bytecode": {"codegen/internal/ir"},
		"codegen/internal/gogen":    {"codegen/internal/ir", "codegen/internal/optimise", "codegen/gofile"},
		"durable":                   {},
	}
	for _, p := range sourcePackages(t) {
		name := strings.TrimPrefix(p.PkgPath, module)
		others, restricted := allowed[name]
		delete(allowed, name)
		for imported := range p.Imports {
			ours, inModule := strings.CutPrefix(imported, module)
			if restricted && inModule && ours != "runtime/machine" && !slices.Contains(others, ours) {
				t.Errorf("%s imports %s", name, ours)
			}
		}
	}
	for name := range allowed {
		t.Errorf("there is no package %s", name)
	}
}

func TestEachPublicPackageHasAReason(t *testing.T) {
	var found []string
	for _, p := range sourcePackages(t) {
		if p.Name != "main" && !isInternal(p.PkgPath) {
			found = append(found, strings.TrimPrefix(p.PkgPath, module))
		}
	}
	for _, name := range found {
		if public[name] == "" {
			t.Errorf("%s is public for no stated reason", name)
		}
	}
	for name := range public {
		if !slices.Contains(found, name) {
			t.Errorf("the public package %s is gone", name)
		}
	}
}

func TestNoPublicNameExposesAnInternalType(t *testing.T) {
	for _, p := range sourcePackages(t) {
		if p.Name == "main" || isInternal(p.PkgPath) {
			continue
		}
		for _, object := range exportedObjects(p.Types) {
			types.TypeString(object.Type(), func(mentioned *types.Package) string {
				if strings.HasPrefix(mentioned.Path(), module) && isInternal(mentioned.Path()) {
					t.Errorf("%s: %s exposes a type of %s", p.Fset.Position(object.Pos()), object.Name(), mentioned.Path())
				}
				return ""
			})
		}
	}
}

// exportedObjects lists a package's exported names, with the exported methods and fields of its types.
func exportedObjects(p *types.Package) []types.Object {
	var objects []types.Object
	for _, name := range p.Scope().Names() {
		object := p.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		objects = append(objects, object)
		if _, isType := object.(*types.TypeName); !isType {
			continue
		}
		for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
			objects = append(objects, method.Obj())
		}
		switch underlying := object.Type().Underlying().(type) {
		case *types.Struct:
			for field := range underlying.Fields() {
				objects = append(objects, field)
			}
		case *types.Interface:
			for method := range underlying.Methods() {
				objects = append(objects, method)
			}
		default:
			objects = append(objects, types.NewVar(object.Pos(), p, name, underlying))
		}
	}
	return slices.DeleteFunc(objects, func(object types.Object) bool { return !object.Exported() })
}

func TestInternalHasAtMostAQuarterOfTheSource(t *testing.T) {
	lines := map[string]int{}
	total := 0
	for _, p := range sourcePackages(t) {
		for _, file := range p.Syntax {
			count := p.Fset.File(file.Pos()).LineCount()
			lines[topFolder(p.PkgPath)] += count
			total += count
		}
	}
	if 4*lines["internal"] > total {
		t.Errorf("internal has %d of %d lines", lines["internal"], total)
	}
}

package gogen_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/dave/jennifer/jen"

	"github.com/fgc/fgc/codegen/gofile"
	"github.com/fgc/fgc/codegen/internal/gogen"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/irtest"
)

var compiled = flag.Uint64("compiled", 40, "how many random programs to compile")

// generate writes a file that adds the program to the list that driver prints.
func generate(t *testing.T, prefix string, p *ir.Program) []byte {
	t.Helper()
	file := gogen.NewFile(gofile.Options{Package: "main", Prefix: prefix})
	constructor := file.Machine("", p)
	file.Func().Id("init").Params().Block(jen.Id("machines").Index(jen.Lit(prefix)).Op("=").Id(constructor).Call())
	source, err := file.Source()
	if err != nil {
		t.Fatal(err)
	}
	return source
}

const driver = `package main

import (
	"encoding/json"
	"os"

	"github.com/fgc/fgc/codegen/internal/irtest"
	"github.com/fgc/fgc/runtime/machine"
)

var machines = map[string]*machine.Machine{}

func main() {
	results := map[string][2]string{}
	for name, m := range machines {
		schema, _ := json.Marshal(m.Schema)
		results[name] = [2]string{irtest.Observe(m), string(schema)}
	}
	json.NewEncoder(os.Stdout).Encode(results)
}
`

// goIn runs the go command in a module of these files that may import fgc's internal packages.
func goIn(t *testing.T, files map[string][]byte, commands ...string) (output []byte) {
	t.Helper()
	root, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	const module = "github.com/fgc/fgc"
	files["go.mod"] = fmt.Appendf(nil, "module %[1]s/codegen/generated\ngo 1.26.0\nrequire %[1]s v0.0.0\nreplace %[1]s => %q\n", module, root)
	if files["go.sum"], err = os.ReadFile(filepath.Join(root, "go.sum")); err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, verb := range commands {
		var problems bytes.Buffer
		command := exec.Command("go", verb, "-mod=mod", ".")
		command.Dir, command.Stderr = folder, &problems
		command.Env = append(command.Environ(), "GOWORK=off")
		if output, err = command.Output(); err != nil {
			t.Fatalf("go %s: %v\n%s", verb, err, &problems)
		}
	}
	return output
}

func TestRandomProgramsShareAPackageAndRun(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the compiler")
	}
	files := map[string][]byte{"main.go": []byte(driver)}
	for seed := range *compiled {
		files[fmt.Sprintf("p%d.go", seed)] = generate(t, fmt.Sprint("p", seed), irtest.Random(seed))
	}
	var results map[string][2]string
	if err := json.Unmarshal(goIn(t, files, "vet", "run"), &results); err != nil {
		t.Fatal(err)
	}
	for seed := range *compiled {
		p, got := irtest.Random(seed), results[fmt.Sprint("p", seed)]
		if want := irtest.Observe(irtest.Reference(p)); got[0] != want {
			t.Errorf("program %d:\ngot:\n%.600s\nwant:\n%.600s", seed, got[0], want)
		}
		if want, err := json.Marshal(p.Schema); err != nil || got[1] != string(want) {
			t.Errorf("schema %d: %v\ngot:  %s\nwant: %s", seed, err, got[1], want)
		}
	}
}

func TestSourceIsStableAndFormatted(t *testing.T) {
	for seed := range uint64(20) {
		source := generate(t, "m", irtest.Random(seed))
		if !bytes.Equal(source, generate(t, "m", irtest.Random(seed))) {
			t.Errorf("program %d differs from run to run", seed)
		}
		if formatted, err := format.Source(source); err != nil || !bytes.Equal(formatted, source) {
			t.Errorf("gofmt changes program %d: %v", seed, err)
		}
		file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.ParseComments)
		if err != nil || !ast.IsGenerated(file) {
			t.Errorf("program %d is not marked as generated: %v", seed, err)
		}
	}
}

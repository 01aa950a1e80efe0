package difftest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dave/jennifer/jen"

	"github.com/fgc/fgc/codegen/gofile"
	"github.com/fgc/fgc/codegen/internal/bytecode"
	"github.com/fgc/fgc/codegen/internal/gogen"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower"
)

const thisPackage = "github.com/fgc/fgc/codegen/internal/difftest"

// program lowers a seed's model, or for some seeds its first scenario. It is nil where the model is too large.
func program(t *testing.T, seed uint64) *ir.Program {
	t.Helper()
	source := Generate(seed)
	scenario := ""
	model, err := checked(source, scenario)
	if err == nil && len(model.Scenarios) > 0 && seed%2 == 0 {
		scenario = model.Scenarios[0].Name
		model, err = checked(source, scenario)
	}
	if err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	if consult(model, scenario, *mostStates) == nil {
		return nil
	}
	p, err := lowered(model, lower.Options{})
	if err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	return p
}

func TestGeneratedCodeAgreesWithTheInterpreter(t *testing.T) {
	const modelsInABuild = 60
	for batch := range slices.Chunk(seeds(40), modelsInABuild) {
		file := gogen.NewFile(gofile.Options{Package: "main"})
		var prints []jen.Code
		var want []string
		for _, seed := range batch {
			if p := program(t, seed); p != nil {
				heading := fmt.Sprintf("seed %d\n", seed)
				want = append(want, heading+Digest(bytecode.New(p)))
				constructor := file.Machine(fmt.Sprint("seed", seed), p)
				digest := jen.Qual(thisPackage, "Digest").Call(jen.Id(constructor).Call())
				prints = append(prints, jen.Qual("fmt", "Print").Call(jen.Lit(heading), digest, jen.Lit("\f")))
			}
		}
		file.Func().Id("main").Params().Block(prints...)
		got := strings.Split(runInModule(t, file), "\f")
		for i := range want {
			if got[i] != want[i] {
				t.Errorf("compiled: %s\ninterpreted: %s", got[i], want[i])
			}
		}
	}
}

// runInModule runs a program as if it lay in this module, so that it may import this package.
func runInModule(t *testing.T, file *gogen.File) string {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	source, err := file.Source()
	must(err)
	virtual, err := filepath.Abs(filepath.Join("generated", "main.go"))
	must(err)
	main, overlay := filepath.Join(t.TempDir(), "main.go"), filepath.Join(t.TempDir(), "overlay.json")
	mapping, err := json.Marshal(map[string]any{"Replace": map[string]string{virtual: main}})
	must(err)
	must(os.WriteFile(main, source, 0o600))
	must(os.WriteFile(overlay, mapping, 0o600))
	output, err := exec.CommandContext(t.Context(), "go", "run", "-overlay", overlay, "./generated").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output[max(0, len(output)-4000):])
	}
	return string(output)
}

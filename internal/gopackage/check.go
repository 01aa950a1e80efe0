package gopackage

import (
	"path"

	"github.com/dave/jennifer/jen"

	"github.com/fgc/fgc/codegen"
	"github.com/fgc/fgc/codegen/gofile"
	"github.com/fgc/fgc/runtime/typed"
	"github.com/fgc/fgc/verify"
)

// explorer is a machine's constructor, and the literal of its typed.Explorer.
type explorer struct {
	machine string
	literal *jen.Statement
}

func (g *generator) explorer(f *codegen.File, variant string, model *verify.Model) explorer {
	e := explorer{machine: f.Machine(variant, model.Program)}
	var fields []jen.Code
	if dir := path.Dir(g.source); dir != "." {
		fields = append(fields, jen.Id("Dir").Op(":").Lit(dir))
	}
	fields = append(fields, jen.Id("Machine").Op(":").Id(e.machine))
	if fallback := model.Fallback(); fallback != nil {
		fields = append(fields, jen.Id("Fallback").Op(":").Id(f.Machine("unreduced "+variant, fallback)))
	}
	e.literal = jen.Qual(typedPath, "Explorer").Values(fields...)
	return e
}

func (g *generator) explorerName() string {
	return gofile.NewScope().Name(g.privatePrefix()+" explorer", "", false)
}

func (g *generator) declareCheck(f *codegen.File, e explorer) {
	f.Const().Id("_").Op("=").Qual(typedPath, "SupportsGeneratedPackageVersion1").Line()
	f.Var().Id(g.explorerName()).Op("=").Add(e.literal).Line()
	f.Add(comment(g.api.check+" explores every path of "+g.source+", as `fgc run` does.", "")).
		Func().Id(g.api.check).Params(jen.Id("ctx").Qual("context", "Context"), jen.Id("options").Qual(typedPath, "Options")).
		Params(jen.Op("*").Qual(reportPath, "Report"), jen.Error()).
		Block(jen.Return(jen.Id(g.explorerName()).Dot("Check").Call(jen.Id("ctx"), jen.Id("options")))).Line()
	statesDoc := g.api.states + " returns the states along a finding of " + g.api.check +
		": the initial one, then one for each step."
	schema := jen.Id(e.machine).Call().Dot("Schema")
	states := jen.Qual(typedPath, "States").Call(schema, jen.Id(g.api.stateCodec), jen.Id("finding"))
	f.Add(comment(statesDoc, "")).
		Func().Id(g.api.states).Params(jen.Id("finding").Qual(reportPath, "Finding")).
		Params(jen.Index().Id(g.api.state), jen.Error()).
		Block(jen.Return(states)).Line()
}

// declareTest puts the scenarios' machines in the test file, so that programs do not carry them.
func (g *generator) declareTest(f *codegen.File) error {
	sources := []jen.Code{jen.Id("t")}
	for _, file := range g.model.Checked.Files {
		name, err := g.relative(file.Source.Name)
		if err != nil {
			return err
		}
		sources = append(sources, jen.Line().Qual(typedPath, "Source").Values(
			jen.Id("Path").Op(":").Lit(name), jen.Id("Digest").Op(":").Lit(typed.Digest(file.Source.Text))))
	}
	t := jen.Id("t").Op("*").Qual("testing", "T")
	subtest := func(name string, explorer *jen.Statement) jen.Code {
		test := explorer.Clone().Dot("Test").Call(jen.Id("t"))
		return jen.Id("t").Dot("Run").Call(jen.Lit(name), jen.Func().Params(t).Block(test))
	}
	requireFresh := jen.Qual(typedPath, "RequireFresh").Call(append(sources, jen.Line())...)
	body := []jen.Code{requireFresh, subtest("explore", jen.Id(g.explorerName()))}
	// The test comes first in the file, and is filled in once the machines have names.
	test := f.Add(comment(g.api.test+" explores "+g.source+" and plays its scenarios.", "")).Func().Id(g.api.test).Params(t)
	f.Line()
	for _, scenario := range g.model.Checked.Scenarios {
		player, problems := g.model.Scenario(scenario.Name)
		if player == nil {
			return &verify.BadModel{Diagnostics: problems}
		}
		body = append(body, subtest("scenario/"+scenario.Name, g.explorer(f, "scenario "+scenario.Name, player).literal))
	}
	test.Block(body...)
	return nil
}

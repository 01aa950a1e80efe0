package gopackage

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen"
	"github.com/fgc/fgc/codegen/gofile"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// calledBlocks is the blocks that some flow calls.
func (g *generator) calledBlocks() (blocks []*typecheck.Behaviour) {
	for _, b := range g.model.Checked.Behaviours {
		if b.Decl.Kind == ast.Block && slices.ContainsFunc(g.model.Checked.Behaviours, func(flow *typecheck.Behaviour) bool {
			return flow.Decl.Kind == ast.Flow && slices.Contains(flow.Calls, b)
		}) {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// signature is a method's parameters and results. It takes some of its own before the behaviour's.
func (g *generator) signature(b *typecheck.Behaviour, typeOf func(*machine.Type) *jen.Statement, own ...jen.Code) *jen.Statement {
	scope := gofile.NewScope("ctx", "call")
	for _, param := range b.Params {
		own = append(own, jen.Id(scope.Name(param.Name, "arg", false)).Add(typeOf(param.Type)))
	}
	if b.Result == nil {
		return jen.Params(own...).Error()
	}
	return jen.Params(own...).Params(typeOf(b.Result), jen.Error())
}

// about says what a method stands for, and how it may fail.
func about(method string, b *typecheck.Behaviour) *jen.Statement {
	text := method + " is " + string(b.Decl.Kind) + " " + b.Name + "."
	var fails []string
	for _, mark := range b.Fails {
		fails = append(fails, mark.Name)
	}
	if len(fails) > 0 {
		text += " It may fail with the mark " + strings.Join(fails, " or ") + "."
	}
	return comment(text, b.Doc)
}

func (g *generator) declareAdapter(f *codegen.File, newMachine string) {
	a := g.api
	scope := gofile.NewScope("Reset", "Project", "Crash")
	call := jen.Id("call").Qual(conformPath, "Call")
	methods := []jen.Code{
		comment("Reset ends every run and puts the code in an initial state.", "").
			Id("Reset").Params(jen.Id("initial").Id(a.state)).Error(),
		comment("Project reads the code's real state. It may leave out the fields in conform.Options.Hidden.", "").
			Id("Project").Params().Params(jen.Id(a.state), jen.Error()),
	}
	if g.Bounds.Crashes > 0 {
		methods = append(methods, comment("Crash kills a run after its last step. The model says how it then goes on.", "").
			Id("Crash").Params(call, jen.Id("then").Qual(conformPath, "Policy")).Error())
	}
	var steps []jen.Code
	var flows []*typecheck.Behaviour
	blocks := g.calledBlocks()
	for _, b := range g.model.Checked.Behaviours {
		if b.Decl.Kind == ast.Flow {
			flows = append(flows, b)
		} else if b.Decl.Kind == ast.Action || slices.Contains(blocks, b) {
			name := scope.Name(avoidStandardMethod(b), string(b.Decl.Kind), true)
			methods = append(methods, about(name, b).Id(name).Add(g.signature(b, g.goType, call)))
			steps = append(steps, jen.Lit(b.Name).Op(":").Add(g.stepFunc(b, jen.Id("adapter").Dot(name))))
		}
	}
	f.Add(comment(a.adapter+" lets a test drive real code one step at a time. Calls never overlap.", "")).
		Type().Id(a.adapter).Interface(methods...).Line()

	body := []jen.Code{jen.Id("steps").Op(":=").Qual(conformPath, "Steps").Custom(onLines, steps...)}
	for _, flow := range flows {
		starter := g.exported(flow.Name+" Starter", "")
		method := scope.Name("Start "+flow.Name, "flow", true)
		f.Add(comment(starter+" is an adapter that wants to know when a run of "+flow.Name+" starts, and with what.", "")).
			Type().Id(starter).Interface(jen.Id(method).Add(g.signature(flow, g.goType, call))).Line()
		assertion := jen.List(jen.Id("starter"), jen.Id("ok")).Op(":=").Id("adapter").Assert(jen.Id(starter))
		body = append(body, jen.If(assertion, jen.Id("ok")).
			Block(jen.Id("steps").Index(jen.Lit(flow.Name)).Op("=").Add(g.stepFunc(flow, jen.Id("starter").Dot(method)))))
	}
	newSystem := jen.Qual(conformPath, "NewSystem").
		Call(jen.Id(newMachine), jen.Id(a.stateCodec), jen.Id("adapter"), jen.Id("steps"))
	body = append(body, jen.Return(newSystem))
	f.Add(comment(a.system+" ties an adapter to the model, for conform.Test and conform.Reproduce.", "")).
		Func().Id(a.system).Params(jen.Id("adapter").Id(a.adapter)).Op("*").Qual(conformPath, "System").Block(body...).Line()
}

// standardMethods are those of which go vet expects a certain signature.
var standardMethods = strings.Fields(`As Format GobDecode GobEncode Is MarshalJSON MarshalXML ReadByte ReadFrom ReadRune Scan Seek
	UnmarshalJSON UnmarshalXML UnreadByte UnreadRune Unwrap WriteByte WriteTo`)

func avoidStandardMethod(b *typecheck.Behaviour) string {
	if slices.Contains(standardMethods, b.Name) {
		return b.Name + " " + string(b.Decl.Kind)
	}
	return b.Name
}

// stepFunc unpacks a step's arguments, calls a method and packs its result.
func (g *generator) stepFunc(b *typecheck.Behaviour, method *jen.Statement) *jen.Statement {
	args := []jen.Code{jen.Id("call")}
	argsName := "_"
	resultName := "_"
	for i, param := range b.Params {
		args = append(args, g.codec(param.Type).Dot("Get").Call(jen.Id("args").Dot("Field").Call(jen.Lit(i))))
		argsName = "args"
	}
	body := []jen.Code{jen.Return(method.Call(args...))}
	if b.Result != nil {
		resultName, body = "result", []jen.Code{
			jen.List(jen.Id("x"), jen.Err()).Op(":=").Add(method),
			jen.Return(jen.Qual(conformPath, "Answer").Call(g.codec(b.Result), jen.Id("result"), jen.Id("x"), jen.Err())),
		}
	}
	callParam := jen.Id("call").Qual(conformPath, "Call")
	resultParam := jen.Id(resultName).Qual(machinePath, "Value")
	return jen.Func().Params(callParam, jen.Id(argsName), resultParam).Error().Block(body...)
}

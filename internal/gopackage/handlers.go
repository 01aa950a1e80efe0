package gopackage

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fgc/fgc/binding"
	"github.com/fgc/fgc/codegen"
	"github.com/fgc/fgc/codegen/gofile"
	"github.com/fgc/fgc/durable/bind"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// declareHandlers writes the typed form of the handlers of the extern blocks that are bound to no built-in step.
func (g *generator) declareHandlers(f *codegen.File) {
	scope := gofile.NewScope()
	var methods, registrations []jen.Code
	for _, b := range g.calledBlocks() {
		handler := bind.Binding{Model: g.model.Checked, Block: b}.Handler()
		if _, builtIn := binding.Lookup(handler); !b.Decl.Extern || builtIn && b.Via != nil {
			continue
		}
		name := scope.Name(avoidStandardMethod(b), "block", true)
		callType := g.exported(b.Name+" Call", "type")
		f.Add(comment(callType+" has the idempotency key of a call of "+b.Name+", and the State that the block uses.", "")).
			Type().Id(callType).Op("=").Qual(typedcallPath, "Call").Types(structOf(g.fieldsUsedBy(b), nil, g.handlerType)).Line()
		own := []jen.Code{jen.Id("ctx").Qual("context", "Context"), jen.Id("call").Op("*").Id(callType)}
		methods = append(methods, about(name, b).Id(name).Add(g.signature(b, g.handlerType, own...)))

		var params []machine.Field
		for _, param := range b.Params {
			params = append(params, machine.Field{Name: param.Name, Type: param.Type})
		}
		args := []jen.Code{jen.Id("ctx"), jen.Id("call")}
		for _, member := range fieldNames(params) {
			args = append(args, jen.Id("args").Dot(member))
		}
		results := []jen.Code{jen.Id("handlers").Dot(name).Call(args...)}
		if b.Result == nil {
			results = append([]jen.Code{jen.Nil()}, results...)
		}
		argsType := g.private(b.Name + " args")
		registrations = append(registrations, jen.Type().Id(argsType).Add(structOf(params, nil, g.handlerType)),
			jen.Qual(typedcallPath, "Register").Call(jen.Id("registry"), jen.Lit(handler), jen.Lit(b.Name),
				jen.Func().Params(append(own, jen.Id("args").Id(argsType))...).Params(jen.Any(), jen.Error()).
					Block(jen.Return(results...))))
	}
	f.Add(comment(g.api.handlers+" makes the real calls when the model is executed. An id is then any string.\n"+
		"Return a mark as the error where the model says `fail`. Any other error leaves the outcome unknown.", "")).
		Type().Id(g.api.handlers).Interface(methods...).Line()
	f.Add(comment(g.api.register+" adds the handlers to an engine's registry.", "")).Func().Id(g.api.register).
		Params(jen.Id("registry").Qual(bindPath, "Registry"), jen.Id("handlers").Id(g.api.handlers)).Block(registrations...)
}

// fieldsUsedBy is the fields that a block's handler is sent.
func (g *generator) fieldsUsedBy(b *typecheck.Behaviour) (fields []machine.Field) {
	used := slices.Concat(b.Reads, b.Writes)
	for _, clause := range b.Decl.Clauses {
		for _, name := range clause.Names {
			if field, ok := g.model.Checked.Uses[name].(*typecheck.Field); ok {
				used = append(used, field)
			}
		}
	}
	for _, field := range g.model.Checked.Fields {
		if slices.Contains(used, field) && !field.Decl.World && !binding.OnlyPushes(g.model.Checked, b, field) {
			fields = append(fields, machine.Field{Name: field.Name, Type: field.Type})
		}
	}
	return fields
}

// handlerType leaves as JSON a value that has a map whose keys encoding/json cannot write.
func (g *generator) handlerType(t *machine.Type) *jen.Statement {
	if hasOddKeys(t, map[*machine.Type]bool{}) {
		return jen.Qual("encoding/json", "RawMessage")
	}
	return g.goType(t)
}

func hasOddKeys(t *machine.Type, seen map[*machine.Type]bool) bool {
	if t == nil || seen[t] {
		return false
	}
	seen[t] = true
	for _, field := range t.Fields {
		if hasOddKeys(field.Type, seen) {
			return true
		}
	}
	if t.Kind == machine.Map && t.Key.Kind != machine.ID && t.Key.Kind != machine.Enum && t.Key.Kind != machine.Range {
		return true
	}
	return hasOddKeys(t.Elem, seen)
}

package binding

import (
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// Arguments holds a binding's arguments by name, defaults included. One that is no list has one element.
type Arguments map[string][]Argument

// Check reports what is wrong with a well-typed model's bindings to built-in steps, and with the connections that
// those use. It passes over other handlers, which a Go program may register.
func Check(model *typecheck.Model) (problems diag.List) {
	for _, block := range model.Behaviours {
		if step, ok := Lookup(stepOf(block)); ok {
			_, more := step.Read(model, block)
			problems = append(problems, more...)
		}
	}
	problems = append(problems, UnseenVariables(model)...)
	// Such a model can still be explored, and its other flows executed.
	for _, problem := range UnnamedHosts(model, model.Behaviours) {
		problem.Severity = diag.Warning
		problems = append(problems, problem)
	}
	return problems.Sorted()
}

// Read reads the binding of a block to this step.
func (s Signature) Read(model *typecheck.Model, block *typecheck.Behaviour) (Arguments, diag.List) {
	r := reader{step: s, model: model, block: block, arguments: Arguments{}, at: block.Ident.Span}
	if block.Via != nil {
		r.at = block.Via.Fun.Where()
		for _, arg := range block.Via.Args {
			r.argument(arg)
		}
	}
	for _, param := range s.Params {
		if _, given := r.arguments[param.Name]; !given && param.Required {
			r.errorf(r.at, "%s needs the argument `%s`: %s", s.Name, param.Name, param.Doc)
		} else if !given && param.Default != "" {
			argument, _ := param.Kind.Read(param.Default, 0)
			r.arguments[param.Name] = []Argument{argument}
		}
	}
	r.signature()
	r.connections()
	return r.arguments, r.problems
}

type reader struct {
	step      Signature
	model     *typecheck.Model
	block     *typecheck.Behaviour
	at        diag.Span
	arguments Arguments
	problems  diag.List
}

func (r *reader) errorf(at diag.Span, format string, args ...any) *diag.Diagnostic {
	r.problems = append(r.problems, diag.Errorf(typecheck.BadBinding, at, format, args...))
	return &r.problems[len(r.problems)-1]
}

// Choices is the fix for a name that is none of those allowed.
func Choices(at diag.Span, name, what string, allowed []string) *diag.Fix {
	if near := diag.Nearest(name, allowed); near != "" {
		return diag.Replace(at, near)
	}
	if len(allowed) == 0 {
		return nil
	}
	return &diag.Fix{Title: "the " + what + " are " + strings.Join(allowed, ", ")}
}

func (r *reader) argument(arg *ast.Arg) {
	param, known := r.step.Param(arg.Name.Name)
	if !known {
		r.errorf(arg.Name.Span, "%s has no argument `%s`", r.step.Name, arg.Name.Name).Fix =
			Choices(arg.Name.Span, arg.Name.Name, "arguments", r.step.ParamNames())
		return
	}
	r.arguments[param.Name] = nil
	texts := []ast.Expr{arg.Value}
	list, isList := arg.Value.(*ast.ListLit)
	switch {
	case isList != param.Kind.IsList():
		r.errorf(arg.Value.Where(), "`%s` takes one %s", param.Name, param.Kind)
		return
	case isList && len(list.Elems) == 0 && param.Required:
		r.errorf(list.Span, "`%s` is empty: it takes %s", param.Name, param.Doc)
		return
	case isList:
		texts = list.Elems
	}
	for i, text := range texts {
		argument, err := param.Kind.Read(text.(*ast.StringLit).Value, i)
		if err != nil {
			r.errorf(text.Where(), "in `%s`: %v", param.Name, err)
		}
		r.names(argument, text.Where())
		r.arguments[param.Name] = append(r.arguments[param.Name], argument)
	}
}

// HasState reports whether a block has the State parameter.
func HasState(block *typecheck.Behaviour) bool {
	return slices.ContainsFunc(block.Params, func(p *typecheck.Local) bool {
		return p.Name == State && p.Type.Kind == machine.Data
	})
}

// names reports those that no call can define.
func (r *reader) names(argument Argument, at diag.Span) {
	if HasState(r.block) {
		return
	}
	visible := r.visibleNames()
	for _, name := range argument.Names() {
		if slices.Contains(visible, name) {
			continue
		}
		advice := "pass it to the block, or name the field in `reads`"
		if near := diag.Nearest(name, visible); near != "" {
			advice = "did you mean `" + near + "`?"
		}
		const message = "`%s` is neither a parameter of %s nor a field that it reads, `world` fields aside"
		problem := r.errorf(at, message, name, r.block.Name)
		problem.Fix = &diag.Fix{Title: advice}
	}
}

func (r *reader) visibleNames() (names []string) {
	for _, param := range r.block.Params {
		names = append(names, param.Name)
	}
	for _, field := range slices.Concat(r.block.Reads, r.block.Writes) {
		names = append(names, field.Name)
	}
	for _, clause := range r.block.Decl.Clauses {
		for _, name := range clause.Names {
			if clause.Keyword == "reads" {
				names = append(names, name.Name)
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(r.model.Fields, func(f *typecheck.Field) bool { return f.Decl.World && f.Name == name })
	})
}

// signature checks that the block can take what the step gives.
func (r *reader) signature() {
	result := r.block.Result
	_, stores := r.arguments["store_as"]
	switch {
	case !r.step.Gives && result != nil:
		r.errorf(r.at, "%s gives nothing, but %s has a result", r.step.Name, r.block.Name)
	case r.step.Name == "test" && (result == nil || result.Kind != machine.Bool):
		r.errorf(r.at, "test gives a bool, so %s needs `-> bool`", r.block.Name)
	case stores && !HasState(r.block):
		r.errorf(r.at, "`store_as` adds to the parameter `state: data`, which %s does not have", r.block.Name)
	}
}

func (r *reader) connections() {
	if len(r.block.Using) > 0 && !r.step.Connects {
		r.errorf(r.at, "%s uses no connection", r.step.Name)
		return
	}
	for _, declared := range r.block.Using {
		connection, problems := ReadConnection(declared)
		r.problems = append(r.problems, problems...)
		if r.step.Name == "http_get" && connection.Host == "" {
			r.errorf(declared.Ident.Span, "connection %s needs a `host`, as %s uses it for HTTP", declared.Name, r.block.Name)
		}
	}
}

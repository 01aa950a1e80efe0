package compile

import (
	"slices"

	"github.com/fgc/fgc/binding"
	"github.com/fgc/fgc/codegen"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
	"github.com/fgc/fgc/verify"
)

// Validate finds every error in a model and its scenarios and, if it has bindings, all that would stop it from executing
// as far as that is known without a search. The model is nil if there is an error.
func Validate(source verify.Source) (*verify.Model, diag.List) {
	m, problems := verify.Load(source)
	if m == nil {
		return nil, problems
	}
	problems = slices.Concat(problems, m.ScenarioErrors(), Obstacles(m.Checked))
	if !problems.HasErrors() && hasBindings(m.Checked) {
		problems = append(problems, exceededLimits(m)...)
	}
	problems = problems.Sorted()
	if problems.HasErrors() {
		return nil, problems
	}
	return m, problems
}

// Obstacles lists what in the text of a well-typed model would stop it from executing. A model with no binding is taken
// to be for checking alone, and has none. A handler that is not built in is no obstacle, as a program may register it.
func Obstacles(model *typecheck.Model) diag.List {
	if !hasBindings(model) {
		return nil
	}
	_, unobserved := factsOf(model)
	instances := planInstances(model, unobserved)
	return slices.Concat(binding.Check(model), refusals(model), worldGuards(model, unobserved), instances.refusals)
}

// Instances says, in a sentence each, which state execution keeps for each key, for each run and once for all,
// or else why it cannot. It says nothing of a model with no binding and no key.
func Instances(model *typecheck.Model) []string {
	hasKeys := slices.ContainsFunc(model.Behaviours, isKeyedFlow)
	if !hasKeys && !hasBindings(model) {
		return nil
	}
	_, unobserved := factsOf(model)
	instances := planInstances(model, unobserved)
	if problems := slices.Concat(instances.refusals, worldGuards(model, unobserved)); len(problems) > 0 {
		return []string{"the model is refused, since " + problems[0].Message}
	}
	return instances.describe()
}

func hasBindings(model *typecheck.Model) bool {
	return slices.ContainsFunc(model.Behaviours, func(b *typecheck.Behaviour) bool {
		return b.Via != nil || len(b.Using) > 0
	})
}

// exceededLimits compiles a model as execution does, where data takes up room in the state, and returns the errors.
func exceededLimits(m *verify.Model) diag.List {
	options := m.Source.Options
	options.DataWidth = machine.HandleWidth
	checked, problems := typecheck.Check(m.Checked.Files, options)
	if !problems.HasErrors() {
		_, unobserved := factsOf(checked)
		_, problems = codegen.CompileExecutable(checked, unobserved)
	}
	return slices.DeleteFunc(problems, func(d diag.Diagnostic) bool { return d.Severity != diag.Error })
}

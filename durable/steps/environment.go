package steps

import (
	"os"
	"slices"
	"strings"

	"github.com/fgc/fgc/binding"
)

// variables is an environment, by name.
type variables map[string]string

// add takes an entry of the form NAME=value. A bare NAME says that the variable is not set.
func (v variables) add(entry string) {
	if name, value, set := strings.Cut(entry, "="); set {
		v[name] = value
	} else {
		delete(v, name)
	}
}

func (v variables) list() (entries []string) {
	for name, value := range v {
		entries = append(entries, name+"="+value)
	}
	slices.Sort(entries)
	return entries
}

// environment is what a command sees: the variables that any program needs, those that its binding names, and the
// secrets of its connections. Where the run has kept a variable, that value counts and not this process's.
func (in *invocation) environment(dir string) (variables, error) {
	env := variables{}
	if in.call.Unconfined {
		in.inheritAll(env)
	}
	visible := slices.Concat(binding.UserVariables(), binding.MachineVariables())
	for _, name := range visible {
		if value, set := os.LookupEnv(name); set {
			env[name] = value
		}
	}
	for _, variable := range in.args["env"] {
		visible = append(visible, variable.Text)
	}
	for _, entry := range in.call.Env {
		if name, _, _ := strings.Cut(entry, "="); slices.Contains(visible, name) {
			env.add(entry)
		}
	}
	for _, variable := range in.args["env"] {
		if variable.Template == nil {
			continue
		}
		value, err := in.render(variable, nil)
		if err != nil {
			return nil, err
		}
		env[variable.Text] = value
	}
	for _, c := range in.connections {
		if c.value != "" {
			env[c.Secret] = c.value
		}
	}
	env["PWD"] = dir
	env[binding.KeyVariable] = in.call.Key
	return env, nil
}

// inheritAll adds this process's variables, without the model's secrets and the audit log's key.
func (in *invocation) inheritAll(env variables) {
	for _, entry := range os.Environ() {
		env.add(entry)
	}
	delete(env, "FGC_AUDIT_KEY")
	for _, c := range in.Model.Connections {
		delete(env, c.Settings["secret"])
	}
}

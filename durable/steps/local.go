package steps

import (
	"context"
	"errors"
	"fmt"
	"io"
	"syscall"

	"github.com/fgc/fgc/binding/jinja"
	"github.com/fgc/fgc/runtime/machine"
)

func runNoop(context.Context, *invocation) (outcome, error) { return outcome{}, nil }

func runPrint(_ context.Context, in *invocation) (outcome, error) {
	line, err := in.render(in.arg("msg"), nil)
	if err == nil {
		_, err = io.WriteString(in.call.Stdout, line+"\n")
	}
	if errors.Is(err, syscall.EPIPE) {
		return outcome{}, nil // The reader has seen all that it wants, as `head` does.
	}
	return outcome{}, err
}

func runSet(_ context.Context, in *invocation) (outcome, error) {
	value, err := in.eval("values")
	if err != nil {
		return outcome{}, err
	}
	values, ok := value.(*jinja.Dict)
	if !ok {
		return outcome{}, refused(fmt.Errorf("`values` is %s, not an object", jinja.TypeName(value)))
	}
	result := giving(jinja.Merge(in.state, values))
	result.data = &jinja.Dict{}
	for _, field := range in.Block.Writes {
		if value, ok := values.Get(field.Name); ok && holdsData(field.Type) {
			result.data.Set(field.Name, value)
		}
	}
	return result, nil
}

func holdsData(t *machine.Type) bool {
	return t != nil && (t.Kind == machine.Data || holdsData(t.Elem))
}

func runTest(_ context.Context, in *invocation) (outcome, error) {
	value, err := in.eval("condition")
	return giving(jinja.Truth(value)), err
}

func computing(argument string) runner {
	return func(_ context.Context, in *invocation) (outcome, error) {
		value, err := in.eval(argument)
		return giving(value), err
	}
}

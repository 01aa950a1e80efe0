package steps

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/binding"
	"github.com/fgc/fgc/binding/jinja"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/bind"
)

// CustomFunc is a step of one's own for a FlowMind file. args is the node's `args` as a JSON object, and the state is
// call.Args["state"]. What it returns is added to the state, and an error is the node's failure.
type CustomFunc func(ctx context.Context, args json.RawMessage, call *durable.Call) (map[string]any, error)

// Custom makes the binder to register under the step's name.
func Custom(step CustomFunc) bind.Binder {
	return func(b bind.Binding) (durable.Handler, diag.List) {
		args := customArgs(b.Block.Via)
		run := func(ctx context.Context, in *invocation) (outcome, error) {
			values, err := step(ctx, args, in.call)
			if err != nil {
				return outcome{}, failed(err, binding.ErrorMark)
			}
			text, encodeErr := json.Marshal(values)
			value, decodeErr := jinja.FromJSON(text)
			if encodeErr != nil || decodeErr != nil {
				return outcome{}, fmt.Errorf("cannot store what %s returned: %w", b.Handler(), errors.Join(encodeErr, decodeErr))
			}
			if added, ok := value.(*jinja.Dict); ok {
				return giving(jinja.Merge(in.state, added)), nil
			}
			return giving(in.state), nil
		}
		return (&boundStep{Binding: b, run: run}).handle, nil
	}
}

func customArgs(via *ast.Call) json.RawMessage {
	if via != nil {
		for _, arg := range via.Args {
			if text, ok := arg.Value.(*ast.StringLit); ok && arg.Name.Name == "args" {
				return json.RawMessage(text.Value)
			}
		}
	}
	return json.RawMessage("{}")
}

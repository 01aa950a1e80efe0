package steps

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fgc/fgc/binding"
	"github.com/fgc/fgc/binding/jinja"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/bind"
	"github.com/fgc/fgc/typecheck"
)

// boundStep is a block that is bound to a step.
type boundStep struct {
	bind.Binding
	options     Options
	args        binding.Arguments
	connections connections
	secrets     secrets
	hosts       binding.Hosts
	run         runner
}

// invocation is one call of a binding.
type invocation struct {
	*boundStep
	call  *durable.Call
	names *jinja.Dict // what templates and expressions see
	state *jinja.Dict // the `state` parameter; empty if there is none
}

func (b *boundStep) arg(name string) binding.Argument { return b.args[name][0] }

func (b *boundStep) handle(ctx context.Context, call *durable.Call) (durable.Reply, error) {
	in := &invocation{boundStep: b, call: call}
	var result outcome
	err := in.readNames()
	if err == nil {
		result, err = b.run(ctx, in)
	}
	if err == nil {
		result, err = b.secrets.redactOutcome(result, b.hasMark)
	}
	if err == nil {
		return in.reply(result)
	}
	message := b.secrets.redactText(err.Error())
	if known, ok := errors.AsType[*failure](err); ok && ctx.Err() == nil {
		if reply := known.reply(b.Block); reply.Fail != "" {
			reply.Message = message
			reply.Unsure = reply.Unsure && !b.arg("read_only").Flag
			return reply, nil
		}
		message += fmt.Sprintf(" (block %s has no `fail %s`)", b.Block.Name, strings.Join(known.allMarks(), "` or `fail "))
	}
	if errors.Is(err, durable.ErrNotMade) {
		return durable.Reply{}, durable.NotMade(errors.New(message))
	}
	return durable.Reply{}, errors.New(message)
}

func (b *boundStep) hasMark(name string) bool {
	return slices.ContainsFunc(b.Model.Marks, func(m *typecheck.Mark) bool { return m.Name == name })
}

func (in *invocation) readNames() error {
	given := &jinja.Dict{}
	for _, values := range []map[string]json.RawMessage{in.call.Fields, in.call.Args} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if err := given.SetJSON(name, values[name]); err != nil {
				return refused(fmt.Errorf("cannot read %s: %w", name, err))
			}
		}
	}
	in.names, in.state = given, &jinja.Dict{}
	if state, _ := given.Get(binding.State); state != nil && binding.HasState(in.Block) {
		object, ok := state.(*jinja.Dict)
		if !ok {
			return refused(fmt.Errorf("the state is %s, not an object", jinja.TypeName(state)))
		}
		// Data cannot hide a parameter or a field, but a key that is itself called "state" is meant as the key.
		in.names, in.state = jinja.Merge(object, given), object
		if own, ok := object.Get(binding.State); ok {
			in.names.Set(binding.State, own)
		}
	}
	return nil
}

func (in *invocation) reply(result outcome) (reply durable.Reply, err error) {
	reply = durable.Reply{Mark: result.mark, Fail: result.fail, Message: result.message}
	if key := in.args["store_as"]; key != nil && result.fail == "" {
		in.state.Set(key[0].Text, result.output)
		result.output, result.hasOutput = in.state, true
	}
	encode := func(v jinja.Value) json.RawMessage {
		text, encodeErr := jinja.ToJSON(v)
		err = errors.Join(err, encodeErr)
		return text
	}
	if result.hasOutput && (in.Block.Result != nil || len(in.Block.Writes) > 0) {
		reply.Output = encode(result.output)
	}
	if result.data != nil {
		reply.Data = map[string]json.RawMessage{}
		for field, value := range result.data.All() {
			reply.Data[field.(string)] = encode(value)
		}
	}
	return reply, err
}

func (in *invocation) eval(name string) (jinja.Value, error) {
	value, err := in.arg(name).Expr.Eval(in.names)
	if err == nil {
		_, err = jinja.ToJSON(value) // one that is too large to store fails here, where that can be caught
	}
	if err != nil {
		return nil, refused(err)
	}
	return value, nil
}

func (in *invocation) render(argument binding.Argument, escape jinja.Escaper) (string, error) {
	text, err := argument.Template.Render(in.names, escape)
	if err != nil {
		return "", refused(err)
	}
	return text, nil
}

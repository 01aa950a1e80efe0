package flowmind

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/fgc/fgc/binding"
	"github.com/fgc/fgc/binding/jinja"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/typecheck"
)

// call is an extern block's binding and outcomes.
type call struct {
	at       diag.Span
	handler  string
	args     []string // each `name: value`, in .flow's syntax
	secrets  []string // the environment variables that a command is given as connections
	updates  bool     // it returns a new state
	fails    bool
	timesOut bool   // a timeout is a failure that `error` does not cover
	always   string // of a test that is a constant: "true" or "false"
}

func (c *call) pass(name, value string) { c.args = append(c.args, name+": "+value) }

// quote writes a .flow string, raw where that spares escapes.
func quote(text string) string {
	if strings.ContainsAny(text, `"\`) && strconv.CanBackquote(text) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}

func (d *document) call(name, args *yaml.Node) call {
	c := call{at: d.span(name), handler: name.Value}
	step, builtIn := binding.Lookup(name.Value)
	switch {
	case !builtIn || isReserved(step.Name):
		c.handler = handlerName(name.Value)
		c.updates = true
		c.fails = true
		problem := d.report(diag.Warning, UnknownStep, c.at,
			"`%s` is not built in: to execute it, a Go program must register `%s`", name.Value, c.handler)
		problem.Fix = binding.Instead(c.at, name.Value, "built-in steps", slices.DeleteFunc(binding.Names(), isReserved))
		c.pass("args", d.formatArgs(args, func(v jinja.Value) (string, error) {
			text, err := jinja.ToJSON(v)
			return string(text), err
		}))
	case step.Name == "set":
		c.updates = true
		c.pass("values", d.formatArgs(args, func(v jinja.Value) (string, error) {
			text, err := jinja.Literal(v)
			if err == nil {
				_, err = jinja.ParseExpr(text)
			}
			return text, err
		}))
	default:
		c.fails = step.CanFail
		c.timesOut = step.Name == "command"
		d.arguments(&c, step, args)
	}
	return c
}

// isReserved reports a built-in step that serves branches, so that a node of that name is the user's own.
func isReserved(step string) bool { return step == "test" }

func handlerName(step string) string {
	parts := strings.Split(step, ".")
	for i, part := range parts {
		parts[i] = identifier(part)
	}
	name := strings.Join(parts, ".")
	if _, taken := binding.Lookup(name); taken {
		name += "_"
	}
	return name
}

// formatArgs writes a whole `args` mapping as one string.
func (d *document) formatArgs(args *yaml.Node, write func(jinja.Value) (string, error)) string {
	var values jinja.Value = &jinja.Dict{}
	if args.Kind == yaml.MappingNode {
		values = d.value(args, 0)
	} else if !isNull(args) {
		d.errorf(BadField, args, "`args` must be a mapping")
	}
	text, err := write(values)
	if err != nil {
		d.errorf(typecheck.TooLarge, args, "in `args`: %v", err)
	}
	return quote(text)
}

func (d *document) arguments(c *call, step binding.Signature, args *yaml.Node) {
	var otherNames []string
	if step.Name == "python" {
		otherNames = []string{"code", "expression"}
	}
	known := append(step.ParamNames(), otherNames...)
	if step.Name == "command" {
		known = append(known, "secrets")
	}
	unknownKey := BadField
	if step.Connects {
		// Without its `method` or its `cwd`, the call would do something else in the world than the file says.
		unknownKey = IgnoredArgument
	}
	f := d.fieldsWarning(unknownKey, args, "the `args` of "+step.Name, known)
	if step.Name == "command" {
		c.secrets = f.secrets()
	}
	for _, name := range otherNames {
		if f.values["expr"] == nil {
			f.values["expr"] = f.values[name]
		}
	}
	for _, param := range step.Params {
		if param.Required {
			f.require(param.Name)
		}
		if param.Kind.IsList() {
			if texts := f.listArgument(param); len(texts) > 0 {
				c.pass(param.Name, "["+strings.Join(texts, ", ")+"]")
			}
		} else if n := f.scalar(param.Name); n != nil {
			c.pass(param.Name, d.argument(param, n, d.text(n), 0))
			c.updates = c.updates || param.Name == "store_as"
		}
	}
	computes := step.Gives && !step.Effect
	if computes && !c.updates && !f.excused("store_as") {
		d.report(diag.Warning, BadField, c.at, "without `store_as`, what %s computes is thrown away", step.Name)
	}
}

func (f fields) secrets() (names []string) {
	for _, n := range f.list("secrets") {
		if f.isScalar(n, "secrets") && !slices.Contains(names, n.Value) {
			names = append(names, n.Value)
		}
	}
	return names
}

// separators join a name and its value in the lists that may be written as mappings.
var separators = map[binding.Kind]string{binding.Headers: ": ", binding.Variables: "="}

func (f fields) listArgument(param binding.Param) (texts []string) {
	n := f.values[param.Name]
	if separator := separators[param.Kind]; separator != "" && n != nil && n.Kind == yaml.MappingNode {
		for _, e := range f.entries(n, 0) {
			if param.Kind == binding.Variables && isNull(e.value) {
				texts = append(texts, f.argument(param, e.key, e.key.Value, 0))
			} else if f.isScalar(e.value, e.key.Value) {
				texts = append(texts, f.argument(param, e.value, e.key.Value+separator+e.value.Value, 0))
			}
		}
		return texts
	}
	for i, element := range f.list(param.Name) {
		if f.isScalar(element, param.Name) {
			texts = append(texts, f.argument(param, element, element.Value, i))
		}
	}
	if param.Required && n != nil && n.Kind == yaml.SequenceNode && len(n.Content) == 0 {
		f.errorf(BadField, n, "`%s` is empty: it takes %s", param.Name, param.Doc)
	}
	return texts
}

func (d *document) argument(param binding.Param, at *yaml.Node, text string, index int) string {
	if _, err := param.Kind.Read(text, index); err != nil {
		d.errorf(typecheck.BadBinding, at, "in `%s`: %v", param.Name, err)
	}
	return quote(text)
}

// test reads a case's `when`, which people also write in {{ }}.
func (d *document) test(when *yaml.Node) call {
	text := strings.TrimSpace(d.text(when))
	if inside, ok := strings.CutPrefix(text, "{{"); ok && strings.HasSuffix(inside, "}}") {
		text = strings.TrimSpace(strings.TrimSuffix(inside, "}}"))
	}
	c := call{at: d.span(when), handler: "test", fails: true}
	c.pass("condition", quote(text))
	if _, err := jinja.ParseExpr(text); err != nil {
		d.errorf(typecheck.BadBinding, when, "in `when`: %v", err)
	} else if truth := strings.ToLower(text); (truth == "true" || truth == "false") && text[1:] == truth[1:] {
		c.always, c.fails = truth, false
	}
	return c
}

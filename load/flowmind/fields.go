package flowmind

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/fgc/fgc/binding"
	"github.com/fgc/fgc/binding/jinja"
	"github.com/fgc/fgc/diag"
)

// fields is a mapping with known keys.
type fields struct {
	*document
	node   *yaml.Node
	what   string
	values map[string]*yaml.Node
	// excused has the keys whose absence has been explained already.
	excused func(key string) bool
}

// fields reads a mapping. A key that looks like a misspelling is an error, since FlowMind would pass over it in
// silence and do something else; any other unknown key is only a warning.
func (d *document) fields(n *yaml.Node, what string, known ...string) fields {
	return d.fieldsWarning(BadField, n, what, known)
}

// fieldsWarning is fields with another code for that warning.
func (d *document) fieldsWarning(code diag.Code, n *yaml.Node, what string, known []string) fields {
	var misspelt []string
	f := fields{d, n, what, map[string]*yaml.Node{}, func(key string) bool { return slices.Contains(misspelt, key) }}
	if n.Kind != yaml.MappingNode && !isNull(n) {
		d.errorf(BadField, n, "%s must be a mapping", what).Fix = binding.Choices(d.span(n), "", "keys", known)
		misspelt = known
		return f
	}
	entries := d.entries(n, 0)
	for _, e := range entries {
		f.values[e.key.Value] = e.value
	}
	for _, e := range entries {
		key := e.key.Value
		if slices.Contains(known, key) || key == "description" || strings.HasPrefix(key, "x-") || holdsAnchor(e.value) {
			continue
		}
		at := d.span(e.key)
		message := "`" + key + "` means nothing in " + what
		var problem *diag.Diagnostic
		switch near := diag.Nearest(key, known); {
		case near != "" && f.values[near] == nil:
			misspelt = append(misspelt, near)
			problem = d.report(diag.Error, BadField, at, "%s", message)
		case code == IgnoredArgument:
			problem = d.report(diag.Warning, code, at, "%s, so this file cannot be executed", message)
		default:
			problem = d.report(diag.Warning, code, at, "%s", message)
		}
		problem.Fix = binding.Choices(at, key, "keys", known)
	}
	return f
}

// holdsAnchor recognises the keys under which people park what they merge elsewhere.
func holdsAnchor(n *yaml.Node) bool {
	return n.Anchor != "" && n.Kind != yaml.ScalarNode || slices.ContainsFunc(n.Content, func(n *yaml.Node) bool { return n.Anchor != "" })
}

func (f fields) require(keys ...string) {
	for _, key := range keys {
		if isNull(f.values[key]) && !f.excused(key) {
			f.errorf(BadField, f.node, "%s needs `%s`", f.what, key)
		}
	}
}

// scalar is the key's value, or nil if it is absent, null or no scalar.
func (f fields) scalar(key string) *yaml.Node {
	n := f.values[key]
	if isNull(n) || !f.isScalar(n, key) {
		return nil
	}
	return n
}

func (d *document) isScalar(n *yaml.Node, key string) bool {
	if n.Kind != yaml.ScalarNode {
		problem := d.errorf(BadField, n, "`%s` must be text", key)
		if strings.HasPrefix(problem.Span.Source(), "{{") {
			problem.Fix = &diag.Fix{Title: "put it in quotes, or YAML reads `{{` as a mapping"}
		}
	}
	return n.Kind == yaml.ScalarNode
}

// text is what Python's str makes of a scalar: a bare yes is True.
func (d *document) text(n *yaml.Node) string {
	value := d.scalar(n)
	text, isText := value.(string)
	if !isText {
		text, _ = jinja.Literal(value) // a scalar is never too large
	}
	return text
}

func (f fields) list(key string) (elements []*yaml.Node) {
	n := f.values[key]
	if isNull(n) {
		return nil
	}
	if n.Kind != yaml.SequenceNode {
		f.errorf(BadField, n, "`%s` must be a list, with `- ` before each item", key)
		return nil
	}
	for _, element := range n.Content {
		elements = append(elements, f.follow(element, 0))
	}
	return elements
}

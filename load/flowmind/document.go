package flowmind

import (
	"errors"
	"fmt"
	"io"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/fgc/fgc/binding/jinja"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/typecheck"
)

// maxExpansion caps the bytes and values that are read once anchors are expanded.
const maxExpansion = 4 << 20

// maxProblems caps the errors, and apart from them the warnings, so that no flood of warnings can hide an error.
const maxProblems = 500

// document is a YAML file being read, and all that is wrong with it so far.
type document struct {
	// ignoresArgument says that an IgnoredArgument has been reported.
	ignoresArgument bool

	file       *diag.File
	runeStarts []int
	expansion  int
	problems   diag.List
	counts     map[diag.Severity]int
	// doubted has the scalars that have been warned of, which an alias may bring up again.
	doubted map[*yaml.Node]bool
}

func newDocument(file *diag.File) *document {
	return &document{file: file, counts: map[diag.Severity]int{}, doubted: map[*yaml.Node]bool{}}
}

func (d *document) report(severity diag.Severity, code diag.Code, at diag.Span, format string, args ...any) *diag.Diagnostic {
	problem := diag.Errorf(code, at, format, args...)
	problem.Severity = severity
	if d.expansion > maxExpansion {
		return &problem // what is missing from here on was not read
	}
	d.counts[severity]++
	// The first of these warnings is what stops a run, so it is kept however many others came before.
	stopsRuns := code == IgnoredArgument && !d.ignoresArgument
	d.ignoresArgument = d.ignoresArgument || stopsRuns
	if d.counts[severity] > maxProblems && !stopsRuns {
		return &problem
	} else if d.counts[severity] == maxProblems {
		problem.Message += fmt.Sprintf(" (this is %s %d, and no more are shown)", severity, maxProblems)
	}
	d.problems = append(d.problems, problem)
	return &d.problems[len(d.problems)-1]
}

func (d *document) errorf(code diag.Code, at *yaml.Node, format string, args ...any) *diag.Diagnostic {
	return d.report(diag.Error, code, d.span(at), format, args...)
}

// root parses the file, or returns nil.
func (d *document) root() *yaml.Node {
	for offset, r := range d.file.Text {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(d.file.Text[offset:], "\uFFFD") {
			at := diag.Span{File: d.file, Start: offset, End: offset + 1}
			d.report(diag.Error, BadYAML, at, "the file is not UTF-8 text").Fix = &diag.Fix{Title: "save it as UTF-8"}
			return nil
		}
		d.runeStarts = append(d.runeStarts, offset)
	}
	d.runeStarts = append(d.runeStarts, len(d.file.Text))

	var first, second yaml.Node
	// After CRLF the parser ties comments to other nodes. Lines and columns are the same without it.
	text := strings.ReplaceAll(strings.TrimPrefix(d.file.Text, diag.ByteOrderMark), "\r\n", "\n")
	masks := masksFor(text)
	decoder := yaml.NewDecoder(strings.NewReader(masks.apply(text)))
	err := decoder.Decode(&first)
	if err == nil {
		err = decoder.Decode(&second)
	}
	switch {
	case err == nil:
		d.errorf(BadYAML, &second, "a second document starts here; a file holds one flow")
	case !errors.Is(err, io.EOF):
		d.syntaxError(err)
	case len(first.Content) == 0:
		d.errorf(BadField, &first, "the file is empty; a flow has `name`, `entry` and `nodes`")
	default:
		masks.remove(&first)
		return first.Content[0]
	}
	return nil
}

func (d *document) syntaxError(err error) {
	cause, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		d.errorf(BadYAML, &yaml.Node{}, "%v", err)
		return
	}
	problem := d.errorf(BadYAML, &yaml.Node{Line: cause.Mark.Line, Column: cause.Mark.Column}, "%s", cause.Message)
	if context := cause.ContextMark; context.Line > 0 && context != cause.Mark {
		contextSpan := d.span(&yaml.Node{Line: context.Line, Column: context.Column})
		problem.Notes = []diag.Note{{Span: contextSpan, Message: cause.ContextMsg}}
	}
	_, value, _ := strings.Cut(d.file.Line(d.file.LineOf(problem.Span.Start)), ": ")
	switch value = strings.TrimSpace(value); {
	case strings.HasPrefix(problem.Span.Source(), "\t"):
		problem.Fix = &diag.Fix{Title: "indent with spaces: YAML does not allow tabs"}
	case strings.HasPrefix(value, "{{"), strings.HasPrefix(value, "{%"):
		problem.Fix = &diag.Fix{Title: "put the value in quotes, or YAML reads `{` as a mapping"}
	case strings.Contains(value, ": ") && !strings.ContainsAny(value[:1], `"'{[`):
		problem.Fix = &diag.Fix{Title: "put the value in quotes, or YAML reads its `: ` as another key"}
	}
}

// span covers a scalar that is written plainly, and otherwise the node's first line or so.
func (d *document) span(n *yaml.Node) diag.Span {
	const longest = 200
	line := min(max(n.Line, 1), d.file.LineCount())
	first := min(sort.SearchInts(d.runeStarts, d.file.LineStart(line))+max(n.Column-1, 0), len(d.runeStarts)-1)
	start := d.runeStarts[first]
	text, _, _ := strings.Cut(d.file.Text[start:d.runeStarts[min(first+longest, len(d.runeStarts)-1)]], "\n")
	text = strings.TrimSuffix(text, "\r")
	for _, quote := range []string{"", `"`, "'"} {
		if written := quote + n.Value + quote; n.Value != "" && strings.HasPrefix(text, written) {
			text = written
		}
	}
	return diag.Span{File: d.file, Start: start, End: start + len(text)}
}

// follow gives what an alias stands for. Past the limits it gives nothing, which ends every walk.
func (d *document) follow(n *yaml.Node, depth int) *yaml.Node {
	target := n
	if n.Kind == yaml.AliasNode {
		target = n.Alias
	}
	cost := 1 + len(target.Value) + len(target.Content)
	if depth >= jinja.MaxDepth {
		d.errorf(typecheck.TooLarge, n, "this nests more than %d levels deep, or holds itself", jinja.MaxDepth)
		cost = maxExpansion
	} else if d.expansion+cost > maxExpansion {
		d.errorf(typecheck.TooLarge, n, "with its anchors expanded, the file passes the limit of %d MiB", maxExpansion>>20)
	}
	d.expansion = min(d.expansion+cost, maxExpansion+1)
	if d.expansion > maxExpansion {
		return &yaml.Node{Kind: yaml.ScalarNode, Line: n.Line, Column: n.Column}
	}
	return target
}

// entry is a key of a mapping and its value, neither of them an alias.
type entry struct{ key, value *yaml.Node }

// entries lists a mapping as PyYAML does: what `<<` merges comes first, and a later entry overrides an earlier one.
func (d *document) entries(mapping *yaml.Node, depth int) []entry {
	var merged, own []entry
	seen := map[string]bool{}
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key := d.follow(mapping.Content[i], depth)
		value := d.follow(mapping.Content[i+1], depth)
		switch {
		case key.Kind != yaml.ScalarNode:
			d.errorf(BadYAML, key, "a key must be plain text; quote a value that starts with `{{`")
		case key.Value == "<<" && key.Style == 0:
			merged = append(merged, d.merge(value, depth+1)...)
		default:
			if seen[key.Value] {
				d.report(diag.Warning, BadField, d.span(key), "`%s` is given twice, and only this one counts", key.Value)
			}
			own = append(own, entry{key, value})
			seen[key.Value] = true
		}
	}
	d.expansion = min(d.expansion+len(merged), max(d.expansion, maxExpansion))
	return append(merged, own...)
}

func (d *document) merge(value *yaml.Node, depth int) (merged []entry) {
	sources := []*yaml.Node{value}
	if value.Kind == yaml.SequenceNode {
		sources = value.Content
	}
	for i := len(sources) - 1; i >= 0; i-- { // the first has the last word
		if source := d.follow(sources[i], depth); source.Kind == yaml.MappingNode {
			merged = append(merged, d.entries(source, depth)...)
		} else {
			d.errorf(BadYAML, source, "`<<` merges a mapping or a list of mappings")
		}
	}
	return merged
}

// value reads any node as data.
func (d *document) value(n *yaml.Node, depth int) jinja.Value {
	if n.Kind == yaml.ScalarNode {
		return d.scalar(n)
	}
	if n.Tag != "!!seq" && n.Tag != "!!map" {
		d.errorf(BadYAML, n, "the tag %s is not supported", n.Tag)
	}
	if n.Kind == yaml.SequenceNode {
		list := jinja.List{}
		for _, element := range n.Content {
			list = append(list, d.value(d.follow(element, depth+1), depth+1))
		}
		return list
	}
	dict := &jinja.Dict{}
	for _, e := range d.entries(n, depth+1) {
		key := d.scalar(e.key)
		if truth, isBool := key.(bool); isBool && !strings.EqualFold(e.key.Value, strconv.FormatBool(truth)) {
			d.doubt(e.key, fmt.Sprint("the key ", truth))
		}
		dict.Set(key, d.value(e.value, depth+1))
	}
	return dict
}

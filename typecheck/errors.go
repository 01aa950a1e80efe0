package typecheck

import (
	"fmt"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
)

// maxProblems keeps a file of nonsense from costing more than a model does.
const maxProblems = 500

// errorf reports an error. The caller may add notes or a fix to the result, but only until the next error is reported,
// which may move it.
func (c *checker) errorf(code diag.Code, at ast.Node, format string, args ...any) *diag.Diagnostic {
	switch {
	case len(c.problems) < maxProblems:
		c.problems = append(c.problems, diag.Errorf(code, at.Where(), format, args...))
		return &c.problems[len(c.problems)-1]
	case len(c.problems) == maxProblems:
		last := diag.Errorf(TooLarge, diag.Span{}, "only the first %d problems are shown", maxProblems)
		c.problems = append(c.problems, last)
	}
	return &diag.Diagnostic{}
}

// note points a diagnostic at a second place in the source.
func note(d *diag.Diagnostic, at ast.Node, message string) {
	d.Notes = append(d.Notes, diag.Note{Span: at.Where(), Message: message})
}

// advise returns a fix that only gives advice, and edits nothing.
func advise(format string, args ...any) *diag.Fix {
	return &diag.Fix{Title: fmt.Sprintf(format, args...)}
}

// insertAfter is the fix that adds text after a node.
func insertAfter(node ast.Node, text, title string) *diag.Fix {
	span := node.Where()
	span.Start = span.End
	return &diag.Fix{Title: title, Edits: []diag.Edit{{Span: span, Text: text}}}
}

// quote returns a node's text in backquotes, cut short if it is long or has several lines.
func quote(node ast.Node) string {
	const longest = 48
	text, _, cut := strings.Cut(node.Where().Source(), "\n")
	if cut || len(text) > longest {
		return fmt.Sprintf("`%.*s...`", longest, strings.TrimSpace(text))
	}
	return "`" + text + "`"
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// describe names an object with its kind, as in "block Charge".
func describe(object Object) string {
	var kind string
	switch object := object.(type) {
	case *Builtin, *unparsedName:
		kind = "the builtin"
	case *Const:
		kind = "constant"
	case *TypeName:
		kind = "type"
	case *Member:
		kind = "enum member"
	case *Field, *RecordField:
		kind = "field"
	case *Local:
		kind = "local"
	case *Func:
		kind = "func"
	case *Behaviour:
		kind = string(object.Decl.Kind)
	case *Property:
		kind = object.Decl.Keyword
	case *Law:
		kind = "law"
	case *Mark:
		kind = "mark"
	case *Scenario:
		kind = "scenario"
	case *Connection:
		kind = "connection"
	default:
		panic(fmt.Sprintf("typecheck: no description of a %T", object))
	}
	return kind + " " + object.Declared().Name
}

// formatType names a type for a message.
func formatType(t *machine.Type) string {
	if t.Kind == machine.Range && (t.Lo == t.Hi || t == anyInteger) {
		return "an integer"
	}
	return t.String()
}

// keywordOf returns the span of the keyword that opens a node.
func keywordOf(node ast.Node, keyword string) diag.Span {
	span := node.Where()
	span.End = min(span.End, span.Start+len(keyword))
	return span
}

// listKinds names kinds of behaviour for a message, as in "blocks, flows and actions".
func listKinds(kinds []ast.BehaviourKind) string {
	text := string(kinds[0]) + "s"
	for i, kind := range kinds[1:] {
		separator := ", "
		if i == len(kinds)-2 {
			separator = " and "
		}
		text += separator + string(kind) + "s"
	}
	return text
}

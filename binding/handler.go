package binding

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/typecheck"
)

// stepOf is the name after a block's `via`. It is empty if there is none, or if the name has a dot.
func stepOf(block *typecheck.Behaviour) string {
	if block.Via != nil {
		if name, ok := block.Via.Fun.(*ast.Ident); ok {
			return name.Name
		}
	}
	return ""
}

// texts is an argument of a block's binding as it is written: one text, or those of a list.
func texts(block *typecheck.Behaviour, name string) (found []string) {
	if block.Via == nil {
		return nil
	}
	for _, arg := range block.Via.Args {
		if arg.Name.Name != name {
			continue
		}
		ast.Inspect(arg.Value, func(n ast.Node) bool {
			if text, ok := n.(*ast.StringLit); ok {
				found = append(found, text.Value)
			}
			return true
		})
	}
	return found
}

// otherMethod matches the names that people try for an HTTP request that is no GET.
var otherMethod = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(https?[_.]?)?(post|put|patch|delete|head|request)$|^https?$`)
})

// Instead is the fix for the name of a handler that is none of those known. A step that does something else is never
// offered in its place, however alike their names are.
func Instead(at diag.Span, name, what string, known []string) *diag.Fix {
	if otherMethod().MatchString(name) {
		return &diag.Fix{Title: "no built-in step makes such a request: run a program that does with `command`"}
	}
	return Choices(at, name, what, known)
}

// NotBuiltIn warns of the bindings that look meant for a built-in step and name none: by their arguments, or by their
// name. Only a warning is right, since a Go program may register any handler. A name with a dot is plainly such a one.
func NotBuiltIn(model *typecheck.Model) (problems diag.List) {
	for _, block := range model.Behaviours {
		name := stepOf(block)
		if name == "" || slices.Contains(Names(), name) {
			continue
		}
		if len(block.Via.Args) == 0 && diag.Nearest(name, Names()) == "" && !strings.HasPrefix(name, "http") {
			continue
		}
		at := block.Via.Fun.Where()
		problem := diag.Errorf(typecheck.BadBinding, at, "`%s` is not built in, so only a Go program that registers it "+
			"can execute %s; if one does, a name with a dot, such as `my.%[1]s`, says so", name, block.Name)
		problem.Severity = diag.Warning
		problem.Fix = Instead(at, name, "built-in steps", Names())
		problems = append(problems, problem)
	}
	return problems
}

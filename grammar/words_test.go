package grammar

import (
	"reflect"
	"slices"
	"testing"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/internal/flowtest"
)

// The lists of words serve error recovery and the editor, so a valid model parses even when a word is missing from one.
// This test compares them with the model that uses the whole syntax, in both directions.
func TestWordListsMatchTheSyntax(t *testing.T) {
	file := flowtest.Files(t, "testdata/everything.flow")[0]
	tokens, _ := Scan(file)
	used := map[string]bool{}
	wordAt := map[int]string{}
	for _, token := range tokens {
		used[token.Text] = true
		wordAt[token.Start] = token.Text
	}
	listed := slices.Concat(ReservedWords, DeclarationWords, StatementWords, BindingWords, ClauseWords, IntentWords)
	for _, word := range listed {
		if !used[word] {
			t.Errorf("%s does not use `%s`", file.Name, word)
		}
	}
	if !slices.IsSorted(ReservedWords) {
		t.Error("ReservedWords is not sorted")
	}

	requireIn := func(name string, words []string, node ast.Node) {
		if word := wordAt[node.Where().Start]; !slices.Contains(words, word) {
			t.Errorf("`%s` opens a %T, but is not in %s", word, node, name)
		}
	}
	ast.Inspect(parseCleanly(t, file.Text), func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Scenario, *ast.Given, *ast.Match, *ast.Body:
			// The braces of a scenario or a match hold no ordinary statements, and nothing precedes the others' braces.
		case ast.Decl, ast.Stmt:
			if holdsBody(node) {
				requireIn("bodyWords", bodyWords, node)
			}
		case *ast.Clause:
			requireIn("ClauseWords", ClauseWords, node)
		case *ast.IntentEntry:
			requireIn("IntentWords", IntentWords, node)
		}
		if _, ok := node.(ast.Decl); ok {
			requireIn("DeclarationWords", DeclarationWords, node)
		}
		if opensWithWord(node) {
			requireIn("StatementWords", StatementWords, node)
			if bindsLocal(node) {
				requireIn("BindingWords", BindingWords, node)
			}
		}
		if _, ok := node.(*ast.Property); ok {
			requireIn("propertyWords", propertyWords, node)
		}
		return true
	})
}

// opensWithWord reports whether a node is a statement that begins with a keyword.
func opensWithWord(node ast.Node) bool {
	switch node.(type) {
	case *ast.Body, *ast.Assign, *ast.ExprStmt:
		return false
	case ast.Stmt:
		return true
	}
	return false
}

// bindsLocal reports whether a statement declares a local. Every kind but Let keeps that in a field called Var.
func bindsLocal(stmt ast.Node) bool {
	_, isLet := stmt.(*ast.Let)
	_, hasVar := reflect.TypeOf(stmt).Elem().FieldByName("Var")
	return isLet || hasVar
}

func holdsBody(parent ast.Node) (found bool) {
	ast.Inspect(parent, func(node ast.Node) bool {
		_, isBody := node.(*ast.Body)
		found = found || isBody
		return !found
	})
	return found
}

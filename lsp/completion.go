package lsp

import (
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/grammar"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

type items = []protocol.CompletionItem

var clausesOf = map[string]string{
	"block":  "reads writes when requires ensures patient idempotent key via using",
	"action": "reads writes when limit each",
	"flow":   "when limit concurrency each budget aborts on key",
}

func (s *server) completion(params *protocol.CompletionParams) items {
	c, ok := s.cursorAt(params.TextDocumentPositionParams)
	if !ok {
		return nil
	}
	at, ok := newSite(c)
	if !ok {
		return nil
	}
	all := at.completions()
	for i, item := range all {
		// A client that lists no kinds knows only those up to Reference.
		if s.client.completionKinds == nil && item.Kind > protocol.CompletionItemKindReference {
			all[i].Kind = protocol.CompletionItemKindValue
		}
	}
	return all
}

func words(list string) (all items) {
	for word := range strings.FieldsSeq(list) {
		all = append(all, protocol.CompletionItem{Label: word, Kind: protocol.CompletionItemKindKeyword})
	}
	return all
}

func named[T typecheck.Object](list []T) (all items) {
	for _, object := range list {
		_, kind := classOf(object)
		detail, _, _ := strings.Cut(signature(object), "\n")
		item := protocol.CompletionItem{Label: object.Declared().Name, Kind: kind, Detail: protocol.NewOptional(detail)}
		if doc := object.Declared().Doc; doc != "" {
			item.Documentation = protocol.String(doc)
		}
		all = append(all, item)
	}
	return all
}

func (s *site) completions() items {
	if s.back(0).Text == "." {
		return s.selectable()
	}
	if listed, ok := s.afterKeyword(); ok {
		return listed
	}
	startsItem := s.inside() == "{" && (s.startsLine || s.back(0).Text == "{" || s.back(0).Text == ";")
	clauses := clausesOf[s.keyword]
	switch {
	case len(s.open) == 0 && s.afterOperand() && s.back(0).Text != "}" && clauses != "":
		return words(clauses)
	case len(s.open) == 0 && s.startsLine:
		return words(strings.Join(grammar.DeclarationWords, " "))
	case s.keyword == "":
		return words("block flow action mark")
	case s.keyword == "intent" && startsItem:
		return words(strings.Join(grammar.IntentWords, " "))
	case s.wantsType():
		return append(named(s.model.TypeNames), append(named(s.model.Consts), words("bool data map set list bag")...)...)
	case s.keyword == "state" && s.afterOperand() && !s.startsLine:
		return words("owner append sealed world")
	case len(s.before) == 1 || slices.Contains([]string{"enum", "record", "connection", "intent"}, s.keyword) ||
		s.keyword == "state" && startsItem:
		return nil
	case startsItem:
		return append(s.statementWords(), s.values()...)
	}
	return slices.Concat(s.recordFields(), s.values(), words("true false none if forall exists count sum in implies"))
}

// afterKeyword completes the names that follow a keyword, in a list or alone.
func (s *site) afterKeyword() (listed items, ok bool) {
	n := 0
	for s.back(n).Text == "," && s.back(n+1).Kind == grammar.Name {
		n += 2
	}
	word := s.back(n).Text
	if s.back(n).Text == "(" && s.back(n+1).Text == "saw" {
		word = "mark"
	}
	header := len(s.open) == 0
	switch {
	case s.startsLine:
	case word == "mark" || word == "fail" || word == "catch":
		return named(s.model.Marks), true
	case slices.Contains(grammar.BindingWords, word):
		return nil, true
	case header && (word == "reads" || word == "writes"):
		return append(named(s.model.Fields), words("none")...), true
	case word == "visible" && s.keyword == "intent":
		return named(s.model.Fields), true
	case word == "by" && s.keyword == "intent" || word == "violation" && s.keyword == "scenario":
		return append(named(s.model.Properties), named(s.model.Behaviours)...), true
	case word == "owner" && s.keyword == "state" || (word == "after" || word == "before") && s.keyword == "law":
		return s.behaviours(ast.Block, ast.Action), true
	case header && word == "on":
		return words("crash"), true
	case header && word == "crash":
		return words("drop restart resume"), true
	case header && word == "using":
		return named(s.model.Connections), true
	case header && word == "key":
		return named(s.locals()), true
	case header && s.keyword == "scenario" && (word == "with" || word == ","):
		return slices.Concat(named(s.model.Consts), named(s.model.IDs()), words("concurrency crashes")), true
	case word == "expect" && s.keyword == "scenario":
		return append(words("some violation review limitation"), s.values()...), true
	}
	return nil, false
}

func (s *site) wantsType() bool {
	switch last := s.back(0).Text; {
	case last == "->" || s.keyword == "type" && len(s.before) > 2:
		return true
	case last == "[" && slices.Contains([]string{"map", "set", "list", "bag"}, s.back(1).Text):
		return true
	case last == "]":
		open := s.partner(len(s.before) - 1)
		return open > 0 && s.before[open-1].Text == "map"
	case last == ":":
		inParameters := len(s.open) == 1 && s.inside() == "(" && s.open[0] <= 3 && s.keyword != "const"
		return inParameters || s.inside() == "{" && (s.keyword == "state" || s.keyword == "record") ||
			s.back(2).Text == "let" || s.back(2).Text == "var"
	}
	return false
}

func (s *site) inFlowBody() bool { return (s.keyword == "flow" || s.keyword == "proc") && s.inBody() }

func (s *site) statementWords() items {
	const common = "let var if else for match either or choose mark return assert break continue"
	switch {
	case s.keyword == "scenario" && len(s.open) == 1:
		return words("given expect")
	case s.inFlowBody():
		return words(common + " while try catch defer fail")
	}
	return words(common + " fail")
}

func (s *site) behaviours(kinds ...ast.BehaviourKind) items {
	return named(slices.DeleteFunc(slices.Clone(s.model.Behaviours), func(b *typecheck.Behaviour) bool {
		return !slices.Contains(kinds, b.Decl.Kind)
	}))
}

// values lists what an expression here may mention.
func (s *site) values() items {
	all := slices.Concat(named(s.locals()), named(s.model.Consts), named(s.model.Funcs), named(s.model.TypeNames))
	for _, name := range s.model.TypeNames {
		if _, isEnum := name.Decl.(*ast.EnumDecl); isEnum {
			all = append(all, members(name.Type)...)
		}
	}
	all = append(all, words("len unique min max")...)
	if s.inFlowBody() {
		sealed := slices.DeleteFunc(slices.Clone(s.model.Fields), func(f *typecheck.Field) bool { return !f.Decl.Sealed })
		return slices.Concat(all, named(sealed), s.behaviours(ast.Block, ast.Proc))
	}
	all = slices.Concat(all, named(s.model.Fields), words("saw idle"))
	switch {
	case s.keyword == "scenario":
		return append(all, s.behaviours(ast.Flow, ast.Action)...)
	case s.keyword == "law" || s.keyword == "block" && !s.inBody():
		return append(all, words("old result")...)
	case s.keyword == "state":
		return append(all, words("any")...)
	}
	return all
}

// members lists an enum's members or a record's fields.
func members(t *machine.Type) (all items) {
	if t == nil {
		return nil
	}
	for _, name := range t.Members {
		all = append(all, protocol.CompletionItem{
			Label: name, Kind: protocol.CompletionItemKindEnumMember, Detail: protocol.NewOptional(t.Name),
		})
	}
	for _, f := range t.Fields {
		all = append(all, protocol.CompletionItem{
			Label: f.Name, Kind: protocol.CompletionItemKindField, Detail: protocol.NewOptional(f.Type.String()),
		})
	}
	return all
}

// selectable lists what may follow a dot.
func (s *site) selectable() items {
	t := s.typeEndingAt(len(s.before) - 2)
	switch {
	case t == nil:
		return nil
	case t.Kind == machine.List:
		return words("push pop remove clear")
	case t.Kind == machine.Set || t.Kind == machine.Bag:
		return words("add remove clear")
	}
	return members(t)
}

// recordFields lists the fields of the record being built, where an argument starts.
func (s *site) recordFields() items {
	if callee, _ := s.call(); isRecord(callee) && (s.back(0).Text == "(" || s.back(0).Text == ",") {
		return members(typeOf(callee))
	}
	return nil
}

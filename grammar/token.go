package grammar

import (
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// Kind is the class of a token.
type Kind uint8

// The kinds of token.
const (
	Name Kind = iota
	Reserved
	Number
	String
	Symbol
	// Invalid is text for which an error has been reported.
	Invalid
	// terminator is `;` or the end of a line that ends a statement.
	terminator
	endOfFile
)

// Token is a word, literal or symbol as it is written.
type Token struct {
	Text  string
	Start int
	Kind  Kind
	// StartsLine is set where no other token comes before this one on its line.
	StartsLine bool
	// unclosed marks a `(` or `[` that has no partner.
	unclosed bool
}

// End is the offset after the token.
func (t Token) End() int { return t.Start + len(t.Text) }

// The words of the language. Only ReservedWords cannot be names, and that list is sorted for a binary search.
var (
	ReservedWords = []string{
		"assert", "break", "catch", "choose", "continue", "defer", "either", "else", "exists", "fail", "false", "for",
		"forall", "if", "implies", "in", "leadsto", "let", "mark", "match", "none", "or", "return", "true", "try",
		"var", "when", "where", "while",
	}
	DeclarationWords = []string{
		"model", "import", "const", "type", "enum", "id", "record", "state", "func", "block", "flow", "proc", "action",
		"extern", "fair", "invariant", "settled", "stable", "reachable", "goal", "eventually", "law", "concurrency",
		"crashes", "serial", "scenario", "intent", "connection",
	}
	// StatementWords open a statement. Any other statement is an assignment or a call.
	StatementWords = []string{
		"let", "var", "if", "for", "while", "break", "continue", "assert", "match", "either", "choose", "mark",
		"return", "fail", "try", "defer", "given", "expect",
	}
	// BindingWords are always followed by the name of a new local. `count` and `sum` are not, as they may be names.
	BindingWords = []string{"let", "var", "for", "choose", "forall", "exists"}
	ClauseWords  = []string{
		"reads", "writes", "when", "requires", "ensures", "limit", "concurrency", "budget", "on", "key", "using",
		"via", "patient", "idempotent",
	}
	IntentWords = []string{"boundary", "risk", "failure", "harm", "visible", "adversary", "assume", "blindspot", "skip"}
)

// Groups of words by which the parser guesses what some text is before, or without, parsing it.
var (
	behaviourWords = []string{"block", "flow", "proc", "action"}
	propertyWords  = []string{"invariant", "settled", "stable", "reachable", "goal", "eventually"}
	// bodyWords open something with a body of statements, which is still parsed after an error in what precedes it.
	bodyWords = []string{"block", "flow", "proc", "action", "extern", "fair", "if", "for", "while", "either", "try"}
)

// IsName reports whether text can name something in a model.
func IsName(text string) bool {
	return text != "" && wordLength(text) == len(text) && !isDigit(text[0]) && !isReserved(text)
}

func isReserved(word string) bool {
	_, found := slices.BinarySearch(ReservedWords, word)
	return found
}

// is reports whether the token has one of the given texts.
func (t Token) is(texts ...string) bool { return slices.Contains(texts, t.Text) }

// describe names the token in a message.
func (t Token) describe() string {
	switch {
	case t.Kind == endOfFile:
		return "the end of the file"
	case t.Text == "":
		return "the end of the line"
	case t.Kind == String:
		return "a string"
	}
	return quote(t.Text)
}

// quote returns text in backquotes, cut short if it is long.
func quote(text string) string {
	const longest = 40
	return "`" + machine.ShortenBytes(text, longest, "...") + "`"
}

// endsStatement reports whether a statement that precedes the token must end there.
func (t Token) endsStatement() bool {
	return t.Kind == terminator || t.Kind == endOfFile || t.Text == "}"
}

// startsOperand reports whether an expression can begin with the token.
func (t Token) startsOperand() bool {
	return t.Kind == Name || t.Kind == Number || t.Kind == String ||
		t.is("(", "[", "{", "!", "-", "true", "false", "none", "if", "forall", "exists")
}

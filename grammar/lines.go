package grammar

import (
	"slices"

	"github.com/fgc/fgc/diag"
)

// terminate returns the tokens with a terminator wherever the end of a line ends a statement, much as Go inserts
// semicolons, and with a last token for the end of the file. A line goes on inside round or square brackets, after a
// token that invites more, and before a token that can only continue it.
func terminate(file *diag.File, written []Token) []Token {
	markUnclosed(file, written)
	tokens := make([]Token, 0, len(written)+min(len(written), file.LineCount())+1)
	brackets := 0
	braces := 0
	end := file.LineStart(1)
	for i, t := range written {
		if t.StartsLine && i > 0 && brackets == 0 {
			joined := invitesMore(written[i-1]) || continuesLine(written[i:], braces)
			if !joined || surelyDeclares(file, written[i:]) {
				tokens = append(tokens, Token{Kind: terminator, Start: end})
			}
		}
		switch t.Text {
		case "(", "[":
			if !t.unclosed {
				brackets++
			}
		case ")", "]":
			if !t.unclosed {
				brackets--
			}
		case "{":
			braces++
		case "}":
			braces = max(0, braces-1)
		case ";":
			t.Kind = terminator
		}
		tokens = append(tokens, t)
		end = t.End()
	}
	return append(tokens, Token{Kind: endOfFile, Start: end})
}

// markUnclosed finds the brackets with no partner, so that one of them does not join all the lines after it.
func markUnclosed(file *diag.File, tokens []Token) {
	var open []int
	for i := range tokens {
		t := &tokens[i]
		if t.StartsLine && surelyDeclares(file, tokens[i:]) {
			open = open[:0]
		}
		switch t.Text {
		case "(", "[", "{":
			t.unclosed = true
			open = append(open, i)
		case ")", "]":
			last := len(open) - 1
			t.unclosed = last < 0 || tokens[open[last]].Text == "{"
			if !t.unclosed {
				tokens[open[last]].unclosed = false
				open = open[:last]
			}
		case "}":
			// A `}` closes its `{`, and leaves every bracket that was opened since then without a partner.
			for len(open) > 0 {
				innermost := tokens[open[len(open)-1]]
				open = open[:len(open)-1]
				if innermost.Text == "{" {
					break
				}
			}
		}
	}
}

// invitesMore reports whether a statement cannot end with the given token.
func invitesMore(last Token) bool {
	return Precedence(last.Text) > 0 ||
		last.is("=", "+=", "-=", ":", ",", ".", "..", "..<", "->", "=>", "leadsto", "when", "where", "either", "or")
}

// continuesLine reports whether the tokens at the start of a line can only belong to the line before. braces is how
// many are open there.
func continuesLine(line []Token, braces int) bool {
	switch line[0].Text {
	case "&&", "||", "implies", "leadsto", "|>", "{", "else", "or", "catch", "where", "->":
		return true
	case "because", "unless":
		return tokenAt(line, 1).Kind == String
	case "caught":
		return tokenAt(line, 1).Text == "by"
	case "within", "with":
		return braces == 0
	}
	return false
}

// tokenAt returns tokens[i], or the end of the file if there are too few.
func tokenAt(tokens []Token, i int) Token {
	if i < len(tokens) {
		return tokens[i]
	}
	return Token{Kind: endOfFile}
}

// opensDeclaration reports whether tokens start as a declaration does, and as no statement or field can.
func opensDeclaration(tokens []Token) bool {
	first := tokens[0]
	second := tokenAt(tokens, 1)
	if first.Kind != Name || second.StartsLine && second.Text != "{" || !slices.Contains(DeclarationWords, first.Text) {
		return false
	}
	switch first.Text {
	case "state", "intent":
		return second.Text == "{"
	case "import":
		return second.Kind == String
	case "fair":
		return second.Kind == Name || second.Text == "mark"
	case "concurrency", "crashes":
		return second.Kind == Name || second.Kind == Number
	}
	return second.Kind == Name
}

// surelyDeclares is a stricter opensDeclaration: the tokens are at the margin, and cannot be the rest of an expression
// or of a header either.
func surelyDeclares(file *diag.File, tokens []Token) bool {
	first := tokens[0]
	if !atMargin(file, first) || !opensDeclaration(tokens) {
		return false
	}
	// `state {` may be the end of a condition and the start of its body, and `concurrency 2` may be a clause.
	if first.is("state", "intent") || first.is(ClauseWords...) {
		return false
	}
	// The first word may be a name that ends an expression, if the second can follow one.
	second := tokenAt(tokens, 1)
	return !second.is(ClauseWords...) && !second.is("within", "each", "aborts", "owner", "append", "sealed", "world")
}

// atMargin reports whether a token starts in the first column.
func atMargin(file *diag.File, t Token) bool {
	return t.StartsLine && (t.Start == file.LineStart(1) || file.Text[t.Start-1] == '\n')
}

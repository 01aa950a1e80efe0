package grammar

import (
	"slices"

	"github.com/fgc/fgc/diag"
)

// terminate puts a terminator wherever a line ends a statement, and one token for the end of the file.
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
		tokens, end = append(tokens, t), t.End()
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
			for closed := false; !closed && len(open) > 0; open = open[:len(open)-1] {
				closed = tokens[open[len(open)-1]].Text == "{"
			}
		}
	}
}

func invitesMore(last Token) bool {
	return Precedence(last.Text) > 0 ||
		last.is("=", "+=", "-=", ":", ",", ".", "..", "..<", "->", "=>", "leadsto", "when", "where", "either", "or")
}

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

func tokenAt(tokens []Token, i int) Token {
	if i < len(tokens) {
		return tokens[i]
	}
	return Token{Kind: endOfFile}
}

// opensDeclaration reports whether tokens start as a declaration does, and as no statement or field can.
func opensDeclaration(tokens []Token) bool {
	first, second := tokens[0], tokenAt(tokens, 1)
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

// surelyDeclares is stricter: these tokens are at the margin and cannot be the rest of an expression or header either.
func surelyDeclares(file *diag.File, tokens []Token) bool {
	second := tokenAt(tokens, 1)
	return atMargin(file, tokens[0]) && opensDeclaration(tokens) && !tokens[0].is("state", "intent") &&
		!second.is(ClauseWords...) && !second.is("within", "each", "aborts", "owner", "append", "sealed", "world") &&
		!tokens[0].is(ClauseWords...)
}

func atMargin(file *diag.File, t Token) bool {
	return t.StartsLine && (t.Start == file.LineStart(1) || file.Text[t.Start-1] == '\n')
}

package grammar

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
)

// Scan returns the tokens and comments of any text, broken or not, for tools that work on the text as written.
func Scan(file *diag.File) ([]Token, []ast.Comment) {
	s := scan(&reporter{file: file})
	return s.tokens, s.comments
}

// scanner splits a file into tokens and comments. It reports what is wrong and goes on, unless the file is too large or
// is not text.
type scanner struct {
	*reporter
	at       int  // the offset of the next byte
	newLine  bool // no token has been read on this line
	tokens   []Token
	comments []ast.Comment
}

func scan(r *reporter) *scanner {
	text := r.file.Text
	s := &scanner{reporter: r, at: r.file.LineStart(1), newLine: true}
	if len(text) > MaxFileSize {
		s.halt(CodeTooLarge, s.span(s.at, s.at), "the file has %d bytes; the limit is %d", len(text), MaxFileSize)
		return s
	}
	s.checkEncoding()
	if s.halted {
		return s
	}
	s.tokens = make([]Token, 0, min(len(text)/3, MaxTokens))
	for s.at < len(text) && !s.halted {
		s.step(text[s.at:])
	}
	return s
}

// checkEncoding halts at the first sign that the file is not UTF-8 text with LF or CRLF line endings.
func (s *scanner) checkEncoding() {
	text := s.file.Text
	for i, r := range text {
		switch {
		case r == 0 || r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD"):
			s.halt(CodeBadEncoding, s.span(i, i+1), "the file is not UTF-8 text").advise("save it as UTF-8")
			return
		case r == '\r' && i+1 < len(text) && text[i+1] != '\n' && text[i+1] != '\r':
			// Left alone, such a line would become part of the comment before it.
			s.halt(CodeBadEncoding, s.span(i, i+1), "a line ends in a carriage return alone").
				advise("save the file with LF or CRLF line endings")
			return
		}
	}
}

// step reads one token, comment or space. Here and below, rest is the text that is still to be read.
func (s *scanner) step(rest string) {
	switch c := rest[0]; {
	case c == ' ' || c == '\t' || c == '\r':
		s.at++
	case c == '\n':
		s.at++
		s.newLine = true
	case strings.HasPrefix(rest, "//"):
		s.comment(lineLength(rest))
	case strings.HasPrefix(rest, "/*"):
		s.blockComment(rest)
	case c == '#':
		s.report(CodeBadCharacter, s.ahead(1), "a comment starts with `//`, not `#`").replace("//")
		s.at += lineLength(rest)
	case c == '"' || c == '`':
		s.quoted(rest)
	case isDigit(c):
		s.number(rest)
	default:
		s.wordOrSymbol(rest)
	}
}

func (s *scanner) wordOrSymbol(rest string) {
	if n := wordLength(rest); n > 0 {
		kind := Name
		if isReserved(rest[:n]) {
			kind = Reserved
		}
		s.emit(kind, n)
	} else if n := symbolLength(rest); n > 0 {
		s.emit(Symbol, n)
	} else {
		s.stray(rest)
	}
}

// ahead returns the span of the next n bytes.
func (s *scanner) ahead(n int) diag.Span { return s.span(s.at, s.at+n) }

// emit reads the next n bytes as a token.
func (s *scanner) emit(kind Kind, n int) {
	if len(s.tokens) == MaxTokens {
		s.halt(CodeTooLarge, s.ahead(n), "the file has more than %d words and symbols", MaxTokens)
		return
	}
	s.tokens = append(s.tokens, Token{Text: s.file.Text[s.at : s.at+n], Start: s.at, Kind: kind, StartsLine: s.newLine})
	s.at += n
	s.newLine = false
}

// comment reads the next n bytes as a comment.
func (s *scanner) comment(n int) {
	s.comments = append(s.comments, ast.Comment{Span: s.ahead(n)})
	s.at += n
}

func (s *scanner) blockComment(rest string) {
	inside, _, closed := strings.Cut(rest[2:], "*/")
	if !closed {
		s.report(CodeUnclosed, s.ahead(2), "this comment is never closed").advise("end it with `*/`")
		s.emit(Invalid, len(rest))
		return
	}
	s.newLine = s.newLine || strings.Contains(inside, "\n")
	s.comment(len(inside) + len("/**/"))
}

// quoted reads "text" with Go's escapes, or `raw text`, which may span lines.
func (s *scanner) quoted(rest string) {
	mark := rest[0]
	for i := 1; i < len(rest) && (mark == '`' || rest[i] != '\n'); i++ {
		if rest[i] == mark {
			s.emit(String, i+1)
			return
		}
		if mark == '"' && rest[i] == '\\' && !strings.HasPrefix(rest[i+1:], "\n") {
			i++
		}
	}
	n := lineLength(rest)
	s.report(CodeUnclosed, s.ahead(n), "this string is never closed").advise("end it with " + string(mark))
	s.emit(Invalid, n)
}

// number reads an integer. It takes in all of `0x1f` or `1.5`, so that each gets one error.
func (s *scanner) number(rest string) {
	n := wordLength(rest)
	if n+1 < len(rest) && rest[n] == '.' && isDigit(rest[n+1]) {
		n += 1 + wordLength(rest[n+1:])
	}
	if strings.Trim(rest[:n], "0123456789") == "" {
		s.emit(Number, n)
		return
	}
	s.report(CodeBadNumber, s.ahead(n), "%s is not a number: numbers are whole and decimal", quote(rest[:n]))
	s.emit(Invalid, n)
}

// stray reports a character that starts no token.
func (s *scanner) stray(rest string) {
	r, n := utf8.DecodeRuneInString(rest)
	if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) {
		s.report(CodeBadCharacter, s.ahead(n), "the invisible character %U is not allowed here", r).
			edit("replace it with a space", s.ahead(n), " ")
		s.at += n
		return
	}
	if r == '\'' || r == '“' {
		line := rest[n:lineLength(rest)]
		if end := strings.IndexAny(line, "'”"); end >= 0 {
			_, closing := utf8.DecodeRuneInString(line[end:])
			n += end + closing
			s.report(CodeBadString, s.ahead(n), "a string takes straight double quotes").replace(`"` + line[:end] + `"`)
			s.emit(Invalid, n)
			return
		}
	}
	n = len(rest) - len(strings.TrimLeft(rest, string(r)))
	s.report(CodeBadCharacter, s.ahead(n), "the character %q has no meaning here", r)
	s.emit(Invalid, n)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// lineLength returns the number of bytes before the line's ending.
func lineLength(text string) int {
	line, _, _ := strings.Cut(text, "\n")
	return len(strings.TrimRight(line, "\r"))
}

// wordLength returns the length in bytes of the word or number that text starts with, or 0.
func wordLength(text string) int {
	for i, r := range text {
		ascii := r < utf8.RuneSelf
		switch {
		case r == '_' || unicode.IsLetter(r):
		case ascii && unicode.IsDigit(r):
		case !ascii && i > 0 && (unicode.IsDigit(r) || unicode.IsMark(r)):
			// Other scripts' digits, and combining marks, may continue a word but not start one.
		default:
			return i
		}
	}
	return len(text)
}

// symbolLength returns the length of the symbol that text starts with, or 0. Some of Go's are read too, so that the
// parser can say what to write in their place.
func symbolLength(text string) int {
	if strings.HasPrefix(text, "..<") {
		return 3
	}
	switch text[:min(2, len(text))] {
	case "||", "&&", "==", "!=", "<=", ">=", "+=", "-=", "->", "=>", "|>", "..", ":=", "++", "*=", "/=":
		return 2
	}
	if strings.IndexByte("()[]{},:;.?!=<>+-*/%&|", text[0]) >= 0 {
		return 1
	}
	return 0
}

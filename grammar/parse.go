// Package grammar turns the text of a .flow file into a syntax tree, and reports every syntax error in one pass.
//
// The shape of each declaration, clause and statement is a tagged struct that participle parses. Its first word picks
// the struct, so nothing is tried twice. Expressions, and the braces and lists where recovery happens, are functions
// that participle calls back.
//
// An error that leaves the meaning clear, such as `and` for `&&`, is reported and parsing goes on. Any other sets
// parser.failed: from then on the input looks ended, until the enclosing list skips to its next item.
package grammar

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
)

// Parse returns the tree of a file and its syntax errors, in source order. There is always a tree: where there is an
// error, it holds a BadDecl, a BadStmt or a BadExpr.
func Parse(file *diag.File) (*ast.File, diag.List) {
	r := &reporter{file: file}
	scanned := scan(r)
	tree := &ast.File{Source: file, Comments: scanned.comments}
	if !r.halted {
		p := &parser{reporter: r, tokens: terminate(file, scanned.tokens), comments: scanned.comments}
		p.lex, _ = lexer.Upgrade(&feed{tokens: p.tokens}) // A feed returns no error.
		p.rules = borrowRules(p)
		tree.Decls = p.declarations()
		p.rules.release()
	}
	if r.halted {
		tree.Decls = []ast.Decl{&ast.BadDecl{Span: tree.Where()}}
	}
	slices.SortStableFunc(r.errors, func(a, b diag.Diagnostic) int { return a.Span.Start - b.Span.Start })
	return tree, r.errors
}

// parser holds the state of parsing one file. Its methods that are named after a construct read one, starting at the
// next token, and return a node even after an error.
type parser struct {
	*reporter
	rules    *rules
	lex      *lexer.PeekingLexer // holds the cursor, which participle and the hand-written code both advance
	tokens   []Token             // what lex reads, with the details that participle's tokens lack
	comments []ast.Comment
	declared map[string]bool // the cache of declares

	// failed is set from an error until recovery has skipped to the next item. Meanwhile the input looks ended.
	failed bool
	// depth is how far down the tree the parser is, and deepest how far down the current expression reaches.
	depth, deepest int
	// bracesInDoubt is set when an error in this declaration may have hidden a brace.
	bracesInDoubt bool
	// misaligned is the first `{` of this declaration whose `}` is indented less than its own line. If a brace turns
	// out to be missing, this is the likeliest place.
	misaligned *Token
}

// cursor returns the index of the next token.
func (p *parser) cursor() int { return p.lex.Cursor() }

// stopped reports whether an error keeps the parser from reading on.
func (p *parser) stopped() bool { return p.failed || p.halted }

func (p *parser) peek() Token { return p.peekAt(0) }

// peekAt returns the token that comes n after the next one. Once the parser has stopped, that is the end of the file,
// so every loop ends without having to test for errors.
func (p *parser) peekAt(n int) Token {
	if i := p.cursor() + n; i < len(p.tokens) && !p.stopped() {
		return p.tokens[i]
	}
	return p.tokens[len(p.tokens)-1]
}

// next reads one token.
func (p *parser) next() Token {
	t := p.peek()
	if t.Kind != endOfFile {
		p.lex.Next()
	}
	return t
}

func (p *parser) at(text string) bool { return p.peek().Text == text }

// accept reads the next token if it has the given text, and reports whether it did.
func (p *parser) accept(text string) bool {
	found := p.at(text)
	if found {
		p.next()
	}
	return found
}

// expect reads a token that must have the given text.
func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.expected(quote(text))
	}
}

// skipLineEnds passes the terminators that stand for the end of a line, but not a `;`.
func (p *parser) skipLineEnds() {
	for p.peek().Kind == terminator && !p.at(";") {
		p.next()
	}
}

// lastEnd is the offset after the last token read.
func (p *parser) lastEnd() int { return p.tokens[max(0, p.cursor()-1)].End() }

// since spans from an offset to the last token read.
func (p *parser) since(start int) diag.Span { return p.span(start, max(start, p.lastEnd())) }

// descend goes one level down the tree. The caller must ascend.
func (p *parser) descend() {
	p.depth++
	p.reach(p.depth)
}

func (p *parser) ascend() { p.depth-- }

// reach records that the tree has a given depth, and halts if that is too much. Later phases recurse over the tree,
// and rely on this limit.
func (p *parser) reach(depth int) {
	p.deepest = max(p.deepest, depth)
	if depth > MaxDepth {
		p.halt(CodeTooDeep, p.spanOf(p.peek()), "this is nested or chained more than %d deep", MaxDepth).
			advise("split it into smaller funcs, procs or blocks")
	}
}

// declares reports whether the file gives its own meaning to a word that is a keyword only in some places. It guesses
// from the tokens alone, since the declaration may come later in the file.
func (p *parser) declares(word string) bool {
	if p.declared == nil {
		p.declared = map[string]bool{}
		for i, t := range p.tokens[1:] {
			before := p.tokens[i]
			if t.Kind == Name && (before.is(BindingWords...) || before.is(DeclarationWords...)) {
				p.declared[t.Text] = true
			}
			if before.Kind == Name && t.Text == ":" {
				p.declared[before.Text] = true
			}
		}
	}
	return p.declared[word]
}

// doc returns the text of the comments on the lines directly above the next token.
func (p *parser) doc() string {
	t := p.peek()
	if !t.StartsLine {
		return ""
	}
	byStart := func(c ast.Comment, start int) int { return c.Start - start }
	after, _ := slices.BinarySearchFunc(p.comments, t.Start, byStart)
	var texts []string
	below := t.Start
	for _, c := range slices.Backward(p.comments[:after]) {
		gap := p.file.Text[c.End:below]
		adjacent := strings.TrimSpace(gap) == "" && strings.Count(gap, "\n") <= 1
		followsCode := p.cursor() > 0 && p.file.LineOf(c.Start) == p.file.LineOf(p.lastEnd())
		if followsCode || !adjacent {
			break
		}
		texts = append(texts, commentText(c.Source()))
		below = c.Start
	}
	slices.Reverse(texts)
	return strings.Join(texts, "\n")
}

// commentText strips a comment of its markers.
func commentText(comment string) string {
	if text, isLine := strings.CutPrefix(comment, "//"); isLine {
		return strings.TrimRight(strings.TrimPrefix(text, " "), " \t")
	}
	lines := strings.Split(strings.Trim(comment[2:len(comment)-2], "*"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(strings.TrimSpace(line), "* ")
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

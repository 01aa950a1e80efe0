package grammar

import (
	"errors"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/fgc/fgc/ast"
)

// The parts of a tagged struct that a hand-written function parses. participle picks the function by the type of the
// field, so each has a type of its own; borrowRules pairs them up.
type (
	nameRule   interface{ ast.Expr }
	textRule   interface{ ast.Expr }
	exprRule   interface{ ast.Expr }
	typeRule   interface{ ast.Expr }
	domainRule interface{ ast.Expr }
	bodyRule   interface{ ast.Stmt }
	paramsRule any
)

func ident(n nameRule) *ast.Ident { return as[*ast.Ident](n) }

func text(t textRule) *ast.StringLit { return as[*ast.StringLit](t) }

func body(b bodyRule) *ast.Body { return as[*ast.Body](b) }

func params(p paramsRule) []*ast.Param { return as[[]*ast.Param](p) }

func idents(names []nameRule) (all []*ast.Ident) {
	for _, name := range names {
		all = append(all, ident(name))
	}
	return all
}

// as returns the node that a part holds, or the zero value if the part is absent.
func as[T any](part any) T {
	value, _ := part.(T)
	return value
}

// rules holds a participle parser for each tagged struct, built on first use. participle gives a callback nothing
// but the lexer, so each set is bound to the one parser that has borrowed it.
type rules struct {
	user    *parser
	options []participle.Option
	built   map[reflect.Type]any
}

var (
	// idleRules keeps the sets that no parser is using, since building a rule costs far more than matching it.
	idleRules sync.Pool
	// errReported makes participle give up on a rule after a callback has reported an error.
	errReported = errors.New("already reported")
)

// borrowRules returns a set of rules that calls back into p, until it is released.
func borrowRules(p *parser) *rules {
	r, reused := idleRules.Get().(*rules)
	if !reused {
		r = &rules{built: map[reflect.Type]any{}}
		r.options = []participle.Option{
			participle.UseLookahead(0),
			callback(r, func(p *parser) nameRule { return p.name() }),
			callback(r, func(p *parser) textRule { return p.text() }),
			callback(r, func(p *parser) exprRule { return p.expr() }),
			callback(r, func(p *parser) typeRule { return p.typ() }),
			callback(r, func(p *parser) domainRule { return p.domain() }),
			callback(r, func(p *parser) bodyRule { return p.body() }),
			callback(r, func(p *parser) paramsRule { return p.params() }),
		}
	}
	r.user = p
	return r
}

func (r *rules) release() {
	r.user = nil
	idleRules.Put(r)
}

// callback has participle call parse for each field of type T. participle may be working on a copy of the lexer, so the
// parser reads from that copy for the length of the call.
func callback[T any](r *rules, parse func(*parser) T) participle.Option {
	return participle.ParseTypeWith(func(lex *lexer.PeekingLexer) (T, error) {
		p := r.user
		outer := p.lex
		p.lex = lex
		part := parse(p)
		p.lex = outer
		if p.stopped() {
			return part, errReported
		}
		return part, nil
	})
}

// match parses the tagged struct G. After an error its fields may be empty.
func match[G any](p *parser) *G {
	if p.stopped() {
		return new(G)
	}
	rule, built := p.rules.built[reflect.TypeFor[G]()].(*participle.Parser[G])
	if !built {
		rule = participle.MustBuild[G](p.rules.options...)
		p.rules.built[reflect.TypeFor[G]()] = rule
	}
	parsed, err := rule.ParseFromLexer(p.lex, participle.AllowTrailing(true))
	if err != nil && !p.stopped() {
		p.expected(expectedWords(err))
	}
	return parsed
}

// expectation matches the words that one of participle's errors says were expected.
var expectation = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\(expected \(?("[^"]+"(?: \| "[^"]+")*)[^"]`)
})

// expectedWords takes the first term from participle's message, which goes on to quote the rest of the rule.
func expectedWords(err error) string {
	found := expectation().FindStringSubmatch(err.Error())
	if found == nil {
		return "something else"
	}
	return strings.NewReplacer(`"`, "`", " | ", " or ").Replace(found[1])
}

// feed hands tokens to participle, whose rules match them by their text.
type feed struct {
	tokens []Token
	read   int
}

// Next implements lexer.Lexer.
func (f *feed) Next() (lexer.Token, error) {
	t := f.tokens[f.read]
	if t.Kind == endOfFile {
		return lexer.Token{Type: lexer.EOF}, nil
	}
	f.read++
	return lexer.Token{Type: lexer.TokenType(t.Kind), Value: t.Text}, nil
}

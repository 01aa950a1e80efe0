package audit

import (
	"regexp"
	"sync"
)

// pattern is a regular expression that is compiled on first use, so that other commands do not pay for it as they start.
type pattern struct {
	source   string
	compiled func() *regexp.Regexp
}

func newPattern(source string) *pattern {
	return &pattern{source, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })}
}

func (p *pattern) String() string { return p.source }

func (p *pattern) MatchString(text string) bool { return p.compiled().MatchString(text) }

func (p *pattern) ReplaceAllString(text, with string) string {
	return p.compiled().ReplaceAllString(text, with)
}

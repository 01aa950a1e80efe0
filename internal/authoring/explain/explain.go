// Package explain documents the diagnostics' codes. The text is in codes/*.md, under a `## code` heading each.
package explain

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/fgc/fgc/diag"
)

//go:embed codes/*.md
var pages embed.FS

// Entry documents one code.
type Entry struct {
	Code    diag.Code
	Summary string // one line
	// Markdown starts with the summary. Its first flow example raises the code, and any later one is correct.
	Markdown string
}

// All returns the entries, sorted by code.
func All() []Entry { return slices.Clone(entries()) }

// Lookup finds the entry for a code, with or without the brackets that a diagnostic puts around it.
func Lookup(code string) (Entry, bool) {
	wanted := diag.Code(strings.ToLower(strings.Trim(code, "[] ")))
	if i := slices.IndexFunc(entries(), func(e Entry) bool { return e.Code == wanted }); i >= 0 {
		return entries()[i], true
	}
	return Entry{}, false
}

// Text is the entry for a terminal, with its examples indented.
func (e Entry) Text() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: ", e.Code)
	inExample := false
	for line := range strings.Lines(e.Markdown) {
		switch {
		case strings.HasPrefix(line, "```"):
			inExample = !inExample
		case inExample && line != "\n":
			out.WriteString("    " + line)
		default:
			out.WriteString(line)
		}
	}
	return out.String()
}

var entries = sync.OnceValue(func() (all []Entry) {
	// Reading what is embedded cannot fail.
	names, _ := fs.Glob(pages, "codes/*.md")
	for _, name := range names {
		page, _ := pages.ReadFile(name)
		for _, section := range strings.Split("\n"+strings.ReplaceAll(string(page), "\r\n", "\n"), "\n## ")[1:] {
			code, text, _ := strings.Cut(section, "\n")
			text = strings.TrimSpace(text) + "\n"
			summary, _, _ := strings.Cut(text, "\n")
			all = append(all, Entry{diag.Code(code), summary, text})
		}
	}
	slices.SortFunc(all, func(a, b Entry) int { return cmp.Compare(a.Code, b.Code) })
	return all
})

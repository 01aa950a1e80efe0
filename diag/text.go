package diag

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Sorted returns the diagnostics by file and position, each once. Those with no place come first.
func (l List) Sorted() List {
	compare := func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Span.fileName(), b.Span.fileName()), cmp.Compare(a.Span.Start, b.Span.Start),
			cmp.Compare(a.Code, b.Code), cmp.Compare(a.Message, b.Message))
	}
	sorted := slices.Clone(l)
	slices.SortStableFunc(sorted, compare)
	return slices.CompactFunc(sorted, func(a, b Diagnostic) bool { return compare(a, b) == 0 })
}

// Err is the list's text as an error, or nil if it holds only warnings.
func (l List) Err() error {
	if !l.HasErrors() {
		return nil
	}
	return errors.New(strings.TrimSuffix(l.Text(false), "\n"))
}

// String is the diagnostic's first line.
func (d Diagnostic) String() string { return d.headline(plain) }

// Text renders each diagnostic with its source line, notes and fix; in ANSI colours if colour is set.
func (l List) Text(colour bool) string {
	paint := plain
	if colour {
		paint = ansi
	}
	var out strings.Builder
	for _, d := range l {
		fmt.Fprintln(&out, d.headline(paint))
		out.WriteString(excerpt(d.Span, func(carets string) string { return paint(d.Severity.style(), carets) }))
		for _, note := range d.Notes {
			fmt.Fprintf(&out, "  %s\n", printable(note.Span.prefix()+note.Message))
		}
		if d.Fix != nil {
			fmt.Fprintf(&out, "  %s %s\n", paint(green, "fix:"), printable(d.Fix.Title))
		}
	}
	return out.String()
}

func (d Diagnostic) headline(paint painter) string {
	label := ""
	if d.Severity == Warning {
		label = paint(yellow, "warning:") + " "
	}
	return printable(d.Span.prefix()) + label + paint(bold, printable(d.Message)) + " [" + string(d.Code) + "]"
}

type painter func(style, text string) string

const bold, red, green, yellow = "1", "31", "32", "33"

func plain(_, text string) string    { return text }
func ansi(style, text string) string { return "\x1b[" + style + "m" + text + "\x1b[0m" }

func (s Severity) style() string {
	if s == Warning {
		return yellow
	}
	return red
}

func (s Span) fileName() string {
	if s.File == nil {
		return ""
	}
	return s.File.Name
}

func (s Span) prefix() string {
	if s.File == nil {
		return ""
	}
	return s.Location() + ": "
}

// excerptReach is how many characters of a long line are shown on each side of a span's start.
const excerptReach = 120

// excerpt is the span's first line, with carets under it.
func excerpt(span Span, paint func(string) string) string {
	if span.File == nil {
		return ""
	}
	number := span.File.LineOf(span.Start)
	line := span.File.Line(number)
	start := min(max(span.Start-span.File.LineStart(number), 0), len(line))
	const enough = (excerptReach + 1) * utf8.UTFMax // bytes, of a line that may be a whole file
	before := []rune(line[max(0, start-enough):start])
	rest := []rune(line[start:min(len(line), start+enough)])
	if len(before) > excerptReach {
		before = append([]rune("..."), before[len(before)-excerptReach:]...)
	}
	if len(rest) > excerptReach {
		rest = append(rest[:excerptReach], []rune("...")...)
	}
	marked := rest[:min(len(rest), utf8.RuneCountInString(span.Source()))]
	label := fmt.Sprintf("%5d", number)
	return fmt.Sprintf("%s | %s\n%*s | %*s%s\n", label, printable(string(before)+string(rest)),
		len(label), "", cells(before), "", paint(strings.Repeat("^", max(1, cells(marked)))))
}

const tabStop = "    "

// cells is how wide text is on a terminal, once it is printable.
func cells(text []rune) (width int) {
	for _, r := range text {
		switch {
		case r == '\t':
			width += len(tabStop)
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul):
			width += 2
		case !unicode.Is(unicode.Mn, r):
			width++
		}
	}
	return width
}

// printable keeps a model's text from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\t", tabStop))
}

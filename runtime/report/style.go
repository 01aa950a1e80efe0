package report

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Style says how text is printed. The zero Style is plain.
type Style struct {
	Colour bool
	// Dir is the root file's folder, which is put before each file's name so that a terminal can open it.
	Dir string
}

// Colour is an ANSI colour or weight.
type Colour string

// The colours.
const (
	Plain  Colour = ""
	Bold   Colour = "1"
	Dim    Colour = "2"
	Red    Colour = "1;31"
	Green  Colour = "1;32"
	Yellow Colour = "1;33"
	Cyan   Colour = "36"
)

// IsTerminal reports whether a file is a terminal that takes ANSI escapes.
func IsTerminal(f *os.File) bool {
	// The old Windows console prints escapes as they are, unless a program that cannot be portable asks otherwise.
	if os.Getenv("TERM") == "dumb" || runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == "" {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

// Paint makes text harmless, and colours it.
func (s Style) Paint(colour Colour, text string) string {
	text = Harmless(text)
	if !s.Colour || colour == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(colour) + "m" + text + "\x1b[0m"
}

// Where formats a place as file:line.
func (s Style) Where(p Place) string {
	if p.File == "" {
		return ""
	}
	file := filepath.FromSlash(p.File)
	if !filepath.IsAbs(file) {
		file = filepath.Join(s.Dir, file)
	}
	return file + ":" + strconv.Itoa(p.Line)
}

// Harmless escapes the characters with which a model's text could move the cursor, forge a line or reorder one.
func Harmless(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			escaped := strconv.QuoteRuneToASCII(r)
			b.WriteString(strings.Trim(escaped, "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Count formats a number with its noun: "1 state", "12,345 states".
func Count[N int | int64](n N, noun string) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	switch {
	case n == 1:
		return digits + " " + noun
	case strings.HasSuffix(noun, "y"):
		return digits + " " + strings.TrimSuffix(noun, "y") + "ies"
	case strings.HasSuffix(noun, "ch"):
		return digits + " " + noun + "es"
	}
	return digits + " " + noun + "s"
}

// Bytes formats an amount of memory.
func Bytes(n int64) string {
	if n >= 1<<30 {
		return fmt.Sprintf("%.1f GiB", float64(n)/(1<<30))
	}
	return fmt.Sprintf("%.1f MiB", float64(n)/(1<<20))
}

// width is the number of columns that text takes in a terminal, near enough for tables.
func width(text string) int {
	n := 0
	for _, r := range text {
		switch {
		case r < utf8.RuneSelf:
			n++
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul):
			n += 2
		case !unicode.Is(unicode.Mn, r):
			n++
		}
	}
	return n
}

// Cell is text in a table.
type Cell struct {
	Colour Colour
	Text   string
}

func (c Cell) width() int { return width(Harmless(c.Text)) }

// widestColumn keeps one long cell from pushing every row to the right.
const widestColumn = 48

// Table aligns rows of cells, and leaves out columns that are empty.
func (s Style) Table(indent string, rows [][]Cell) string {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], min(cell.width(), widestColumn))
		}
	}
	var b strings.Builder
	for _, row := range rows {
		line := indent
		for i, cell := range row {
			if widths[i] > 0 {
				padding := 2 + max(0, widths[i]-cell.width())
				line += s.Paint(cell.Colour, cell.Text) + strings.Repeat(" ", padding)
			}
		}
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return b.String()
}

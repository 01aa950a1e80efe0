package jinja

import (
	"cmp"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

var specPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:(.)?([<>=^]))?([-+ ]?)(#?)(0?)(\d{0,3})([,_]?)(?:\.(\d{1,3}))?([bdeEfFgGosxX%]?)$`)
})

// formatSpec is what follows the colon in a place of Python's str.format, as in {:>10,.2f}.
type formatSpec struct {
	text                        string
	fill, align, sign, grouping string
	prefixed, zeros             bool
	width                       int
	precision                   int // -1 if there is none
	verb                        string
}

// bases has the base of each verb for integers.
var bases = map[string]int{"b": 2, "o": 8, "d": 10, "x": 16, "X": 16}

func parseFormatSpec(text string) formatSpec {
	parts := specPattern().FindStringSubmatch(text)
	if parts == nil {
		failf("the format `{:%.40s}` is not supported", text)
	}
	s := formatSpec{
		text: text, fill: parts[1], align: parts[2], sign: parts[3], prefixed: parts[4] != "", zeros: parts[5] != "",
		grouping: parts[7], verb: parts[9],
	}
	s.width, _ = strconv.Atoi(cmp.Or(parts[6], "0"))
	s.precision, _ = strconv.Atoi(cmp.Or(parts[8], "-1"))
	if s.zeros {
		s.fill = cmp.Or(s.fill, "0")
	}
	base := bases[s.verb]
	switch {
	case base > 0 && s.precision >= 0, base == 0 && s.prefixed, base > 0 && base != 10 && s.grouping == ",",
		s.verb == "s" && s.isForNumbers():
		failf("the format `{:%.40s}` is not supported", text)
	}
	return s
}

func (s formatSpec) isForNumbers() bool {
	return s.sign != "" || s.grouping != "" || s.align == "=" || s.verb != "" && s.verb != "s"
}

// format is Python's format(v, spec).
func (e *env) format(v Value, s formatSpec) string {
	text, isText := v.(string)
	n, isInteger := integer(v)
	switch {
	case s.text == "":
		return e.text(v)
	case isText && !s.isForNumbers():
		if s.precision >= 0 && s.precision < utf8.RuneCountInString(text) {
			text = string([]rune(text)[:s.precision])
		}
		return s.pad("", text, cmp.Or(s.align, "<"))
	case isInteger && (bases[s.verb] > 0 || s.verb == "" && s.precision < 0):
		return s.integer(n)
	case isNumber(v) && bases[s.verb] == 0 && s.verb != "s" && (s.verb != "" || !isInteger):
		return s.float(toFloat(v))
	}
	failf("the format `{:%s}` does not fit %.40s, which is %s", s.text, e.repr(v), TypeName(v))
	return ""
}

func (s formatSpec) integer(n *big.Int) string {
	base := cmp.Or(bases[s.verb], 10)
	digits := new(big.Int).Abs(n).Text(base)
	if s.verb == "X" {
		digits = strings.ToUpper(digits)
	}
	prefix := s.signOf(n.Sign() < 0)
	if base == 10 {
		return s.number(prefix, digits, "", 3)
	}
	if s.prefixed {
		prefix += "0" + s.verb
	}
	return s.number(prefix, digits, "", 4)
}

func (s formatSpec) float(f float64) string {
	magnitude := math.Abs(f)
	precision := s.precision
	if precision < 0 {
		precision = 6
	}
	var text string
	switch s.verb {
	case "":
		text = shortFloat(magnitude, s.precision)
	case "%":
		text = strconv.FormatFloat(100*magnitude, 'f', precision, 64) + "%"
	case "F":
		text = strconv.FormatFloat(magnitude, 'f', precision, 64)
	default:
		text = strconv.FormatFloat(magnitude, s.verb[0], precision, 64)
	}
	rest := strings.TrimLeft(text, "0123456789")
	return s.number(s.signOf(math.Signbit(f)), strings.TrimSuffix(text, rest), rest, 3)
}

// shortFloat writes a float for a place with no verb. It never looks like an integer.
func shortFloat(f float64, precision int) string {
	if precision < 0 {
		return floatRepr(f)
	}
	text := strconv.FormatFloat(f, 'g', precision, 64)
	switch {
	case strings.ContainsAny(text, ".e"):
		return text
	case len(text) < precision:
		return text + ".0"
	}
	rounded, _ := strconv.ParseFloat(text, 64)
	return strconv.FormatFloat(rounded, 'e', -1, 64)
}

func (s formatSpec) signOf(negative bool) string {
	if negative {
		return "-"
	}
	return strings.TrimPrefix(s.sign, "-")
}

// number groups the digits before the point, and pads the whole. Leading zeros are grouped as digits are.
func (s formatSpec) number(prefix, digits, rest string, groupSize int) string {
	align := cmp.Or(s.align, ">")
	if s.zeros && s.align == "" {
		align = "="
	}
	if s.grouping == "" {
		return s.pad(prefix, digits+rest, align)
	}
	groupedLength := func() int { return len(digits) + (len(digits)-1)/groupSize }
	for s.fill == "0" && align == "=" && len(prefix)+groupedLength()+len(rest) < s.width {
		digits = "0" + digits
	}
	var grouped strings.Builder
	for i, digit := range digits {
		if i > 0 && (len(digits)-i)%groupSize == 0 {
			grouped.WriteString(s.grouping)
		}
		grouped.WriteRune(digit)
	}
	return s.pad(prefix, grouped.String()+rest, align)
}

func (s formatSpec) pad(prefix, text, align string) string {
	missing := max(0, s.width-len(prefix)-utf8.RuneCountInString(text))
	fill := func(count int) string { return strings.Repeat(cmp.Or(s.fill, " "), count) }
	switch align {
	case "<":
		return prefix + text + fill(missing)
	case "^":
		return fill(missing/2) + prefix + text + fill(missing-missing/2)
	case "=":
		return prefix + fill(missing) + text
	}
	return fill(missing) + prefix + text
}

package flowmind

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/fgc/fgc/binding/jinja"
	"github.com/fgc/fgc/diag"
)

// The numbers of YAML 1.1 as PyYAML has them: 010 is octal, 1:30 is in base 60, and 1e3 is text.
var (
	intPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[-+]?(0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(:[0-5]?\d)*)$`)
	})
	floatPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(([-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)([eE][-+]\d+)?|[-+]?\d[\d_]*(:[0-5]?\d)+\.[\d_]*|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)
	})
)

const maxDigits = 1000

// tagOf is the type that PyYAML gives a scalar, except that a date stays text.
func tagOf(n *yaml.Node) string {
	switch {
	case n.Style&yaml.TaggedStyle != 0:
		return n.Tag
	case n.Style != 0:
		return "!!str"
	case intPattern().MatchString(n.Value):
		return "!!int"
	case floatPattern().MatchString(n.Value):
		return "!!float"
	}
	switch n.Value {
	case "", "~", "null", "Null", "NULL":
		return "!!null"
	case "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON",
		"no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return "!!bool"
	}
	return "!!str"
}

func isNull(n *yaml.Node) bool { return n == nil || n.Kind == yaml.ScalarNode && tagOf(n) == "!!null" }

func (d *document) scalar(n *yaml.Node) jinja.Value {
	tag := tagOf(n)
	digits := strings.ReplaceAll(n.Value, "_", "")
	switch tag {
	case "!!str", "!!timestamp":
		return n.Value
	case "!!null":
		return nil
	case "!!bool":
		switch strings.ToLower(n.Value) {
		case "yes", "true", "on":
			return true
		case "no", "false", "off":
			return false
		}
	case "!!int":
		if number, ok := readInt(digits); ok {
			d.doubtNumber(n, number)
			return number
		}
	case "!!float":
		if number, ok := readFloat(digits); ok {
			d.doubtNumber(n, number)
			return number
		}
	default:
		d.errorf(BadYAML, n, "the tag %s is not supported", tag)
		return ""
	}
	d.errorf(BadYAML, n, "`%.40s` is no %s that JSON can hold; quote it if it is text", n.Value, tag[2:])
	return ""
}

// doubtNumber warns of what YAML takes for a number and people for a code or a time: 01234, 12:30.
func (d *document) doubtNumber(n *yaml.Node, number jinja.Value) {
	unsigned := strings.TrimLeft(n.Value, "+-")
	hasLeadingZero := len(unsigned) > 1 && unsigned[0] == '0' && strings.Contains("0123456789_", unsigned[1:2])
	if hasLeadingZero || strings.Contains(unsigned, ":") {
		d.doubt(n, fmt.Sprint("the number ", number))
	}
}

// doubt warns that a scalar may not mean what it seems to, unless a tag says so.
func (d *document) doubt(n *yaml.Node, meaning string) {
	if d.doubted[n] || n.Style&yaml.TaggedStyle != 0 {
		return
	}
	d.doubted[n] = true
	at := d.span(n)
	problem := d.report(diag.Warning, BadYAML, at, "YAML reads `%.40s` as %.60s; quote it if it is text", n.Value, meaning)
	if at.Source() == n.Value {
		problem.Fix = diag.Replace(at, strconv.Quote(n.Value))
	}
}

func readInt(text string) (*big.Int, bool) {
	if len(text) > maxDigits {
		return nil, false
	}
	total := new(big.Int)
	for i, place := range strings.Split(text, ":") {
		number, ok := new(big.Int).SetString(place, min(i, 1)*10) // only the first place has a prefix
		if !ok {
			return nil, false
		}
		total.Add(total.Mul(total, big.NewInt(60)), number.Abs(number))
	}
	if strings.HasPrefix(text, "-") {
		total.Neg(total)
	}
	return total, true
}

func readFloat(text string) (total float64, ok bool) {
	for place := range strings.SplitSeq(text, ":") {
		number, err := strconv.ParseFloat(place, 64)
		if err != nil {
			return 0, false
		}
		total = total*60 + math.Abs(number)
	}
	if strings.HasPrefix(text, "-") {
		total = -total
	}
	return total, !math.IsInf(total, 0) && !math.IsNaN(total)
}

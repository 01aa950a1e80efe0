package steps

import (
	"math/big"
	"net/url"
	"strings"

	"github.com/fgc/fgc/binding"
	"github.com/fgc/fgc/binding/jinja"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/typecheck"
)

// connection is a declared connection with its secret, if it has one.
type connection struct {
	binding.Connection
	value string
}

type connections []connection

func connect(block *typecheck.Behaviour, getenv func(string) string) (all connections, problems diag.List) {
	for _, declared := range block.Using {
		var c connection
		c.Connection, _ = binding.ReadConnection(declared)
		if c.Secret != "" {
			c.value = strings.TrimSpace(getenv(c.Secret))
			if c.value == "" {
				problems = append(problems, diag.Errorf(typecheck.BadBinding, declared.Ident.Span,
					"connection %s is missing its secret: the environment variable %s is not set", c.Name, c.Secret))
			}
		}
		all = append(all, c)
	}
	return all, problems
}

// redactText takes out the secrets, which a server or a program may echo.
func (all connections) redactText(text string) string {
	var pairs []string
	for _, c := range all {
		for _, form := range []string{c.value, url.QueryEscape(c.value), jinja.PercentEncode(c.value)} {
			if form != "" && strings.Contains(text, form) {
				pairs = append(pairs, form, "[redacted]")
			}
		}
	}
	if pairs == nil {
		return text
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func (all connections) redactOutcome(o outcome) outcome {
	if len(all) == 0 {
		return o
	}
	o.output = all.redact(o.output)
	o.mark = all.redactText(o.mark)
	o.fail = all.redactText(o.fail)
	o.message = all.redactText(o.message)
	if o.data != nil {
		o.data = all.redact(o.data).(*jinja.Dict)
	}
	return o
}

// redact works on values, not on JSON text, in which a secret can be spelled in many ways.
func (all connections) redact(v jinja.Value) jinja.Value {
	switch v := v.(type) {
	case string:
		return all.redactText(v)
	case *big.Int:
		if text := all.redactText(v.String()); text != v.String() {
			return text
		}
	case jinja.List:
		clean := make(jinja.List, len(v))
		for i, element := range v {
			clean[i] = all.redact(element)
		}
		return clean
	case *jinja.Dict:
		clean := &jinja.Dict{}
		for key, value := range v.All() {
			clean.Set(all.redact(key), all.redact(value))
		}
		return clean
	}
	return v
}

// excerpt is the start of a server's or a program's complaint. It is cut after redaction, so that no half of a
// secret is left.
func (all connections) excerpt(complaint []byte) string {
	const most = 300
	text := string(complaint)
	if value, err := jinja.FromJSON(complaint); err == nil {
		clean, _ := jinja.ToJSON(all.redact(value))
		text = string(clean)
	}
	text = strings.Join(strings.Fields(all.redactText(text)), " ")
	if text == "" {
		return ""
	}
	return ": " + strings.ToValidUTF8(text[:min(len(text), most)], "")
}

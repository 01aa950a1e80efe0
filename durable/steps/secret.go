package steps

// A server or a program may echo a secret, and what it says is stored. A message can lose any text that looks like the
// secret. A value cannot, since a secret such as `1234` also turns up by chance. So a value is changed only where it
// plainly holds an echo, and a reply of which that cannot be told is not taken.

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"math/big"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fgc/fgc/binding"
	"github.com/fgc/fgc/binding/jinja"
)

const redacted = "[redacted]"

// secret is a value that must not be stored.
type secret struct {
	// name is that of its variable.
	name string
	// spellings lists the ways in which it may be encoded, the longest first.
	spellings []string
	// echo matches it where that is no chance.
	echo *regexp.Regexp
	// word matches a secret that is not distinctive where it stands alone, which may be an echo or may be chance.
	word *regexp.Regexp
}

type secrets []secret

// secretsOf lists the secrets of some connections, and the passwords of the proxies that every step is given.
func secretsOf(all connections) (found secrets) {
	for _, c := range all {
		if c.value != "" {
			found = append(found, c.secret())
		}
	}
	for _, name := range binding.MachineVariables() {
		if password := binding.PasswordIn(os.Getenv(name)); password != "" {
			proxy := newSecret(name, password, ":")
			proxy.word = nil // It is only ever given out within the proxy's address.
			found = append(found, proxy)
		}
	}
	// A secret that is part of another must not break that one up before it is found.
	slices.SortFunc(found, func(a, b secret) int { return len(b.spellings[0]) - len(a.spellings[0]) })
	return found
}

func (c connection) secret() secret {
	return newSecret(c.Secret, c.value, c.Prefix, c.Query+"=", c.Secret+"=")
}

// newSecret takes the texts after which the value is given out. Even a common word is an echo after one of those.
func newSecret(name, value string, contexts ...string) secret {
	s := secret{name: name, spellings: spellingsOf(value)}
	spellings := anyOf(s.spellings)
	if binding.IsDistinctive(value) {
		s.echo = regexp.MustCompile("()" + spellings + "()")
		return s
	}
	const before, after = `(^|[^\pL\pN_.-])`, `($|[^\pL\pN_.-]|\.$|\.\s)`
	contexts = slices.DeleteFunc(contexts, func(context string) bool { return context == "" || context == "=" })
	var leads []string
	for _, context := range contexts {
		leads = append(leads, context, url.QueryEscape(context), jinja.PercentEncode(context))
	}
	s.echo = regexp.MustCompile("(" + anyOf(leads) + ")" + spellings + after)
	s.word = regexp.MustCompile(before + spellings + after)
	return s
}

// anyOf is a pattern for any of some texts. Patterns cannot spell bytes that are not UTF-8, but read each as U+FFFD.
func anyOf(texts []string) string {
	var patterns []string
	for _, text := range texts {
		patterns = append(patterns, regexp.QuoteMeta(string([]rune(text))))
	}
	return "(?:" + strings.Join(patterns, "|") + ")"
}

var percentEscape = regexp.MustCompile(`%[0-9A-F]{2}`)

// spellingsOf lists a value as URLs, JSON and base64 write it, and the lines of one that has several.
func spellingsOf(value string) []string {
	const shortestPart = 8
	quoted := strconv.Quote(value)
	quoted = quoted[1 : len(quoted)-1]
	forms := []string{value, quoted, strings.ReplaceAll(quoted, "/", `\/`)}
	for _, escaped := range []string{url.QueryEscape(value), url.PathEscape(value), jinja.PercentEncode(value)} {
		keptSlashes := strings.ReplaceAll(escaped, "%2F", "/")
		forms = append(forms, escaped, keptSlashes, percentEscape.ReplaceAllStringFunc(escaped, strings.ToLower))
	}
	parts := strings.FieldsFunc(value, func(r rune) bool { return r == '\r' || r == '\n' })
	// Within longer base64 the value starts at one of three offsets. These are the characters that it alone decides.
	for offset := range 3 {
		padded := append(make([]byte, offset), value...)
		first := (offset*8 + 5) / 6
		end := len(padded) * 8 / 6
		for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
			parts = append(parts, encoding.EncodeToString(padded)[first:end])
		}
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return len(part) < shortestPart })
	forms = append(forms, parts...)
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(forms)
}

// redactText takes out of a message all that looks like a secret.
func (all secrets) redactText(text string) string {
	for _, s := range all {
		for _, spelling := range s.spellings {
			text = strings.ReplaceAll(text, spelling, redacted)
		}
	}
	return text
}

// excerpt is the start of a server's complaint.
func (all secrets) excerpt(complaint []byte) string {
	// Encoded again, JSON has no escapes that could hide a secret.
	if value, err := jinja.FromJSON(complaint); err == nil {
		complaint, _ = jinja.ToJSON(value)
	}
	return asExcerpt(all.redactText(string(complaint)))
}

// redaction takes the echoes out of one reply.
type redaction struct {
	secrets
	// unclear has the names of the secrets that the reply may or may not echo.
	unclear map[string]bool
}

// redactOutcome leaves alone the marks that isKnown accepts, as the model's text has them already.
func (all secrets) redactOutcome(o outcome, isKnown func(mark string) bool) (outcome, error) {
	if len(all) == 0 {
		return o, nil
	}
	r := redaction{all, map[string]bool{}}
	o.output = r.value(o.output)
	o.message = all.redactText(o.message)
	for _, mark := range []*string{&o.mark, &o.fail} {
		if !isKnown(*mark) {
			*mark = all.redactText(*mark)
		}
	}
	if o.data != nil {
		o.data = r.value(o.data).(*jinja.Dict)
	}
	if len(r.unclear) > 0 {
		names := strings.Join(slices.Sorted(maps.Keys(r.unclear)), " and ")
		return outcome{}, fmt.Errorf("the call returned, and its reply is not stored: it has a value that reads as the "+
			"secret %s, which is too plain to tell an echo from data", names)
	}
	return o, nil
}

// value works on decoded values, not on JSON text, in which a secret can be spelled in many ways.
func (r redaction) value(v jinja.Value) jinja.Value {
	switch v := v.(type) {
	case string:
		return r.text(v)
	case *big.Int:
		// A number has no place for the word that stands for a secret.
		digits := v.String()
		for _, s := range r.secrets {
			if slices.Contains(s.spellings, digits) {
				r.unclear[s.name] = true
			}
		}
	case jinja.List:
		clean := make(jinja.List, len(v))
		for i, element := range v {
			clean[i] = r.value(element)
		}
		return clean
	case *jinja.Dict:
		clean := &jinja.Dict{}
		for key, value := range v.All() {
			clean.Set(r.value(key), r.value(value))
		}
		return clean
	}
	return v
}

func (r redaction) text(text string) string {
	for _, s := range r.secrets {
		// This is far quicker than the patterns, and few texts get past it.
		if !slices.ContainsFunc(s.spellings, func(spelling string) bool { return strings.Contains(text, spelling) }) {
			continue
		}
		text = s.echo.ReplaceAllString(text, "${1}"+redacted+"${2}")
		if s.word != nil && s.word.MatchString(text) {
			r.unclear[s.name] = true
		}
	}
	return text
}

package jinja_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/fgc/fgc/binding/jinja"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func names() *jinja.Dict {
	return must(jinja.FromJSON(must(os.ReadFile("testdata/names.json")))).(*jinja.Dict)
}

// reference has templates, each with what Jinja2 3.1 renders from it over names.json under StrictUndefined.
func reference() (cases [][2]string) {
	must(0, json.Unmarshal(must(os.ReadFile("testdata/jinja2.json")), &cases))
	return cases
}

func render(source string) (string, error) {
	template, err := jinja.ParseTemplate(source)
	if err != nil {
		return "", err
	}
	return template.Render(names(), nil)
}

func TestRendersAsJinja2Does(t *testing.T) {
	for _, c := range reference() {
		if got, err := render(c[0]); got != c[1] || err != nil {
			t.Errorf("%s\n got %q, %v\nwant %q", c[0], got, err, c[1])
		}
	}
}

func TestErrors(t *testing.T) {
	const limit = "limit on time and size"
	for source, want := range map[string]string{
		"{{ missing }}":                                   "`missing` is undefined",
		"{% if missing %}{% endif %}":                     "`missing` is undefined",
		"{{ not missing }}":                               "`missing` is undefined",
		"{{ missing.x is defined }}":                      "`missing` is undefined",
		"{{ missing is none }}":                           "`missing` is undefined",
		"{{ user.nmae }}":                                 "`user` is an object with no 'nmae'",
		"{{ tags[9] }}":                                   "`tags` is a list with no 9",
		"{{ name >= 80 }}":                                "cannot compare a string with a number ('world' and 80)",
		"{{ '85' == score }}":                             "cannot compare a string with a number",
		"{{ '85' != score }}":                             "cannot compare a string with a number",
		"{{ score in ['85'] }}":                           "cannot compare a number with a string",
		"{{ [1, 'a'] | sort }}":                           "cannot compare",
		"{{ nothing < 1 }}":                               "cannot compare none with a number",
		"{{ name + 1 }}":                                  "cannot apply `+` to a string and a number",
		"{{ 1 // 0 }}":                                    "division by zero",
		"{{ 'nan' | float }}":                             "not a finite number",
		"{{ 1e308 * 10 }}":                                "not a finite number",
		"{{ name | uper }}":                               "did you mean `upper`?",
		"{{ name | upper(1) }}":                           "too many arguments",
		"{{ name | replace('a') }}":                       "needs the argument `new`",
		"{{ name.__class__ }}":                            "`__class__` is not supported",
		"{{ tags.append(1) }}":                            "method `append` is not supported",
		"{% include 'names.json' %}":                      "templates read no files",
		"{% macro m() %}{% endmacro %}":                   "tag `macro` is not supported",
		"{% if ok %}":                                     "`{% endif %}` is missing",
		"{{ name":                                         "expected `}}`",
		"{{ ok && ok }}":                                  "write `and`",
		"{{ 9 ** 9999999999 }}":                           "more than 4096 bits",
		"{{ 'x' * 10 ** 12 }}":                            limit,
		"{{ [0] * 10 ** 12 }}":                            limit,
		"{{ range(10 ** 12) | length }}":                  limit,
		"{{ [[[0] * 999] * 999] * 999 }}":                 limit,
		"{{ ('x' * 99999) | replace('x', 'x' * 99999) }}": limit,
		"{% for a in 'x' * 9999 %}{% for b in 'x' * 9999 %}{% endfor %}{% endfor %}":      limit,
		"{% set a = [1] %}" + strings.Repeat("{% set a = [a, a] %}", 60) + "{{ a == a }}": limit,
		"{% set a = 'x' %}" + strings.Repeat("{% set a = a ~ a %}", 60):                   limit,
		"{{ " + strings.Repeat("(", 9999):                                                 "deeper than 100",
		"{{ " + strings.Repeat("-", 9999):                                                 "deeper than 100",
		strings.Repeat("{% if ok %}", 999):                                                "deeper than 100",
		strings.Repeat("x", jinja.MaxSource+1):                                            "the limit is",
	} {
		if _, err := render(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %v, want %s", source, err, want)
		}
	}
}

func TestPython(t *testing.T) {
	for source, want := range map[string]string{
		"score * 2 if ok else 0":          "170",
		"-2 ** 2, 2 ** 3 ** 2":            "(-4, 512)",
		"nothing is None, 0 is not False": "(True, True)",
		"user['name'].upper()":            "'ZOË'",
		"len(tags)":                       "the function `len` is not supported; Jinja has `x | length`",
		"__import__('os').system('x')":    "the function `__import__` is not supported",
		"[t for t in tags]":               "a comprehension (`for`) is not supported",
		"lambda: 1":                       "`lambda` is not supported",
		"import os":                       "`import` is not supported",
		"f'{name}'":                       "a string with the prefix `f`, such as an f-string, is not supported",
		"score = 1":                       "an assignment (`=`) is not supported in an expression",
		"score | abs":                     "a filter (`|`) is Jinja, not Python",
		"name ~ name":                     "the operator `~` is Jinja, not Python",
		"1 if ok":                         "`if` without `else` is Jinja, not Python",
		"true":                            "`true` in lower case is Jinja, not Python",
		"score & 1":                       "the operator `&` is not supported here",
		"score is 85":                     "`is` is supported only before None, True and False",
	} {
		var got string
		if x, err := jinja.ParsePython(source); err != nil {
			got = err.Error()
		} else {
			got = must(jinja.Literal(must(x.Eval(names()))))
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestNamesAreThoseReadAndNeverSet(t *testing.T) {
	template := must(jinja.ParseTemplate("{% for t in tags %}{{ t.x | d(a) }}{{ loop.index }}{{ dict(k=a) }}{% endfor %}"))
	if !slices.Equal(template.Names, []string{"tags", "a"}) {
		t.Errorf("got %q", template.Names)
	}
}

func TestValuesSurviveJSONAndLiterals(t *testing.T) {
	const text = `{"z":18446744073709551615,"a":[1.0,1e+30,null,true,"<é\n\"'\\\u0001"],"":{}}`
	literal := must(jinja.Literal(must(jinja.FromJSON([]byte(text)))))
	if got := must(jinja.ToJSON(must(must(jinja.ParseExpr(literal)).Eval(nil)))); string(got) != text {
		t.Errorf("got %s through %s", got, literal)
	}
	for _, bad := range []string{"", "{} {}", "NaN", "1e999", strings.Repeat("[", 200) + strings.Repeat("]", 200)} {
		if _, err := jinja.FromJSON([]byte(bad)); err == nil {
			t.Errorf("%.20q was read", bad)
		}
	}
}

// FuzzRender looks for panics.
func FuzzRender(f *testing.F) {
	for _, c := range reference() {
		for piece := range strings.SplitAfterSeq(c[0], "}} ") {
			f.Add(piece)
		}
	}
	scope := names()
	f.Fuzz(func(t *testing.T, source string) {
		if template, err := jinja.ParseTemplate(source); err == nil {
			first, _ := template.Render(scope, nil)
			if second, _ := template.Render(scope, nil); first != second {
				t.Errorf("rendering changed the names: %q, then %q", first, second)
			}
		}
	})
}

func TestWhatIsWrittenOutIsCheckedWhenItIsParsed(t *testing.T) {
	for source, want := range map[string]string{
		"'{:,.2q}'.format(x)":          "the format `{:,.2q}` is not supported",
		"'{:.2d}'.format(x)":           "the format `{:.2d}` is not supported",
		"1 ~ 'a' '{:{w}}'.format(x)":   "supports only places such as",
		"'{0.real}'.format(x)":         "supports only places such as",
		"'%,d' % x":                    "the format `%,` is not supported",
		"'%y' | format(x)":             "the format `%y` is not supported",
		"x | map('uper')":              "did you mean `upper`?",
		"x | reject('blank')":          "the test `blank` is not supported",
		"x | selectattr('a', 'match')": "the test `match` is not supported",
	} {
		if _, err := jinja.ParseExpr(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}

func TestOnlyWhatIsMarkedIsSparedTheEscaper(t *testing.T) {
	const source = "{% set p = 'a/b' %}{% set q = p | safe %}{{ p }} {{ q }} {{ p }} {{ p | e }} {{ q ~ p }} {{ 'a b' | urlencode }}"
	template := must(jinja.ParseTemplate(source))
	got := must(template.Render(nil, func(_, text string) string { return jinja.PercentEncode(text) }))
	if want := "a%2Fb a/b a%2Fb a%2Fb a%2Fba%2Fb a%20b"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

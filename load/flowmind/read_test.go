package flowmind

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/binding/jinja"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/typecheck"
)

func readFile(t testing.TB, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// pyyaml.json has YAML values, each with the JSON of what PyYAML 6's safe_load makes of it.
func TestValuesReadAsInPyYAML(t *testing.T) {
	var cases [][2]string
	if err := json.Unmarshal([]byte(readFile(t, "testdata/pyyaml.json")), &cases); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		d := newDocument(diag.NewFile("v.yaml", "v: "+c[0]))
		var got []byte
		if root := d.root(); root != nil {
			got, _ = jinja.ToJSON(d.value(root, 0))
		}
		if string(got) != `{"v":`+c[1]+`}` || d.problems.HasErrors() {
			t.Errorf("%s: got %s %v, want %s", c[0], got, d.problems, c[1])
		}
	}
}

const grade = "../../examples/execution/grade.yaml"

func TestLineEndingsAndAByteOrderMarkChangeNothing(t *testing.T) {
	text := readFile(t, grade)
	want, _ := Import(diag.NewFile("f.yaml", text))
	for _, variant := range []string{strings.ReplaceAll(text, "\n", "\r\n"), diag.ByteOrderMark + text, strings.TrimSpace(text), "---\n" + text + "...\n"} {
		if got, problems := Import(diag.NewFile("f.yaml", variant)); got != want || len(problems) > 0 {
			t.Errorf("%.30q: %v\n%s", variant, problems, got)
		}
	}
}

func TestMistakes(t *testing.T) {
	const start = "entry: a\nnodes:\n"
	bomb := "x-0: &x0 [a, a, a, a]\n"
	for i := range 30 {
		bomb += fmt.Sprintf("x-%d: &x%[1]d [*x%d, *x%[2]d, *x%[2]d]\n", i+1, i)
	}
	for text, want := range map[string]string{
		"":                  "1:1 the file is empty",
		"- a":               "1:1 a flow must be a mapping",
		"name: x":           "1:1 needs `entry`|1:1 needs `nodes`",
		"\xff\xfea\x00":     "1:1 not UTF-8",
		start + "\t- id: a": "3:1 cannot start any token",
		start + "- {id: a, step: noop}\n---\nb: 1":                                                        "4:1 a second document",
		start + "  a: {step: noop}":                                                                       "1:8 no node or branch has the id `a`|3:3 must be a list",
		start + "- {id: a, step: noop, nxet: a}":                                                          "3:23 `nxet` means nothing",
		start + "- {id: a, stpe: noop}":                                                                   "3:11 `stpe` means nothing",
		start + "- {id: a, step: noop}\n- {id: a, step: noop}":                                            "4:8 used twice",
		start + "- {id: a, step: print, args: {msg: {{ x }} }}":                                           "3:36 must be text",
		start + "- {id: a, step: print}":                                                                  "3:17 needs `msg`",
		start + "- {id: a, step: python, args: {code: 'len(x)', store_as: n}}":                            "3:38 function `len`",
		start + "- {id: a, step: set, args: {x: .nan, y: !!python/name:os.z ''}}":                         "3:32 JSON can hold|3:41 tag",
		start + "- {id: a, step: set, args: &s {x: *s}}":                                                  "3:* holds itself",
		start + "- &s {id: a, step: noop, <<: *s}":                                                        "3:* *",
		bomb + start + "- {id: a, step: set, args: {x: *x30}}":                                            "*:* limit of 4 MiB",
		"\uFEFFentry: é\r\nbranches: [{id: é, cases: [{when: 'a >', next: b}], default: c}]\r\nnodes: []": "2:35 in `when`|2:48 `b`|2:62 `c`",
	} {
		_, problems := Parse(diag.NewFile("f.yaml", text))
		wants := strings.Split(want, "|")
		if !problems.HasErrors() || len(problems) != len(wants) && !strings.HasSuffix(want, " *") {
			t.Errorf("%.200q: got %.500s, want %s", text, fmt.Sprint(problems), want)
			continue
		}
		for i, want := range wants {
			place, message, _ := strings.Cut(want, " ")
			place, _, _ = strings.Cut(place, "*")
			if got := problems[i].String(); !strings.HasPrefix(got, "f.yaml:"+place) || !strings.Contains(got, strings.Trim(message, "*")) {
				t.Errorf("%.200q: got %s, want %s", text, got, want)
			}
		}
	}
}

func TestAValueThatNeedsQuotesIsToldSo(t *testing.T) {
	for _, value := range []string{"{{ x }} is here", "{% if x %}a{% endif %}", "Error: {{ x }}"} {
		_, problems := Parse(diag.NewFile("f.yaml", "entry: a\nnodes:\n- id: a\n  step: print\n  args:\n    msg: "+value+"\n"))
		if len(problems) != 1 || problems[0].Fix == nil || !strings.Contains(problems[0].Fix.Title, "in quotes") {
			t.Errorf("%s: got %v", value, problems)
		}
	}
}

func TestOnErrorCatchesACommandThatTimesOut(t *testing.T) {
	const text = "entry: a\nnodes:\n- {id: a, step: command, args: {args: [slow]}, on_error: b}\n- {id: b, step: noop}"
	imported, problems := Import(diag.NewFile("f.yaml", text))
	if !strings.Contains(imported, "fail timeout") || !strings.Contains(imported, "} catch {\n    b(state)") {
		t.Errorf("got %v\n%s", problems, imported)
	}
}

func TestAFloodOfWarningsHidesNoError(t *testing.T) {
	text := "entry: missing\nnodes:\n"
	for i := range 2 * maxProblems {
		text += fmt.Sprintf("- {id: n%d, step: mine}\n", i)
	}
	if _, problems := Parse(diag.NewFile("f.yaml", text)); !problems.HasErrors() || len(problems) != maxProblems+1 {
		t.Errorf("got %d problems", len(problems))
	}
}

// FuzzParse holds that whatever is accepted is a well-typed model, and that all else is refused in the YAML's terms.
func FuzzParse(f *testing.F) {
	f.Add(readFile(f, grade))
	f.Add("name: state\nentry: if\nnodes:\n- {id: if, step: my-step.1, next: a-b, description: \"*/\\n\\r}\"}\n- {id: a-b, step: noop, on_error: a_b}\n" +
		"- {id: a_b, step: print, args: {msg: '\"`'}, next: 1}\n- {id: 1, step: test, next: error}\n- {id: failed, step: command, args: {args: [a]}}\n" +
		"branches:\n- {id: error, default: at}\n- {id: at, cases: [{when: yes, next: if}, {when: '{{ x }}', next: failed}]}")
	f.Fuzz(func(t *testing.T, text string) {
		file := diag.NewFile("f.yaml", text)
		tree, problems := Parse(file)
		for _, d := range problems {
			if d.Span.File != file || strings.Contains(d.Message, "once translated") {
				t.Errorf("%v", d)
			}
		}
		if _, more := typecheck.Check([]*ast.File{tree}, typecheck.Options{}); len(more) > 0 {
			t.Errorf("%v", more)
		}
	})
}

func TestDashesAndSurrogatePairs(t *testing.T) {
	for text, want := range map[string]string{
		`{sep: -}`:                                         `{"sep":"-"}`,
		`[-,-, a -, -1, [-], '[-]', " -,"]`:                `["-","-","a -",-1,["-"],"[-]"," -,"]`,
		"- |-\n  [-]\n- a -, b":                            `["[-]","a -, b"]`,
		`{"\ud83d\ude00": "a\uD83D\uDE00\ud83d\ude01b"}`:   `{"😀":"a😀😁b"}`,
		`['\ud83d\ude00', \ud83d\ude00, "\\ud83d\\ude00"]`: `["\\ud83d\\ude00","\\ud83d\\ude00","\\ud83d\\ude00"]`,
		"[\"\\ufdd0\", \uFDD1, -]":                         "[\"\uFDD0\",\"\uFDD1\",\"-\"]",
	} {
		d := newDocument(diag.NewFile("v.yaml", text))
		var got []byte
		if root := d.root(); root != nil {
			got, _ = jinja.ToJSON(d.value(root, 0))
		}
		if string(got) != want || len(d.problems) > 0 {
			t.Errorf("%s: got %s %v, want %s", text, got, d.problems, want)
		}
	}
}

func TestWhatMayNotBeMeantAsANumberIsWarnedOf(t *testing.T) {
	for args, want := range map[string]string{
		"{a: -, zip: 01234}":   "3:40: YAML reads `01234` as the number 668",
		"{a: &t 12:30, b: *t}": "`12:30` as the number 750",
		"{no: Norway}":         "`no` as the key false",
		"{a: 0, b: 0.5, c: 0x1F, d: '01234', e: 089, f: !!int 010, g: no, true: 1}": "",
	} {
		_, problems := Parse(diag.NewFile("f.yaml", "entry: a\nnodes:\n- {id: a, step: set, args: "+args+"}"))
		got := strings.ReplaceAll(fmt.Sprint(problems), "warning: ", "")
		if problems.HasErrors() || len(problems) != min(len(want), 1) || !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
	}
}

func TestAHugeFlowIsRefusedBeforeItIsTranslated(t *testing.T) {
	text := "entry: b\nnodes: []\nbranches:\n- id: b\n  cases:\n" + strings.Repeat("  - when: x\n", maxCalls+1)
	_, problems := Parse(diag.NewFile("f.yaml", text))
	if len(problems) != 1 || !strings.Contains(problems[0].Message, "10001 nodes and cases") {
		t.Errorf("got %v", problems)
	}
}

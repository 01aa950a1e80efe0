package steps_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/fgc/fgc/binding"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/bind"
	"github.com/fgc/fgc/durable/steps"
	"github.com/fgc/fgc/durable/steps/catalog"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/typecheck"
)

const secret = "s3cr3t/t0ken+"

func getenv(name string) string { return map[string]string{"TOKEN": secret}[name] }

func check(t *testing.T, source string) *typecheck.Model {
	t.Helper()
	model, problems := load.Model("test.flow", typecheck.Options{}, func(string) ([]byte, error) { return []byte(source), nil })
	if len(problems) > 0 {
		t.Fatal(problems.Text(false))
	}
	return model
}

// callStep calls the block Step once, and returns in brief what it printed and replied.
func callStep(ctx context.Context, t *testing.T, registry bind.Registry, source, args string) string {
	t.Helper()
	b := bind.Binding{Model: check(t, source)}
	b.Block = b.Model.Behaviours[0]
	handler, problems := registry[b.Handler()](b)
	if len(problems) > 0 {
		t.Fatal(problems.Text(false))
	}
	var printed bytes.Buffer
	call := &durable.Call{Block: "Step", Key: "run-1", Attempt: 1, Stdout: &printed}
	if err := json.Unmarshal([]byte(args), &call.Args); err != nil {
		t.Fatal(err)
	}
	reply, err := handler(ctx, call)
	switch {
	case errors.Is(err, durable.ErrNotMade):
		return err.Error()
	case err != nil:
		return "unknown: " + err.Error()
	case reply.Unsure:
		return "unsure " + reply.Fail + ": " + reply.Message
	case reply.Fail != "":
		return "fail " + reply.Fail + ": " + reply.Message
	}
	for field, value := range reply.Data {
		fmt.Fprintf(&printed, "%s=%s ", field, value)
	}
	return printed.String() + reply.Mark + string(reply.Output)
}

// expect checks a call's result. A want that ends in ... is a prefix.
func expect(t *testing.T, source, args, want string) {
	t.Helper()
	got := callStep(t.Context(), t, steps.Registry(steps.Options{Getenv: getenv, Stderr: io.Discard}), source, args)
	if prefix, open := strings.CutSuffix(want, "..."); got != want && (!open || !strings.HasPrefix(got, prefix)) {
		t.Errorf("%s with %s\n got %s\nwant %s", source, args, got, want)
	}
}

const mayFail = " { either { return any } or { fail error } }"

func TestLocalSteps(t *testing.T) {
	for _, c := range [][3]string{
		{`(x: data) via noop() {}`, `{"x":1}`, ``},
		{`(x: data) via print(msg: "hi {{ x.name }}") {}`, `{"x":{"name":"{{ 1 }}"}}`, "hi {{ 1 }}\n"},
		{`(x: data) via print(msg: "{{ x.name }}") {}`, `{"x":{}}`,
			"the call was not made: `x` is an object with no 'name' (block Step has no `fail error`)"},
		{`(state: data) -> data via set(values: "{'b': a + 1, 'a': 0}")` + mayFail, `{"state":{"z":1e+30,"a":1}}`, `{"z":1e+30,"a":0,"b":2}`},
		{`(state: data) -> data via set(values: "[]")` + mayFail, `{"state":{}}`, "fail error: `values` is a list, not an object"},
		{`(state: data) -> data via set(values: "{}")` + mayFail, `{"state":[]}`, "fail error: the state is a list, not an object"},
		{`() via set(values: "{'page': [1]}") { page = any }; state { page: data }`, `{}`, `page=[1] {"page":[1]}`},
		{`(state: data, n: 0..9) -> data via expr(value: "[n, state.n]")` + mayFail, `{"state":{"n":1},"n":2}`, `[2,1]`},
		{`(state: data) -> data via expr(value: "state")` + mayFail, `{"state":{"state":"TX"}}`, `"TX"`},
		{`(state: data) -> data via python(expr: "-n ** 2", store_as: "n")` + mayFail, `{"state":{"n":3}}`, `{"n":-9}`},
		{`(x: data) -> bool via test(condition: "x") { return true }`, `{"x":[]}`, `false`},
		{`(x: data) -> bool via test(condition: "x >= 80") { fail error }`, `{"x":"world"}`, `fail error: cannot compare a string with a number...`},
	} {
		expect(t, "extern block Step"+c[0], c[1], c[2])
	}
}

func TestCustomStep(t *testing.T) {
	registry := bind.Registry{"mine": steps.Custom(func(_ context.Context, args json.RawMessage, call *durable.Call) (map[string]any, error) {
		if string(call.Args["state"]) == "{}" {
			return nil, errors.New("no input")
		}
		return map[string]any{"args": args}, nil
	})}
	for state, want := range map[string]string{`{"a":1}`: `{"a":1,"args":{"k":2}}`, `{}`: "fail error: no input"} {
		got := callStep(t.Context(), t, registry, "extern block Step(state: data) -> data via mine(args: `{\"k\":2}`)"+mayFail, `{"state":`+state+`}`)
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestBadBindings(t *testing.T) {
	for via, want := range map[string]string{
		`via prnit(msg: "x")`:                                       "1:32: no handler is called prnit",
		`via print()`:                                               "1:32: print needs the argument `msg`",
		`via print(msg: "x", mgs: "y")`:                             "1:48: print has no argument `mgs`",
		`via print(msg: ["x"])`:                                     "`msg` takes one template",
		`via print(msg: "{{ x")`:                                    "1:43: in `msg`: expected `}}`",
		`via print(msg: "{{ y }}")`:                                 "`y` is neither a parameter of Step nor a field that it reads",
		`reads w via print(msg: "{{ w }}")`:                         "`w` is neither",
		`via test(condition: "x")`:                                  "needs `-> bool`",
		`via expr(value: "x", store_as: "k")`:                       "`state: data`",
		`via http_get(url: "file:///x")`:                            "must start with http:// or https://",
		`via http_get(url: "https://a.example", timeout: "soon")`:   "want a time above zero",
		`via http_get(url: "https://a.example", max_bytes: "1 MB")`: "want a number of bytes",
		`via http_get(url: "https://a.example", headers: ["a b"])`:  "want a header",
		`via http_get(url: "https://a.example") using Hostless`:     "connection Hostless needs a `host`",
		`via http_get(url: "https://a.example") using Pasted`:       "not the secret itself",
		`via command(args: [])`:                                     "`args` is empty",
		`via command(args: ["{{ x }}"])`:                            "the program must be named in plain text",
		`via command(args: ["a"], env: ["A B"])`:                    "want the name of an environment variable",
		`via command(args: ["a"], env: ["GITHUB_TOKEN"])`:           "would be stored in the run's log",
		`via command(args: ["a"], read_only: "sure")`:               "want true or false",
		`via http_get(url: "{{ x }}", hosts: ["a.example/b"])`:      "want a host",
		`via http_get(url: "{{ x }}/orders")`:                       "data would choose the host",
		`via http_get(url: "https://api.{{ x }}/orders")`:           "data would choose the host",
		`via noop() using Hostless`:                                 "noop uses no connection",
	} {
		model := check(t, "extern block Step(x: data) "+via+` {}
			flow Main(x: data) { Step(x) }
			state { w: bool world }
			connection Hostless { secret: "UNSET" }
			connection Pasted { host: "example.com", secret: "sk-12.34" }`)
		problems := steps.Validate(model)
		if len(problems) != 1 || !strings.Contains(problems[0].String(), want) {
			t.Errorf("%s: got %v, want %s", via, problems, want)
		}
		if unknown := strings.Contains(want, "no handler"); unknown != (len(binding.Check(model)) == 0) {
			t.Errorf("%s: Check gives %v", via, binding.Check(model))
		}
	}
}

func TestMissingSecretsAreListedAndRefused(t *testing.T) {
	model := check(t, `connection Set { host: "a.example", secret: "TOKEN" }
		connection Unset { host: "b.example", secret: "OTHER" }
		extern block A() via http_get(url: "https://a.example") using Set {}
		extern block B() via http_get(url: "https://b.example") using Unset {}
		proc Both() { A(); B() }
		flow One() { A() }
		flow Two() { Both() }`)
	const a = `{"name":"Set","host":"a.example","secret":"TOKEN","connected":true,"blocks":["A"]}`
	const b = `{"name":"Unset","host":"b.example","secret":"OTHER","connected":false,"blocks":["B"]}`
	for flow, want := range map[string]string{"One": a, "Two": a + "," + b, "": a + "," + b} {
		if got, _ := json.Marshal(catalog.Needs(model, flow, getenv)); string(got) != "["+want+"]" {
			t.Errorf("%q needs %s", flow, got)
		}
	}
	_, problems := steps.Registry(steps.Options{Getenv: getenv}).Resolve(model)
	if len(problems) != 1 || !strings.Contains(problems[0].String(), "2:14: connection Unset is missing its secret") {
		t.Errorf("got %v", problems)
	}
	if problems := steps.Validate(model); len(problems) > 0 {
		t.Errorf("a save would be refused: %v", problems)
	}
}

func TestCatalogIsTrue(t *testing.T) {
	manual, err := os.ReadFile("../../docs/steps.md")
	if err != nil {
		t.Fatal(err)
	}
	if described, known := len(catalog.Steps()), len(binding.Signatures()); described != known {
		t.Errorf("the catalog describes %d of the %d steps", described, known)
	}
	for _, step := range catalog.Steps() {
		if problems := steps.Validate(check(t, step.Example)); len(problems) > 0 || !strings.Contains(step.Example, "via "+step.Name+"(") {
			t.Errorf("the example of %s: %v", step.Name, problems)
		}
		signature, _ := binding.Lookup(step.Name)
		if signature.Gives != (step.Output != "") || signature.CanFail != (len(step.Fails) > 0) {
			t.Errorf("the description of %s does not fit its signature", step.Name)
		}
		for _, name := range append(signature.ParamNames(), step.Name) {
			if !bytes.Contains(manual, []byte("`"+name+"`")) {
				t.Errorf("docs/steps.md lacks `%s`", name)
			}
		}
	}
	if found := catalog.Search("HTTP json"); len(found) != 1 || found[0].Name != "http_get" {
		t.Errorf("found %v", found)
	}
}

func TestWhatCheckSaysOfHandlersAndVariables(t *testing.T) {
	for via, want := range map[string]string{
		`http_post(url: "https://a.example")`: "with `command`",
		`sleep(seconds: "1")`:                 "the built-in steps are",
		`prnit()`:                             "print",
		`gateway()`:                           "",
		`my.sleep(seconds: "1")`:              "",
		`command(args: ["sh", "-c", "deploy $TARGET"])`:                    "name it in `env`",
		`command(args: ["sh", "-c", "deploy ${TARGET}"], env: ["TARGET"])`: "",
		`command(args: ["sh", "-c", "TO=$HOME; cd $TO"])`:                  "",
	} {
		model := check(t, "extern block Step() via "+via+" {}")
		problems := append(binding.Check(model), binding.NotBuiltIn(model)...)
		if want == "" && len(problems) > 0 || problems.HasErrors() {
			t.Errorf("%s: got %v", via, problems)
		}
		if want != "" && (len(problems) != 1 || !strings.Contains(problems[0].Fix.Title, want)) {
			t.Errorf("%s: got %s, want the fix %s", via, problems.Text(false), want)
		}
	}
	problems := steps.Validate(check(t, "extern block Step() via http_post() {}\nflow F() { Step() }"))
	if len(problems) != 1 || strings.Contains(problems.Text(false), "http_get") {
		t.Errorf("got %s", problems.Text(false))
	}
}

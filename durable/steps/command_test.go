package steps_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"testing"
	"time"
)

// TestMain lets the test binary stand in for a user's program.
func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != "as-command" {
		os.Exit(m.Run())
	}
	reply := func(output any) { _ = json.NewEncoder(os.Stdout).Encode(map[string]any{"output": output}) }
	switch os.Args[2] {
	case "arguments":
		reply(os.Args[3:])
	case "input":
		input, _ := io.ReadAll(os.Stdin)
		reply(json.RawMessage(input))
	case "environment":
		reply([]string{os.Getenv("FGC_IDEMPOTENCY_KEY"), os.Getenv("TOKEN"), os.Getenv("OTHER") + os.Getenv("FGC_AUDIT_KEY")})
	case "print":
		fmt.Print(os.Args[3])
	case "exit":
		fmt.Fprintln(os.Stderr, "no luck with", os.Getenv("TOKEN"))
		os.Exit(3)
	case "flood":
		for {
			fmt.Print("0123456789")
		}
	case "hang":
		time.Sleep(time.Minute)
	}
}

func TestCommand(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("FGC_AUDIT_KEY", "the key of the log")
	t.Setenv("OTHER", "another connection's secret")
	for _, c := range [][3]string{
		{`"arguments", "{{ x }}", "-n={{ x }}"])`, `"a b; $(c) 'd'"`, `["a b; $(c) 'd'","-n=a b; $(c) 'd'"]`},
		{`"arguments", "{{ x }}"])`, `"--all"`, `fail error: the value "--all" would be taken for an option...`},
		{`"arguments", "{{ -1 }}", "--", "{{ x }}"])`, `"--all"`, `["-1","--","--all"]`},
		{`"input"])`, `[1]`, `{"run":"","flow":"","block":"Step","key":"run-1","attempt":1,"args":{"x":[1]},"fields":null}`},
		{`"environment"])`, `0`, `["run-1","[redacted]",""]`},
		{`"print", "{{ x }}"])`, `""`, ``},
		{`"print", "{{ x | tojson }}"])`, `{"fail":"declined","message":"no funds","mark":null}`, `fail declined: no funds`},
		{`"print", "{{ x | tojson }}"])`, `{"mark":"cached","data":{"page":1}}`, `page=1 cached`},
		{`"print", "{{ x | tojson }}"])`, `{"ok":true}`, `unknown: ` + self + ` printed the key "ok"...`},
		{`"print", "{{ x | tojson }}"])`, `{"fail":true}`, `unknown: ` + self + ` printed a boolean as "fail"`},
		{`"print", "{{ x | tojson }}"])`, `{"message":"Bad credentials"}`, `unknown: ` + self + ` printed no outcome...`},
		{`"print", "{{ x | tojson }}"])`, `{"message":"No","data":null}`, `unknown: ` + self + ` printed no outcome...`},
		{`"print", "{{ x | tojson }}"])`, `{"message":"fine","output":1}`, `1`},
		{`"print", "{{ x | tojson }}"])`, `{}`, ``},
		{`"print", "done"])`, `0`, `unknown: ` + self + ` printed something that is not JSON...`},
		{`"exit"])`, `0`, `fail error: ` + self + `: exit status 3: no luck with [redacted]`},
		{`"flood"], max_bytes: "100")`, `0`, `unknown: ` + self + ` printed more than max_bytes...`},
		{`"hang"], timeout: "50ms")`, `0`, `unknown: ` + self + " was killed after 50ms (block Step has no `fail timeout`)"},
	} {
		expect(t, fmt.Sprintf(`extern block Step(x: data) -> data via command(args: [%q, "as-command", %s using C %s
			connection C { secret: "TOKEN" }
			connection D { secret: "OTHER" }`, self, c[0], mayFail), `{"x":`+c[1]+`}`, c[2])
	}
	expect(t, `extern block Step() via command(args: ["./no such program"]) {}`, `{}`, "the call was not made: ...")
}

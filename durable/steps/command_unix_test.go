//go:build unix

package steps_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/fgc/fgc/durable/steps"
)

// script is a model whose block runs a shell's script.
func script(text, more string) string {
	return fmt.Sprintf(`extern block Step(x: data) -> data via command(args: ["sh", "-c", %q]%s`, text, more)
}

func TestHowACommandEnds(t *testing.T) {
	const marks = ") { either { return any } or { fail error } or { fail exit_200 } or { fail exit_143 } }"
	for text, want := range map[string]string{
		`exit 1`:                               "fail error: sh: exit status 1",
		`echo {}; exit 1`:                      "unsure error: ...",
		`exit 128`:                             "fail error: ...",
		`sh -c 'kill -9 $$'; exit $?`:          "unknown: sh: exit status 137...",
		`exit 143`:                             "unsure exit_143: ...",
		`exit 124`:                             "unsure error: ...",
		`exit 255`:                             "unsure error: ...",
		`exit 200`:                             "fail exit_200: ...",
		`kill -9 $$`:                           "unknown: sh: signal: killed",
		`sleep .1; kill -9 $PPID; sleep 3`:     "unknown: sh: its supervisor ended early...",
		`printf '{"output": 1'`:                "unknown: sh printed something that is not JSON...",
		`read line < /dev/tty || exit 1`:       "fail error: ...",
		`(sleep .1; echo '{"fail": "late"}')&`: "fail late: ",
		`sleep 60 & kill $!`:                   "",
	} {
		expect(t, script(text, marks), `{"x":0}`, want)
	}
}

func TestACallIsOverWhenItsProcessesAre(t *testing.T) {
	// This child keeps nothing that it has inherited, as a daemon does not.
	detach := "sh -c 'exec 0<&- 1>&- 2>&-; %s' &"
	if runtime.GOOS == "linux" {
		detach = "(setsid bash -c 'exec 0<&- 1>&- 2>&- 20>&- 21>&-; %s' &);"
	}
	dir := t.TempDir()
	registry := steps.Registry(steps.Options{Dir: dir})
	const timed = `, timeout: "500ms") { either { return any } or { fail timeout } }`
	for _, c := range [][4]string{
		{"sleep .1", "", ")" + mayFail, ""},
		{"exec sleep 60", "", timed, "unknown: sh ended, but left a process running that had to be killed"},
		{"exec sleep 60", "sleep 60", timed, "unsure timeout: sh was killed after 500ms"},
	} {
		text := "rm -f pid; " + fmt.Sprintf(detach, "echo $$ > pid; "+c[0]) + c[1]
		if got := callStep(t.Context(), t, registry, script(text, c[2]), `{"x":0}`); got != c[3] {
			t.Errorf("%s gives %s, want %s", text, got, c[3])
		}
		written, _ := os.ReadFile(filepath.Join(dir, "pid"))
		if pid, err := strconv.Atoi(string(bytes.TrimSpace(written))); err == nil && syscall.Kill(pid, 0) == nil {
			t.Errorf("%s has left process %d", text, pid)
		} else if err != nil && c[3] == "" {
			t.Errorf("%s returned before its child began", text)
		}
	}
	if runtime.GOOS == "linux" {
		expect(t, script(`sh -c 'sleep .2; kill -9 $$' &`, ")"+mayFail), `{"x":0}`, "unknown: sh gave no reply...")
	}
}

func TestWhatACommandSeesAndSays(t *testing.T) {
	t.Setenv("UNDECLARED", "hidden")
	dir := t.TempDir()
	var stderr strings.Builder
	registry := steps.Registry(steps.Options{Dir: dir, Getenv: getenv, Stderr: &stderr})
	const text = `echo "[$UNDECLARED] $MODE $TOKEN" >&2; head -c 200000 /dev/zero >&2; printf %s $TOKEN >&2`
	const more = `, env: ["MODE=m{{ x }}"]) using C` + mayFail + "\n" + `connection C { secret: "TOKEN" }`
	got := callStep(t.Context(), t, registry, script(text, more), `{"x":1}`)
	if want := "[] m1 [redacted]\n" + strings.Repeat("\x00", 200000) + "[redacted]"; got != "" || stderr.String() != want {
		t.Errorf("got %q, with %.100q", got, stderr.String())
	}
	// A shell would mend $PWD by itself.
	const awk = "extern block Step() -> data via command(args: [\"awk\", `BEGIN { printf \"{\\\"output\\\": \\\"%s\\\"}\", ENVIRON[\"PWD\"] }`])"
	if got := callStep(t.Context(), t, registry, awk+mayFail, `{}`); got != strconv.Quote(dir) {
		t.Errorf("$PWD is %s, want %s", got, dir)
	}
}

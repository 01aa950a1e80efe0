package main

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"fgc": main}) }

// TestScripts runs testdata/script. A script finds the shared cases under $CASES, and has these commands too:
//
//	status N PROGRAM ARG...   runs a program, which must exit with status N
//	json PATH VALUE           checks a part of the last output, such as findings.0.name or findings.length
//	remember NAME PATH        sets a variable to such a part
func TestScripts(t *testing.T) {
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	cases, absErr := filepath.Abs(casesFolder)
	if err = errors.Join(err, absErr); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", UpdateScripts: *update, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
			env.Setenv("FGC_CACHE", filepath.Join(env.WorkDir, ".cache"))
			env.Setenv("FGC_STATE", filepath.Join(env.WorkDir, ".state"))
			env.Setenv("CASES", cases)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": checkStatus, "json": checkJSON, "remember": remember},
	})
}

func statusOf(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

func checkStatus(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N PROGRAM ARG...")
	}
	if err := ts.Exec(args[1], args[2:]...); strconv.Itoa(statusOf(err)) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

func checkJSON(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: json PATH VALUE")
	}
	if got := jsonAt(ts, args[0]); got != args[1] {
		ts.Fatalf("%s is %s, want %s", args[0], got, args[1])
	}
}

func remember(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: remember NAME PATH")
	}
	ts.Setenv(args[0], jsonAt(ts, args[1]))
}

func jsonAt(ts *testscript.TestScript, path string) string {
	var part any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &part))
	for step := range strings.SplitSeq(path, ".") {
		switch whole := part.(type) {
		case map[string]any:
			part = whole[step]
		case []any:
			if i, err := strconv.Atoi(step); err == nil && i < len(whole) {
				part = whole[i]
			} else if part = len(whole); step != "length" {
				ts.Fatalf("%s: no element %s among %d", path, step, len(whole))
			}
		default:
			ts.Fatalf("%s: %v has no %s", path, whole, step)
		}
	}
	got, isText := part.(string)
	if !isText {
		encoded, _ := json.Marshal(part)
		got = string(encoded)
	}
	return got
}

func TestManualHasEveryFlag(t *testing.T) {
	manual, err := os.ReadFile("../../docs/cli.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"check", "run", "test", "audit", "graph"} {
		cmd, _, _ := newRoot().Find([]string{name})
		for word := range strings.FieldsSeq(cmd.Flags().FlagUsages()) {
			if flag := strings.TrimRight(word, ",)"); strings.HasPrefix(flag, "--") && !strings.Contains(string(manual), flag) {
				t.Errorf("docs/cli.md lacks fgc %s %s", name, flag)
			}
		}
	}
}

package main

import (
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"fgc-temporal": main}) }

// TestScripts runs testdata/*.txtar, each on a task queue of its own, with these commands too:
//
//	status N ARG...      runs fgc-temporal, which must exit with status N
//	remember NAME REGEX  sets a variable to the group that matches in the last output
func TestScripts(t *testing.T) {
	address := os.Getenv("FGC_TEST_TEMPORAL")
	if address == "" {
		t.Skip("this needs a Temporal server: run .ci/temporal.sh, or set FGC_TEST_TEMPORAL to a development server's HOST:PORT")
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("FGC_STATE", filepath.Join(env.WorkDir, ".state"))
			env.Setenv("TEMPORAL_ADDRESS", address)
			env.Setenv("FGC_TASK_QUEUE", rand.Text())
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				exit, failed := errors.AsType[*exec.ExitError](ts.Exec("fgc-temporal", args[1:]...))
				if !failed || strconv.Itoa(exit.ExitCode()) != args[0] {
					ts.Fatalf("got %v, want exit status %s", exit, args[0])
				}
			},
			"remember": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv(args[0], regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))[1])
			},
		},
	})
}

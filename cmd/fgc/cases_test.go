package main

// The cases state what they expect in comments:
//
//	// run: FLAGS => VERDICT KIND:NAME[:STEPS] ... [idle_states=N]
//	// test: => SCENARIO=STATUS ...
//
// `pass` also stands for `pass_with_gaps`, and idle_states holds under --no-reduce.

import (
	"encoding/json"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fgc/fgc/internal/flowtest"
	"github.com/fgc/fgc/runtime/report"
)

const casesFolder = "../../testdata/cases"

var compileAll = flag.Bool("compile-all", false, "compile every expectation of the cases, not only the first of each")

func TestCases(t *testing.T) {
	t.Setenv("FGC_CACHE", t.TempDir())
	expectation := regexp.MustCompile(`(?m)^// (run|test):(.*?) => (.*?)\r?$`)
	total := 0
	for _, file := range flowtest.Files(t, casesFolder) {
		for i, match := range expectation.FindAllStringSubmatch(file.Text, -1) {
			total++
			args := append([]string{match[1], file.Name, "--json"}, strings.Fields(match[2])...)
			t.Run(filepath.Base(file.Name)+"/"+match[1]+match[2], func(t *testing.T) {
				output := checkCase(t, args, strings.Fields(match[3]))
				if *compileAll || i == 0 && !testing.Short() {
					compiled, _ := fgc(t, append(args, "--engine=compiled", "--threads=3")...)
					if diff := cmp.Diff(string(output), string(compiled)); diff != "" {
						t.Errorf("the compiled engine's report differs:\n%s", diff)
					}
				}
			})
		}
	}
	if total == 0 {
		t.Error("found no expectations")
	}
}

func fgc(t *testing.T, args ...string) (output []byte, status int) {
	t.Helper()
	cmd := exec.Command("fgc", args...)
	cmd.Env = append(cmd.Environ(), "GITHUB_ACTIONS=")
	cmd.Stderr = t.Output()
	output, err := cmd.Output()
	return output, statusOf(err)
}

// checkCase holds the interpreted engine to an expectation, and returns what it printed.
func checkCase(t *testing.T, args, want []string) (output []byte) {
	for _, reduce := range []string{"--no-reduce", "--no-reduce=false"} {
		var status int
		output, status = fgc(t, append(args, "--engine=interpreted", "--threads=1", reduce)...)
		var r struct {
			report.Report
			Scenarios []report.Scenario
		}
		if err := json.Unmarshal(output, &r); err != nil {
			t.Fatalf("exit status %d: %v", status, err)
		}
		var got []string
		fails := want[0] == "fail"
		if args[0] == "run" {
			got = describeRun(&r.Report, want, reduce == "--no-reduce")
		}
		for _, s := range r.Scenarios {
			got, fails = append(got, s.Name+"="+string(s.Status)), fails || s.Status.Fails()
		}
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) || status > 1 || fails != (status == 1) {
			t.Errorf("%s: got %v and exit status %d, want %v", reduce, got, status, want)
		}
	}
	return output
}

func describeRun(r *report.Report, want []string, unreduced bool) []string {
	words := []string{strings.TrimSuffix(string(r.Verdict), "_with_gaps")}
	for _, f := range r.Findings {
		word := f.Kind + ":" + f.Name
		if f.Kind != "reachable" && f.Kind != "eventually" {
			word += fmt.Sprint(":", len(f.Trace))
		}
		words = append(words, word)
	}
	if count := want[len(want)-1]; strings.HasPrefix(count, "idle_states=") {
		if unreduced {
			count = fmt.Sprint("idle_states=", r.IdleStates)
		}
		words = append(words, count)
	}
	return words
}

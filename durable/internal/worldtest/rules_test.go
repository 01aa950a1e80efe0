package worldtest

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A test that finds nothing may be blind. So each main rule is switched off in turn, and the test must then find a
// violation. The product has no such switches: they are patched into one build of the test, through an overlay.

var switchRulesOff = flag.Bool("rules", false, "see that the test finds a violation without each rule")

// patch switches a rule off, by running some code straight after a line.
type patch struct {
	rule string
	// file is a path from the folder durable, and after is the start of exactly one line in it.
	file, after, code string
}

var patches = []patch{
	{"a split keeps to its key", "compile/split.go", "func (s split) allows(", "return true"},
	{"properties tie state together", "compile/uses.go", "func traceProperty(", "return nil"},
	{"only one run is a world of its own", "compile/instances.go", "flow := flows[0]", "return true"},
	{"a flow with state shares it", "compile/groups.go", "func (g *group) sharesNothing(",
		"return len(g.transitions) == 1"},
	{"world guards are refused", "compile/world.go", "func worldGuards(", "return nil"},
	{"a retry keeps its key", "key.go", "func (t *turn) noteEffect(", "return"},
	{"a block names its key", "key.go", "parts := []any{t.Model,", "parts = append(parts, run.ID)"},
	{"a lost call is unknown", "crash.go", "func (t *turn) unexplored(", `if policy == machine.Resume { return "" }`},
	{"a repeat is not miscounted", "repeat.go", "func (t *turn) miscounted(", `return ""`},
	{"a handler's error is unknown", "event.go", "reply, err := handler(ctx, &call)",
		"if err != nil && ctx.Err() == nil { err = NotMade(err) }"},
	{"a timeout is no clean failure", "unsure.go", "func (m *matching) covers(", "return nil"},
	{"an answer names its call", "rules.go", "func (r Rules) namesAnswers(", "return false"},
	{"signals keep their order", "signal.go", "func (t *turn) obstacleTo(", "earlier = nil"},
	{"a call that was not made waits for signals", "conflict.go", "func (t *turn) holds(", "return run.pending()"},
	{"a signal counts once", "engine/control.go", "func (e *Engine) Signal(", `signal.Key = ""`},
	{"only a free identity is reused", "holdings.go", "func (t *turn) addStateHolds(", "return"},
	{"a new run is on the new source", "engine/version.go", "func (d *driver) follow(",
		"if d.instance.Live() { return nil }"},
	{"an edit leaves no state behind", "host/route.go", "func (r *Router) Admit(", "return nil"},
	{"an instance remembers its routes", "route.go", "func (t *turn) noteRoute(", "return"},
	{"calls that conflict take turns", "conflict.go", "func (t *turn) holder(", "return nil"},
}

// ruleVariable names, for the patched build, the rule that is off.
const ruleVariable = "FGC_TEST_RULE_OFF"

// apply returns a source with the patch in it.
func (p patch) apply(source string) (string, error) {
	// The body of a function may be on the line of its name.
	anchor := regexp.MustCompile(`(?m)^\t*` + regexp.QuoteMeta(p.after) + `(.*? \{\s|.*\n)`)
	found := anchor.FindAllStringIndex(source, -1)
	if len(found) != 1 {
		return "", fmt.Errorf("the patch %q fits %d places in %s", p.rule, len(found), p.file)
	}
	end := found[0][1]
	return fmt.Sprintf("%sif ruleOff == %q { %s }\n%s", source[:end], p.rule, p.code, source[end:]), nil
}

var packageClause = regexp.MustCompile(`(?m)^package \w+$`)

// patchedSources returns, by absolute path, each file that the patches change or add.
func patchedSources(t *testing.T) map[string]string {
	sources := map[string]string{}
	for _, p := range patches {
		path := must(filepath.Abs(filepath.Join("..", "..", p.file)))
		if sources[path] == "" {
			sources[path] = string(must(os.ReadFile(path)))
		}
		patched, err := p.apply(sources[path])
		if err != nil {
			t.Fatal(err)
		}
		sources[path] = patched
		declaration := fmt.Sprintf("\nimport \"os\"\nvar ruleOff = os.Getenv(%q)\n", ruleVariable)
		sources[filepath.Join(filepath.Dir(path), "rule_off.go")] = packageClause.FindString(patched) + declaration
	}
	return sources
}

// buildWith builds this package's tests with some sources replaced, and returns the path of the program.
func buildWith(t *testing.T, sources map[string]string) string {
	dir := t.TempDir()
	write := func(name string, content []byte) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	replace := map[string]string{}
	for path, source := range sources {
		replace[path] = write(fmt.Sprint(len(replace), ".go"), []byte(source))
	}
	overlay := write("overlay.json", must(json.Marshal(map[string]any{"Replace": replace})))
	program := filepath.Join(dir, "patched.exe")
	output, err := exec.Command("go", "test", "-c", "-vet=off", "-overlay", overlay, "-o", program).CombinedOutput()
	if err != nil {
		t.Fatalf("the patched sources do not build: %v\n%s", err, output)
	}
	return program
}

var (
	failedSeed      = regexp.MustCompile(`--- FAIL: \w+/seed_(\d+)`)
	brokenInvariant = regexp.MustCompile(violation + " `(\\w+)")
)

func TestEachRuleIsMissed(t *testing.T) {
	sources := patchedSources(t)
	if !*switchRulesOff {
		t.Skip("the patches fit; pass -rules to run them")
	}
	program := buildWith(t, sources)
	for _, p := range patches {
		t.Run(p.rule, func(t *testing.T) {
			t.Parallel()
			seeds := []string{fmt.Sprint("-first=", *firstSeed), fmt.Sprint("-seeds=", *seedCount)}
			cmd := exec.Command(program, append(seeds, "-test.run=InvariantsHoldOfTheWorld")...)
			cmd.Env = append(os.Environ(), ruleVariable+"="+p.rule)
			output, err := cmd.CombinedOutput()
			seed := failedSeed.FindSubmatch(output)
			invariant := brokenInvariant.FindSubmatch(output)
			if seed == nil || invariant == nil {
				t.Fatalf("no invariant broke without the rule (%v):\n%.3000s", err, strings.TrimSpace(string(output)))
			}
			t.Logf("without the rule that %s, seed %s breaks %s", p.rule, seed[1], invariant[1])
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

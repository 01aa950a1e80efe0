package explain_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fgc/fgc/codegen"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/internal/authoring/explain"
	"github.com/fgc/fgc/load"
	"github.com/fgc/fgc/typecheck"
)

// diagnose takes an example through every phase that reports diagnostics, with any -D that it mentions.
func diagnose(code diag.Code, name, source string) diag.List {
	opts := typecheck.Options{Defines: map[string]string{}}
	for _, define := range regexp.MustCompile(`-D (\w+)=(\w+)`).FindAllStringSubmatch(source, -1) {
		opts.Defines[define[1]] = define[2]
	}
	read := func(path string) ([]byte, error) {
		if path != name {
			return nil, fs.ErrNotExist
		}
		return []byte(source), nil
	}
	if slices.Contains([]diag.Code{compile.NotExecutable, compile.UnsoundKey, compile.WorldGuard}, code) {
		m, err := compile.Read(name, compile.Settings{}, read)
		if err == nil {
			err = m.MayBegin(false)
		}
		if bad, ok := errors.AsType[*compile.BadModel](err); ok {
			return bad.Diagnostics
		}
	}
	model, problems := load.Model(name, opts, read)
	if len(problems) == 0 {
		_, problems = codegen.Compile(model, codegen.Options{})
	}
	return problems
}

func TestExamplesRaiseTheirCode(t *testing.T) {
	fenced := regexp.MustCompile("(?s)```(flow|yaml)\n(.*?)```")
	for _, entry := range explain.All() {
		t.Run(string(entry.Code), func(t *testing.T) {
			var examples []string
			name := "example.flow"
			if source, ok := unprintable()[entry.Code]; ok {
				examples = append(examples, source)
			}
			for _, match := range fenced.FindAllStringSubmatch(entry.Markdown, -1) {
				name, examples = "example."+match[1], append(examples, match[2])
			}
			if len(examples) == 0 {
				t.Fatal("no example")
			}
			if problems := diagnose(entry.Code, name, examples[0]); !slices.ContainsFunc(problems, func(d diag.Diagnostic) bool { return d.Code == entry.Code }) {
				t.Errorf("the example does not raise the code, but:\n%s", problems.Text(false))
			}
			for _, corrected := range examples[1:] {
				if problems := diagnose(entry.Code, name, corrected); len(problems) > 0 {
					t.Errorf("the correction is wrong:\n%s", problems.Text(false))
				}
			}
		})
	}
}

// unprintable has the examples that a page can only describe.
func unprintable() map[diag.Code]string {
	return map[diag.Code]string{
		"bad-encoding":           "\xff\xfem\x00",
		"too-deep":               "const C = " + strings.Repeat("(", 1001),
		"too-many-syntax-errors": strings.Repeat("const\n", 501),
	}
}

func TestEveryCodeIsExplainedOnce(t *testing.T) {
	var declared, explained []string
	declaration := regexp.MustCompile(`diag\.Code = "([^"]+)"`)
	for _, pattern := range []string{"../../../*/*.go", "../../../*/*/*.go", "../../../*/*/*/*.go"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			for _, match := range declaration.FindAllSubmatch(source, -1) {
				declared = append(declared, string(match[1]))
			}
		}
	}
	for _, entry := range explain.All() {
		explained = append(explained, string(entry.Code))
	}
	slices.Sort(declared)
	if declared = slices.Compact(declared); !slices.Equal(declared, explained) {
		t.Errorf("the codes differ\ndeclared:  %s\nexplained: %s", declared, explained)
	}
}

func TestLookupAndText(t *testing.T) {
	entry, ok := explain.Lookup("[Not-Owner]")
	if text := entry.Text(); !ok || !strings.HasPrefix(text, "not-owner: "+entry.Summary+"\n\n    state {") || strings.Contains(text, "```") {
		t.Errorf("got %v:\n%s", ok, text)
	}
	if _, ok := explain.Lookup("owner"); ok {
		t.Error("found a code that does not exist")
	}
}

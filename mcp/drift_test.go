package mcp

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/fgc/fgc/internal/agents/agent"
	"github.com/fgc/fgc/internal/authoring/edit"
	"github.com/fgc/fgc/internal/authoring/templates"
)

func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, strings.Join(match[1:], " "))
	}
	return found
}

func readAll(t *testing.T, patterns ...string) (text string) {
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			text += string(content)
		}
	}
	return text
}

func failureCodes(t *testing.T) []string {
	return matches(`Code += "(\w+)"`, readAll(t, "../internal/agents/agent/*.go", "../internal/agents/workspace/*.go"))
}

func TestDescriptionsNameOnlyWhatExists(t *testing.T) {
	known := append(failureCodes(t), "crashes", "concurrency")
	for _, tool := range tools() {
		known = append(known, tool.name)
	}
	for _, tool := range tools() {
		schema, err := tool.schema()
		if err != nil {
			t.Fatal(err)
		}
		for _, word := range matches("`([^`]+)`", tool.description) {
			if schema.Properties[word] == nil && !slices.Contains(known, word) {
				t.Errorf("the description of %s mentions %s", tool.name, word)
			}
		}
	}
}

func TestManualIsTrueToTheCode(t *testing.T) {
	manual := readAll(t, "../docs/agents.md")
	var served, operations []string
	for _, tool := range tools() {
		served = append(served, tool.name+" "+string(tool.class))
	}
	for _, kind := range edit.Kinds() {
		operations = append(operations, kind.Signature()+" "+kind.Summary)
	}
	_, failures, _ := strings.Cut(manual, "| `error` |")
	failures, _, _ = strings.Cut(failures, "## ")
	for what, lists := range map[string][2][]string{
		"tools":      {served, matches("(?m)^\\| `(\\w+)` \\| (read|write|execute) \\|", manual)},
		"operations": {operations, matches("(?m)^\\| `(\\w+\\(.*\\))` \\| (.*) \\|", manual)},
		"failures":   {failureCodes(t), matches("(?m)^\\| `(\\w+)` \\|", failures)},
	} {
		slices.Sort(lists[0])
		if slices.Sort(lists[1]); !slices.Equal(lists[0], lists[1]) {
			t.Errorf("the code has the %s\n%q\nand the manual\n%q", what, lists[0], lists[1])
		}
	}
	for _, template := range templates.All() {
		if !strings.Contains(manual, "`"+template.Name+"`") {
			t.Errorf("the manual lacks the template %s", template.Name)
		}
	}
}

func TestEveryAbilityIsAToolButThoseForPeople(t *testing.T) {
	var offered []string
	for _, tool := range tools() {
		offered = append(offered, runtime.FuncForPC(tool.method.Pointer()).Name())
	}
	for method := range reflect.TypeFor[*agent.Service]().Methods() {
		isTool := slices.ContainsFunc(offered, func(name string) bool { return strings.HasSuffix(name, "."+method.Name) })
		if isTool == slices.Contains([]string{"Enable", "Disable", "Close", "Explain"}, method.Name) {
			t.Errorf("%s is a tool: %t", method.Name, isTool)
		}
	}
}

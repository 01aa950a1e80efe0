package docs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The manual is tested as it is written. Each page gets a scratch folder with a copy of examples/, in which:
//
//   - a block with `title=NAME` is written to that file;
//   - a flow block must pass `fgc check`;
//   - each `$ command` of a console block must print the lines below it, where "..." stands for any text.

var (
	fenced = regexp.MustCompile("(?ms)^```(\\w*)(?: title=(\\S+))?\n(.*?)^```$")
	link   = regexp.MustCompile(`\]\(([^):#]+)(?:#[^)]*)?\)`)
	prompt = regexp.MustCompile(`(?m)^\$ `)
)

func pages(t *testing.T) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range []string{"*.md", "../*.md", "../examples/*.md", "../internal/agents/skill/*.md"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			texts[path] = strings.ReplaceAll(string(text), "\r\n", "\n")
		}
	}
	return texts
}

func TestLinks(t *testing.T) {
	for path, text := range pages(t) {
		for _, target := range link.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), target[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestManual(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the manual's commands need bash")
	}
	bin := t.TempDir()
	if out, err := exec.Command("go", "build", "-o", bin, "../cmd/fgc").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	checkout, _ := filepath.Abs("..")
	env := append(os.Environ(), "PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"), "FGC_CHECKOUT="+checkout)
	env = append(env, "GITHUB_ACTIONS=") // The manual shows no annotations.
	for path, text := range pages(t) {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			r := reader{t, t.TempDir(), env}
			if err := os.CopyFS(filepath.Join(r.dir, "examples"), os.DirFS("../examples")); err != nil {
				t.Fatal(err)
			}
			for _, block := range fenced.FindAllStringSubmatch(text, -1) {
				r.follow(block[1], block[2], block[3])
			}
		})
	}
}

type reader struct {
	*testing.T
	dir string
	env []string
}

func (r reader) follow(language, file, text string) {
	if language == "flow" && file == "" {
		file = "untitled.flow"
	}
	if path := filepath.Join(r.dir, file); file != "" {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			r.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			r.Fatal(err)
		}
	}
	switch language {
	case "flow":
		if out, err := r.run("fgc check " + file); err != nil {
			r.Errorf("%s\n%s", text, out)
		}
	case "console":
		for _, exchange := range prompt.Split(text, -1)[1:] {
			command, want, _ := strings.Cut(exchange, "\n")
			if got, _ := r.run(command); !shown(want).MatchString(got) {
				r.Errorf("$ %s\nprints:\n%s\nbut the manual shows:\n%s", command, got, want)
			}
		}
	}
}

func (r reader) run(command string) (string, error) {
	cmd := exec.Command("bash", "-c", command)
	cmd.Dir = r.dir
	cmd.Env = append(slices.Clip(r.env), "FGC_STATE="+filepath.Join(r.dir, ".state"))
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func shown(output string) *regexp.Regexp {
	var pattern strings.Builder
	for line := range strings.Lines(output) {
		if line == "...\n" {
			pattern.WriteString(`(?:.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*"))
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`)
}

// Package skill installs the instructions that teach a coding agent to model first.
package skill

import (
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/docs"
)

//go:embed SKILL.md
var skill string

// Agent is a coding agent: where in a project it looks for skills, and the command that adds the MCP server to it.
type Agent struct{ Name, Folder, AddServer string }

// Agents are those that the skill can be installed for.
var Agents = []Agent{
	{"codex", ".agents", "codex mcp add fgc -- fgc mcp"},
	{"claude", ".claude", "claude mcp add fgc -- fgc mcp"},
}

// Paragraph is what a project's AGENTS.md should say.
const Paragraph = `## Workflows are modelled first

Before you write or change code that retries, deduplicates, caches, queues, locks or waits for approval, use the fgc
skill: describe it in a .flow file, and run ` + "`fgc run` and `fgc audit`" + `. Where a model exists, change it before the code.
Never weaken a property to get a pass. A skipped or incomplete check is not a pass.
`

// Install writes the skill under a project's folder, and returns the files. Unless forced, it writes nothing if
// someone has edited any of them.
func Install(dir string, agents []Agent, force bool) (paths []string, err error) {
	var texts []string
	for _, agent := range agents {
		folder := filepath.Join(dir, agent.Folder, "skills", "fgc")
		paths = append(paths, filepath.Join(folder, "SKILL.md"), filepath.Join(folder, "language.md"))
		texts = append(texts, skill, docs.Language)
	}
	for _, path := range paths {
		old, err := readIfAny(path)
		if err != nil {
			return nil, err
		}
		if body, _, _ := strings.Cut(old, sealPrefix); old != "" && !force && normal(old) != normal(sealed(body)) {
			return nil, fmt.Errorf("%s has been edited; move it away, or pass --force to replace it", path)
		}
	}
	for i, path := range paths {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, []byte(sealed(texts[i])), 0o666); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

const sealPrefix = "<!-- Written by fgc skill install: "

// sealed ends a text with its hash, by which a later version of fgc knows that nobody has changed it.
func sealed(text string) string {
	text = normal(text)
	return fmt.Sprintf("%s\n\n%s%.6x -->\n", text, sealPrefix, sha256.Sum256([]byte(text)))
}

// normal undoes what a checkout or an editor may do to a file that it does not otherwise change.
func normal(text string) string {
	return strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(text, diag.ByteOrderMark), "\r\n", "\n"))
}

// AddParagraph appends Paragraph to a project's AGENTS.md, unless its heading is there.
func AddParagraph(dir string) (path string, err error) {
	path = filepath.Join(dir, "AGENTS.md")
	old, err := readIfAny(path)
	if heading, _, _ := strings.Cut(Paragraph, "\n"); err != nil || strings.Contains(old, heading) {
		return path, err
	}
	addition := Paragraph
	if old != "" {
		addition = "\n" + addition
		if !strings.HasSuffix(old, "\n") {
			addition = "\n" + addition
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return path, err
	}
	_, err = file.WriteString(addition)
	return path, errors.Join(err, file.Close())
}

func readIfAny(path string) (string, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return string(text), err
}

package annotate

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/fgc/fgc/internal/cli"
)

// These are the inverses of what the runner does to a command's message and to its properties.
var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Commands has a line for each note, which GitHub Actions turns into an annotation.
func (n *Notes) Commands() string {
	var b strings.Builder
	for _, note := range n.list {
		file := escapeProperty.Replace(filepath.ToSlash(note.path))
		fmt.Fprintf(&b, "::%s file=%s,line=%d", note.severity, file, note.line)
		if note.column > 0 {
			fmt.Fprintf(&b, ",col=%d", note.column)
		}
		title := escapeProperty.Replace("fgc " + note.rule)
		message := escapeMessage.Replace(cli.Defuse(note.message()))
		fmt.Fprintf(&b, ",title=%s::%s\n", title, message)
	}
	return b.String()
}

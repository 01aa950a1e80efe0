package difftest

import (
	"fmt"
	"slices"
	"strings"
)

// A model of several files is kept as one text, in which a comment begins each file after the root. That text still
// parses, so it can be shrunk, printed and kept under testdata like any other.

const (
	rootFile   = "model.flow"
	fileHeader = "// file: "
	// overridden ends a line whose bound the root file replaces.
	overridden = " // overridden"
)

// splitFiles returns the text of each of a model's files, by its path.
func splitFiles(source string) map[string]string {
	files := map[string]string{}
	for part := range strings.SplitSeq(rootFile+"\n"+source, "\n"+fileHeader) {
		path, text, _ := strings.Cut(part, "\n")
		files[path] = text
	}
	return files
}

// joinFiles returns a model of one file that must mean the same as the given one.
func joinFiles(source string) string {
	lines := slices.DeleteFunc(strings.Split(source, "\n"), func(line string) bool {
		return strings.HasPrefix(line, "import ") || strings.HasPrefix(line, fileHeader) || strings.HasSuffix(line, overridden)
	})
	return strings.Join(lines, "\n")
}

// inFiles cuts the generated declarations into three files, each of which uses only those before it. The first is
// often imported twice, by different paths.
func (g *generator) inFiles() string {
	text := g.text.String()
	cuts := []int{pick(g, g.declarationStarts...), pick(g, g.declarationStarts...)}
	slices.Sort(cuts)
	base := text[:cuts[0]]
	middle := "import \"base.flow\"\n" + text[cuts[0]:cuts[1]]
	root := "import \"parts/middle.flow\"\n"
	if g.chance(60) {
		root += fmt.Sprintf("import %q\n", pick(g, "parts/base.flow", "./parts/../parts/base.flow"))
	}
	root += text[cuts[1]:]
	for _, bound := range []string{"concurrency", "crashes"} {
		if strings.Contains(root, "\n"+bound+" ") {
			base += fmt.Sprint(bound, " ", g.between(1, 3), overridden, "\n")
		}
	}
	return root + fileHeader + "parts/middle.flow\n" + middle + fileHeader + "parts/base.flow\n" + base
}

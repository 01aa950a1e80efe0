package diag

import (
	"cmp"
	"slices"
	"strings"
)

// Replace is the fix that writes text in place of span.
func Replace(span Span, text string) *Fix {
	return &Fix{Title: "write `" + text + "`", Edits: []Edit{{span, text}}}
}

// Apply returns file's text after those of the fix's edits that lie in it. The edits must not overlap.
// New lines end as the file's do.
func (f *Fix) Apply(file *File) string {
	edits := slices.DeleteFunc(slices.Clone(f.Edits), func(e Edit) bool { return e.Span.File != file })
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	endings := strings.NewReplacer()
	if strings.Contains(file.Text, "\r\n") {
		endings = strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
	}
	var out strings.Builder
	copied := 0
	for _, edit := range edits {
		out.WriteString(file.Text[copied:edit.Span.Start])
		out.WriteString(endings.Replace(edit.Text))
		copied = edit.Span.End
	}
	return out.String() + file.Text[copied:]
}

// Nearest is the candidate that name most likely misspells, or "" if none is close.
func Nearest(name string, candidates []string) string {
	const longest = 64 // comparing is quadratic in the length
	typed := []rune(strings.ToLower(name))
	if len(typed) > longest {
		return ""
	}
	best := ""
	// A candidate must be nearer than this. One edit is allowed for every three letters, and three at most.
	least := min(len(typed)/3, 3) + 1
	for _, candidate := range candidates {
		meant := []rune(strings.ToLower(candidate))
		if candidate == name || max(len(meant)-len(typed), len(typed)-len(meant)) > least {
			continue
		}
		if d := editDistance(typed, meant); d < least || d == least && candidate < best {
			best, least = candidate, d
		}
	}
	return best
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours. This is the optimal string
// alignment distance, by dynamic programming that keeps only the last three rows of the table.
func editDistance(a, b []rune) int {
	older := make([]int, len(b)+1)
	above := make([]int, len(b)+1)
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, above, row = above, row, older
		row[0] = i + 1
		for j := range b {
			row[j+1] = 1 + min(above[j], above[j+1], row[j])
			if a[i] == b[j] {
				row[j+1] = above[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}

package jinja

// Some strings are code of a kind: a format, or the name of a filter or test. Where one is written out, the parser
// checks it, so that a mistake shows when the model is checked and not in the middle of a run.

// stringLiteral is a string as it stands in the source.
type stringLiteral struct {
	start, end int
	text       string
}

// literalSince returns the string that the source from an offset to the last token taken is, or else "".
func (p *parser) literalSince(start int) string {
	if p.lastLiteral.start == start && p.lastLiteral.end == p.previous {
		return p.lastLiteral.text
	}
	return ""
}

// checkFilterArgument checks a string that is given to a filter by position.
func checkFilterArgument(filter string, position int, text string) {
	switch {
	case text == "":
	case filter == "map" && position == 0:
		find("filter", filters(), text)
	case (filter == "select" || filter == "reject") && position == 0,
		(filter == "selectattr" || filter == "rejectattr") && position == 1:
		find("test", predicates(), text)
	}
}

// checkPercentFormat checks the left side of `%`.
func checkPercentFormat(format string) {
	for _, groups := range percentPattern().FindAllStringSubmatch(format, -1) {
		if groups[0] != "%%" {
			newEnv(nil).formatOne(0.0, groups[2], groups[3], groups[4])
		}
	}
}

// checkBraceFormat checks the subject of the method `format`.
func checkBraceFormat(format string) {
	for _, groups := range bracePattern().FindAllStringSubmatch(format, -1) {
		if groups[0] != "{{" && groups[0] != "}}" {
			specOfPlace(groups)
		}
	}
}

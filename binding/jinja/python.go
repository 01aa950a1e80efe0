package jinja

// This file holds where Python's expressions differ from Jinja's.

// pythonFactor reads signs and powers, which Python groups to the right, with the power tighter than the sign.
func (p *parser) pythonFactor() node {
	if p.is("-", "+") {
		return p.signed(p.pythonFactor)
	}
	x := p.postfix()
	if p.accept("**") {
		defer p.nested()()
		return operation("**", x, p.pythonFactor())
	}
	return x
}

// identity reads what follows Python's `is`. In Jinja the tests have taken every `is` by now.
func (p *parser) identity() string {
	op := "is"
	if p.accept("not") {
		op = "is not"
	}
	if !p.is("None", "True", "False") {
		failf("`is` is supported only before None, True and False")
	}
	return op
}

func (p *parser) jinjaOnly(what string) {
	if p.python {
		failf("%s is Jinja, not Python", what)
	}
}

// refuseForeign names the construct that the current token belongs to, if it is one that is left out.
func (p *parser) refuseForeign() {
	switch text := p.token.text; text {
	case "for":
		failf("a comprehension (`for`) is not supported")
	case "lambda", "await", "yield", "import", "from", "def", "class", "return", "raise", "del", "while", "with",
		"assert", "pass", "try", "global":
		failf("`%s` is not supported", text)
	case "=", ":=", "+=", "-=":
		failf("an assignment (`%s`) is not supported in an expression", text)
	case ";":
		failf("a second statement (`;`) is not supported")
	case "&&", "||", "!":
		failf("`%s` is not an operator; write `and`, `or` and `not`", text)
	case "|":
		p.jinjaOnly("a filter (`|`)")
	case "&", "^", "<<", ">>", "~", "@":
		failf("the operator `%s` is not supported here", text)
	case "true", "false", "none":
		p.jinjaOnly("`" + text + "` in lower case")
	}
}

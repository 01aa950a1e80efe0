package grammar

// adviseOnHabit gives our spelling where an unexpected token comes from another language.
func adviseOnHabit(reported problem, tokens []Token, at int) {
	found := tokens[at]
	next := tokenAt(tokens, at+1)
	if at == 0 || found.StartsLine || reported.Code == "" {
		return
	}
	first := at
	for first > 0 && tokens[first-1].Kind != terminator {
		first--
	}
	inProperty := tokens[first].is(propertyWords...)
	switch {
	case inProperty && found.is("=>", "->") && next.startsOperand():
		reported.replace("implies")
	case found.Text == "?" && next.startsOperand():
		reported.advise("write `if c { a } else { b }`")
	case found.Text == "{" && tokens[first].Text == "func":
		reported.advise("a func is one expression: `func f(x: T) -> U = expr`")
	case tokens[at-1].Text == "switch":
		reported.advise("write `match e { A => { } else => { } }`")
	}
}

package catalog

import "github.com/fgc/fgc/binding"

// Steps lists the built-in steps.
func Steps() []Step {
	steps := descriptions()
	for i, step := range steps {
		signature, known := binding.Lookup(step.Name)
		if !known {
			panic("catalog: no signature for the step " + step.Name)
		}
		steps[i].Params = signature.Params
		steps[i].Effect = signature.Effect
		steps[i].Connects = signature.Connects
	}
	return steps
}

// descriptions is the steps without what their signatures say.
func descriptions() []Step {
	badExpression := []Failure{{binding.ErrorMark, "a name is undefined, or a value has the wrong type"}}
	const timedOut = "the time ran out; the run freezes if the block says that this rules out its effect on a field"
	return []Step{{
		Name: "noop", Summary: "Does nothing.",
		Example: `extern block Pause() via noop() {}
flow Main() { Pause() }
`,
	}, {
		Name: "print", Summary: "Writes a line to standard output.", Fails: badExpression,
		Example: `extern block Greet(user: data) via print(msg: "Hello, {{ user.name }}") {}
flow Main(user: data) { Greet(user) }
`,
	}, {
		Name: "set", Summary: "Puts values into the state.", Fails: badExpression,
		Output: "the `state` parameter with the values added; a value named after a `data` field also goes to that field",
		Example: `extern block Start(state: data) -> data via set(values: "{'tries': 0}") { return any }
flow Main(input: data) { let state = Start(input) }
`,
	}, {
		Name: "expr", Summary: "Computes a Jinja expression.", Fails: badExpression,
		Output: "the value, which must fit the block's result; an enum's member is its name",
		Example: `enum Size { Small, Large }
extern block Measure(order: data) -> Size via expr(value: "'Large' if order.total > 100 else 'Small'") {
  choose size in Size
  return size
}
flow Main(order: data) { let size = Measure(order) }
`,
	}, {
		Name: "test", Summary: "Tests a Jinja condition, so that data can steer a flow.", Fails: badExpression,
		Output: "false for false, none, 0 and anything empty, else true",
		Example: `extern block Passes(exam: data) -> bool via test(condition: "exam.score >= 80") {
  either { return true } or { return false }
}
flow Main(exam: data) { let passed = Passes(exam) }
`,
	}, {
		Name: "python", Summary: "Computes an expression that Python and Jinja share. It runs no Python.", Fails: badExpression,
		Output: "the value",
		Example: `extern block Count(state: data) -> data via python(expr: "tries + 1", store_as: "tries") { return any }
flow Main(input: data) { let state = Count(input) }
`,
	}, {
		Name: "http_get", Summary: "Fetches JSON over HTTP, with the call's Idempotency-Key.",
		Output: "the reply's JSON",
		Fails: []Failure{
			{"status_404", "the status is 404, and likewise for any other that is not 2xx"},
			{binding.TimeoutMark, timedOut},
			{binding.ErrorMark, "any of these, or no connection, or a reply that is too long or not JSON"},
		},
		Example: `connection Weather { host: "api.example.com", secret: "WEATHER_TOKEN" }
extern block Forecast(city: data) -> data
  via http_get(url: "https://api.example.com/forecast?city={{ city }}")
  using Weather
{
  either { return any } or { fail timeout } or { fail error }
}
flow Main(city: data) { try { let forecast = Forecast(city) } catch {} }
`,
	}, {
		Name: "command", Summary: "Runs a program, with no shell. The call goes in and the reply comes out as JSON.",
		Output: `what the program prints: an object with "output", "mark", "data", or "fail" and perhaps "message"`,
		Fails: []Failure{
			{"exit_3", "the exit status is 3, and likewise for any other but 0; 129 to 192 mean a kill, and are never `error`"},
			{binding.TimeoutMark, timedOut},
			{binding.ErrorMark, "the exit status is not 0, or the program cannot be started"},
		},
		Example: `extern block Charge(order: data) via command(args: ["./charge", "{{ order.id }}"]) {
  either {} or { fail declined }
}
flow Main(order: data) { try { Charge(order) } catch declined {} }
`,
	}}
}

// Package binding checks a model's `via` bindings and connections against the signatures of the built-in steps, and
// reads their arguments. It runs nothing, so loading and checking a model need no executor.
package binding

import "slices"

// Signature is what a built-in step takes and gives.
type Signature struct {
	Name   string
	Params []Param
	// Gives says that the step has an output.
	Gives bool
	// CanFail says that it may fail with a mark.
	CanFail bool
	// Effect says that calling it twice is not the same as calling it once.
	Effect bool
	// Connects says that it takes `using`.
	Connects bool
}

// Param is a named argument of a step.
type Param struct {
	Name     string `json:"name"`
	Kind     Kind   `json:"kind"`
	Required bool   `json:"required,omitempty"`
	Default  string `json:"default,omitempty"`
	Doc      string `json:"doc"`
}

// Kind says how an argument's text is read.
type Kind string

// The kinds of argument. The last four are lists.
const (
	Text       Kind = "text"
	Template   Kind = "template"
	URL        Kind = "url template"
	Expression Kind = "expression"
	Python     Kind = "python expression"
	Duration   Kind = "duration"
	Size       Kind = "bytes"
	Flag       Kind = "true or false"
	Command    Kind = "list of templates"
	Headers    Kind = "list of header templates"
	Variables  Kind = "list of variables"
	HostList   Kind = "list of hosts"
)

// IsList reports whether an argument of this kind is a list of texts.
func (k Kind) IsList() bool { return k == Command || k == Headers || k == Variables || k == HostList }

// The names that steps give a meaning to.
const (
	// State is the parameter of type data whose keys are names too, and which `set` and `store_as` add to.
	State = "state"
	// ErrorMark is the mark of any failure that has no better one.
	ErrorMark = "error"
	// TimeoutMark is the mark of a call that ran out of time.
	TimeoutMark = "timeout"
)

// Signatures lists the built-in steps.
func Signatures() []Signature {
	storeAs := Param{Name: "store_as", Kind: Text, Doc: "give the `state` parameter, with the output under this key"}
	maxBytes := Param{Name: "max_bytes", Kind: Size, Default: "1048576", Doc: "the longest reply"}
	readOnly := Param{Name: "read_only", Kind: Flag, Default: "false", Doc: "it changes nothing, so every failure is clean"}
	return []Signature{{
		Name:   "noop",
		Params: []Param{},
	}, {
		Name: "print", CanFail: true, Effect: true,
		Params: []Param{{Name: "msg", Kind: Template, Required: true, Doc: "the line"}},
	}, {
		Name: "set", CanFail: true, Gives: true,
		Params: []Param{{Name: "values", Kind: Expression, Required: true, Doc: "an object of the values"}},
	}, {
		Name: "expr", CanFail: true, Gives: true,
		Params: []Param{{Name: "value", Kind: Expression, Required: true, Doc: "the expression"}, storeAs},
	}, {
		Name: "test", CanFail: true, Gives: true,
		Params: []Param{{Name: "condition", Kind: Expression, Required: true, Doc: "the condition"}},
	}, {
		Name: "python", CanFail: true, Gives: true,
		Params: []Param{{Name: "expr", Kind: Python, Required: true, Doc: "the expression"}, storeAs},
	}, {
		Name: "http_get", CanFail: true, Effect: true, Gives: true, Connects: true,
		Params: []Param{
			{Name: "url", Kind: URL, Required: true, Doc: "the address; values put into it are escaped"},
			{Name: "headers", Kind: Headers, Doc: "more headers, each `Name: value`"},
			{Name: "timeout", Kind: Duration, Default: "30s", Doc: "for the whole call, redirects included"},
			{Name: "hosts", Kind: HostList, Doc: "where else data or a redirect may send it; `*` is anywhere"},
			readOnly, maxBytes, storeAs,
		},
	}, {
		Name: "command", CanFail: true, Effect: true, Gives: true, Connects: true,
		Params: []Param{
			{Name: "args", Kind: Command, Required: true, Doc: "the program, then its arguments"},
			{Name: "timeout", Kind: Duration, Default: "5m", Doc: "when the program is killed"},
			{Name: "env", Kind: Variables, Doc: "variables that it sees: `NAME` as it was when the run began, or `NAME=template`"},
			readOnly, maxBytes, storeAs,
		},
	}}
}

// Lookup finds a built-in step.
func Lookup(name string) (Signature, bool) {
	steps := Signatures()
	if i := slices.IndexFunc(steps, func(s Signature) bool { return s.Name == name }); i >= 0 {
		return steps[i], true
	}
	return Signature{}, false
}

// Names lists the built-in steps.
func Names() (names []string) {
	for _, step := range Signatures() {
		names = append(names, step.Name)
	}
	return names
}

// Param finds a parameter.
func (s Signature) Param(name string) (Param, bool) {
	if i := slices.Index(s.ParamNames(), name); i >= 0 {
		return s.Params[i], true
	}
	return Param{}, false
}

// ParamNames lists the parameters.
func (s Signature) ParamNames() (names []string) {
	for _, param := range s.Params {
		names = append(names, param.Name)
	}
	return names
}

package lsp

import (
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// argument says which argument of a call the cursor is in.
type argument struct {
	index int
	name  string
}

// call finds the innermost call of something declared that is open at the site.
func (s *site) call() (callee typecheck.Object, at argument) {
	for _, open := range slices.Backward(s.open) {
		if open < 2 || s.before[open].Text != "(" || s.before[open-2].Text == "." || s.before[open-2].Text == s.keyword {
			continue
		}
		callee = find(s.globals(), s.before[open-1].Text)
		if isCallable(callee) || isRecord(callee) {
			return callee, s.argumentAfter(open)
		}
	}
	return nil, at
}

func (s *site) argumentAfter(open int) (at argument) {
	if s.before[open-2].Text == "|>" {
		at.index++
	}
	for i, depth := open+1, 0; i < len(s.before); i++ {
		switch text := s.before[i].Text; {
		case text == "(" || text == "[" || text == "{":
			depth++
		case text == ")" || text == "]" || text == "}":
			depth--
		case text == "," && depth == 0:
			at = argument{index: at.index + 1}
		case text == ":" && depth == 0 && at.name == "":
			at.name = s.before[i-1].Text
		}
	}
	return at
}

func isRecord(object typecheck.Object) bool {
	name, ok := object.(*typecheck.TypeName)
	return ok && name.Type != nil && name.Type.Kind == machine.Record
}

func (s *server) signatureHelp(params *protocol.SignatureHelpParams) *protocol.SignatureHelp {
	c, ok := s.cursorAt(params.TextDocumentPositionParams)
	if !ok {
		return nil
	}
	at, ok := newSite(c)
	if !ok {
		return nil
	}
	callee, active := at.call()
	if callee == nil {
		return nil
	}
	help := protocol.SignatureInformation{Label: signature(callee), Documentation: protocol.String(callee.Declared().Doc)}
	formatted, _ := parameters(callee)
	if isRecord(callee) {
		for _, field := range typeOf(callee).Fields {
			formatted = append(formatted, field.Name+": "+field.Type.String())
		}
		help.Label = callee.Declared().Name + "(" + strings.Join(formatted, ", ") + ")"
	}
	for i, parameter := range formatted {
		help.Parameters = append(help.Parameters, protocol.ParameterInformation{Label: protocol.String(parameter)})
		if strings.HasPrefix(parameter, active.name+":") {
			active.index = i
		}
	}
	return &protocol.SignatureHelp{
		Signatures:      []protocol.SignatureInformation{help},
		ActiveParameter: protocol.NewNullable(uint32(active.index)),
	}
}

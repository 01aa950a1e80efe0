package binding

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/fgc/fgc/typecheck"
)

// Acts reports whether a call of an extern block may do something in the world, whatever its body says. Nothing is
// known of a handler that is not built in, so it may.
func Acts(block *typecheck.Behaviour) bool {
	step, builtIn := Lookup(stepOf(block))
	if !builtIn {
		return true
	}
	isTrue := func(text string) bool {
		flag, _ := strconv.ParseBool(text) // Check reports any other text.
		return flag
	}
	return step.Connects && !slices.ContainsFunc(texts(block, "read_only"), isTrue)
}

// Formula is the text of a binding that only computes, so that the text and the call decide its reply. It is empty
// for any other.
func Formula(block *typecheck.Behaviour) string {
	step, builtIn := Lookup(stepOf(block))
	if !builtIn || step.Effect {
		return ""
	}
	formula := step.Name
	for _, param := range step.Params {
		formula += fmt.Sprintf(" %q", texts(block, param.Name))
	}
	return formula
}

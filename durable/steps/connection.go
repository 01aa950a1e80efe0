package steps

import (
	"strings"

	"github.com/fgc/fgc/binding"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/typecheck"
)

// connection is a declared connection with its secret, if it has one.
type connection struct {
	binding.Connection
	value string
}

type connections []connection

func connect(block *typecheck.Behaviour, getenv func(string) string) (all connections, problems diag.List) {
	for _, declared := range block.Using {
		var c connection
		c.Connection, _ = binding.ReadConnection(declared)
		if c.Secret != "" {
			c.value = strings.TrimSpace(getenv(c.Secret))
			if c.value == "" {
				problems = append(problems, diag.Errorf(typecheck.BadBinding, declared.Ident.Span,
					"connection %s is missing its secret: the environment variable %s is not set", c.Name, c.Secret))
			}
		}
		all = append(all, c)
	}
	return all, problems
}

package catalog

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/binding"
	"github.com/fgc/fgc/typecheck"
)

// Need is a connection that a flow needs. It is Connected unless its secret is missing from the environment.
type Need struct {
	binding.Connection
	Connected bool     `json:"connected"`
	Blocks    []string `json:"blocks"`
}

// Needs lists the connections of the named flow, or of all flows for "". getenv is usually os.Getenv.
func Needs(model *typecheck.Model, flow string, getenv func(string) string) []Need {
	called := map[*typecheck.Behaviour]bool{}
	for _, b := range model.Behaviours {
		for _, callee := range b.Calls {
			called[callee] = called[callee] || b.Decl.Kind == ast.Flow && (flow == "" || b.Name == flow)
		}
	}
	needs := []Need{}
	for _, declared := range model.Connections {
		var need Need
		for _, block := range model.Behaviours {
			if called[block] && slices.Contains(block.Using, declared) {
				need.Blocks = append(need.Blocks, block.Name)
			}
		}
		if need.Blocks == nil {
			continue
		}
		connection, problems := binding.ReadConnection(declared)
		need.Name = declared.Name
		if len(problems) == 0 {
			need.Connection = connection
			need.Connected = connection.Secret == "" || getenv(connection.Secret) != ""
		}
		needs = append(needs, need)
	}
	return needs
}

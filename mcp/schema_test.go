package mcp

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// undescribed lists the parameters of a schema, at any depth, that have no description.
func undescribed(path string, schema *jsonschema.Schema) (paths []string) {
	if schema == nil {
		return nil
	}
	for name, property := range schema.Properties {
		if property.Description == "" {
			paths = append(paths, path+"."+name)
		}
		paths = append(paths, undescribed(path+"."+name, property)...)
	}
	paths = append(paths, undescribed(path+"[]", schema.Items)...)
	return append(paths, undescribed(path+".*", schema.AdditionalProperties)...)
}

func TestEveryToolListsItsParametersAndDescribesEach(t *testing.T) {
	c := connect(t, Options{}, nil)
	listed, err := c.ListTools(t.Context(), nil)
	c.must(err)
	for _, tool := range listed.Tools {
		encoded, err := json.Marshal(tool.InputSchema)
		c.must(err)
		if !strings.Contains(string(encoded), `"properties":{`) {
			t.Errorf("the schema of %s has no properties: %s", tool.Name, encoded)
		}
		var schema jsonschema.Schema
		c.must(json.Unmarshal(encoded, &schema))
		if paths := undescribed(tool.Name, &schema); len(paths) > 0 {
			t.Errorf("no description: %s", strings.Join(paths, " "))
		}
	}
}

func TestNoVersionWithBatchesIsAgreed(t *testing.T) {
	for asked, want := range map[string]string{
		"2024-11-05": "2024-11-05",
		"2025-03-26": "2025-11-25",
		"2025-06-18": "2025-06-18",
	} {
		ours, theirs := sdk.NewInMemoryTransports()
		if _, err := newServer(Options{}).Connect(t.Context(), theirs, nil); err != nil {
			t.Fatal(err)
		}
		client := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil)
		session, err := client.Connect(t.Context(), ours, &sdk.ClientSessionOptions{ProtocolVersion: asked})
		if err != nil {
			t.Fatal(err)
		}
		if got := session.InitializeResult().ProtocolVersion; got != want {
			t.Errorf("asked for %s, and got %s, want %s", asked, got, want)
		}
		if err := session.Close(); err != nil {
			t.Error(err)
		}
	}
}

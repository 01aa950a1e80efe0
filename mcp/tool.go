package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/internal/agents/agent"
	"github.com/fgc/fgc/internal/agents/workspace"
	"github.com/fgc/fgc/runtime/explore"
	"github.com/fgc/fgc/runtime/report"
)

// tool is one method of the service. Its schema comes from the type of the method's request.
type tool struct {
	name        string
	class       Class
	description string
	method      reflect.Value
	call        func(*agent.Service, context.Context, json.RawMessage) (any, error)
}

func newTool[Request, Reply any](
	name string, class Class,
	method func(*agent.Service, context.Context, Request) (Reply, error),
	description string,
) tool {
	return tool{name, class, description, reflect.ValueOf(method),
		func(s *agent.Service, ctx context.Context, arguments json.RawMessage) (any, error) {
			var request Request
			if err := json.Unmarshal(arguments, &request); err != nil {
				return nil, workspace.Errorf(workspace.BadRequest, "%v", err)
			}
			return method(s, ctx, request)
		}}
}

func (t tool) schema() (*jsonschema.Schema, error) {
	schema, err := jsonschema.ForType(t.method.Type().In(2), &jsonschema.ForOptions{
		TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[json.RawMessage](): {Description: "any JSON"}},
	})
	if err != nil {
		return nil, err
	}
	dropNull(schema)
	if schema.Properties == nil {
		// Some clients refuse a tool whose schema lacks the key.
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	return schema, nil
}

// dropNull gives each slice and pointer one type, since several clients understand no list of types.
func dropNull(schema *jsonschema.Schema) {
	if schema == nil {
		return
	} else if len(schema.Types) == 2 && schema.Types[0] == "null" {
		schema.Type, schema.Types = schema.Types[1], nil
	}
	dropNull(schema.Items)
	dropNull(schema.AdditionalProperties)
	for _, property := range schema.Properties {
		dropNull(property)
	}
}

// addTo uses the SDK's untyped handler. The typed one drops the structure of an error, and rounds large integers.
func (t tool) addTo(server *sdk.Server, service *agent.Service) error {
	schema, err := t.schema()
	if err != nil {
		return err
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return err
	}
	hints := &sdk.ToolAnnotations{
		ReadOnlyHint:    t.class == Read,
		DestructiveHint: new(t.class != Read),
		OpenWorldHint:   new(t.class == Execute),
	}
	described := &sdk.Tool{Name: t.name, Description: t.description, InputSchema: schema, Annotations: hints}
	server.AddTool(described, func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		reply, err := t.answer(withProgress(ctx, request), service, resolved, request.Params.Arguments)
		if err != nil {
			reply = service.Explain(err)
		}
		return result(reply)
	})
	return nil
}

func (t tool) answer(
	ctx context.Context, service *agent.Service, schema *jsonschema.Resolved, arguments json.RawMessage,
) (reply any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a bug in fgc: %v", cause)
		}
	}()
	if len(arguments) == 0 || string(arguments) == "null" {
		arguments = json.RawMessage("{}")
	}
	var given any
	err = json.Unmarshal(arguments, &given)
	if err == nil {
		err = schema.Validate(given)
	}
	if err != nil {
		// The validator names each schema on its way down, and the last has the whole path.
		steps := strings.Split(": "+err.Error(), ": validating ")
		message := strings.NewReplacer("root: ", "", "/properties/", ".", "/items", "[]").Replace(steps[len(steps)-1])
		return nil, workspace.Errorf(workspace.BadRequest, "%s", strings.TrimLeft(message, ".: "))
	}
	return t.call(service, ctx, arguments)
}

// result has the reply once, as JSON in a text. Every client shows that to its model. Some ignore structured content,
// and others show both.
func result(reply any) (*sdk.CallToolResult, error) {
	encoded, err := durable.Marshal(reply)
	_, failed := reply.(*agent.Failure)
	return &sdk.CallToolResult{
		IsError: failed,
		Content: []sdk.Content{&sdk.TextContent{Text: string(encoded)}},
	}, err
}

// withProgress reports time as the progress, which must rise even when a request goes on to another search.
func withProgress(ctx context.Context, request *sdk.CallToolRequest) context.Context {
	token := request.Params.GetProgressToken()
	if token == nil {
		return ctx
	}
	const interval = 200 * time.Millisecond
	var sending sync.Mutex
	start, sent := time.Now(), time.Duration(0)
	return agent.WithProgress(ctx, func(p explore.Progress) {
		sending.Lock()
		defer sending.Unlock()
		if elapsed := time.Since(start); elapsed > sent+interval {
			sent = elapsed
			message := fmt.Sprintf("%s, depth %d", report.Count(p.States, "state"), p.Depth)
			progress := &sdk.ProgressNotificationParams{ProgressToken: token, Progress: elapsed.Seconds(), Message: message}
			_ = request.Session.NotifyProgress(ctx, progress)
		}
	})
}

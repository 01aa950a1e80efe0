package mcp

import (
	"context"
	"net/url"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/fgc/fgc/docs"
	"github.com/fgc/fgc/internal/agents/agent"
	"github.com/fgc/fgc/internal/agents/workspace"
)

const referenceURI = "fgc://reference"

func flowURI(name string) string {
	return (&url.URL{Scheme: "fgc", Host: "flows", Path: "/" + name}).String()
}

// addResources offers the reference and each flow. It returns the loop that tells the client when a flow changes.
func addResources(ctx context.Context, server *sdk.Server, service *agent.Service) (watch func(context.Context)) {
	add := func(resource *sdk.Resource, read func() (*sdk.ResourceContents, error)) {
		server.AddResource(resource, func(context.Context, *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
			contents, err := read()
			if err != nil {
				return nil, sdk.ResourceNotFoundError(resource.URI)
			}
			return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{contents}}, nil
		})
	}
	reference := &sdk.Resource{URI: referenceURI, Name: "The .flow language", MIMEType: "text/markdown"}
	add(reference, func() (*sdk.ResourceContents, error) {
		return &sdk.ResourceContents{Text: docs.Language}, nil
	})
	notify := func(event workspace.Event) {
		uri := flowURI(event.Name)
		switch event.Change {
		case workspace.Created:
			add(&sdk.Resource{URI: uri, Name: event.Name, MIMEType: "text/plain"}, func() (*sdk.ResourceContents, error) {
				file, err := service.Workspace.View().File(event.Name)
				meta := sdk.Meta{"version": file.Version}
				if unchecked, _ := service.Workspace.Unchecked(); unchecked[file.Name] {
					meta["unchecked"] = true
				}
				return &sdk.ResourceContents{Text: file.Text, Meta: meta}, err
			})
		case workspace.Deleted:
			server.RemoveResources(uri)
		}
		_ = server.ResourceUpdated(ctx, &sdk.ResourceUpdatedNotificationParams{URI: uri})
	}
	return service.Workspace.Watch(notify)
}

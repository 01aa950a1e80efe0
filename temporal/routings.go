package temporal

// To list a model's instances takes as long as it has instances. The ways in which it has been split are few, and each
// has a marker. While the model agrees with all of them no instance can be out of place, and none need be listed.

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/host"
)

// routingType is the type of a marker whose memo has routes, in the form of a Home's By.
const routingType = "fgc.routing"

func routingPrefix(model string) string { return routingType + "/" + workflowID(model) + "/" }

// firstListingID is the marker for the routes of the instances that were there when the model's were first listed.
func firstListingID(model string) string { return routingPrefix(model) + "first" }

// markRouting records a model's routes before an instance is sent anything under them.
func (c *Client) markRouting(ctx context.Context, m *compile.Model) error {
	routes := m.Routes()
	id := fmt.Sprintf("%s%.16x", routingPrefix(m.Model), sha256.Sum256([]byte(routes)))
	if _, known := c.marked.Load(id); known || routes == "" {
		return nil
	}
	if err := c.mark(ctx, routingType, id, map[string]any{placedByMemo: routes}); err != nil {
		return err
	}
	c.marked.Store(id, true)
	return nil
}

// markFirstListing records the routes of the listed instances. One of format 1 adds an empty route, which no model has.
func (c *Client) markFirstListing(ctx context.Context, m *compile.Model, all []host.Listed) error {
	routes := []string{m.Routes()}
	for _, listed := range all {
		if listed.By != durable.ByHand && listed.By != durable.ByRun && !slices.Contains(routes, listed.By) {
			routes = append(routes, listed.By)
		}
	}
	return c.mark(ctx, routingType, firstListingID(m.Model), map[string]any{placedByMemo: strings.Join(routes, ".")})
}

// alwaysRoutedAlike reports whether the markers show that a model has only ever been split as it is now.
func (c census) alwaysRoutedAlike(ctx context.Context, m *compile.Model) (bool, error) {
	query := fmt.Sprintf("WorkflowType = '%s' AND WorkflowId STARTS_WITH '%s'", routingType, routingPrefix(m.Model))
	markers, err := c.list(ctx, query)
	if err != nil {
		return false, fmt.Errorf("cannot list the routings of %s: %w", m.Model, err)
	}
	complete := false
	for _, marker := range markers {
		routes, err := c.placedBy(marker)
		if err != nil || !m.StillRoutes(routes) {
			return false, err
		}
		complete = complete || marker.Execution.WorkflowId == firstListingID(m.Model)
	}
	return complete, nil
}

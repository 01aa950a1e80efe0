package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	commonpb "go.temporal.io/api/common/v1"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"

	"github.com/fgc/fgc/durable/host"
)

// How the SDK stores a side effect. It cannot change these, as old histories must replay.
const sideEffectMarker, sideEffectData = "SideEffect", "data"

// history reads what Temporal has stored of an instance. It needs no worker.
type history struct {
	temporal  client.Client
	converter converter.DataConverter
	instance  string
	// latest is the execution at which to stop, if not the current one.
	latest string
}

func newHistory(c client.Client, dc converter.DataConverter, instance string) history {
	return history{temporal: c, converter: cmp.Or(dc, converter.GetDefaultDataConverter()), instance: instance}
}

// execution is a stretch of an instance's life, from one continuation to the next. Its events follow the first.
type execution struct {
	beginning
	id, previous string
	events       client.HistoryEventIterator
	// moves has the sources that the instance has moved to in the events that have been read.
	moves []*beginning
	// original is the execution that wrote the first event. It is another than this one after a reset.
	original string
	// reset says that a reset is among the events that have been read, and recordedSinceReset that entries follow it.
	reset, recordedSinceReset bool
}

// open reads the first event of an execution, or with no id of the latest.
func (h history) open(ctx context.Context, id string) (*execution, error) {
	const allEvents = enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT
	e := &execution{events: h.temporal.GetWorkflowHistory(ctx, workflowID(h.instance), id, false, allEvents)}
	if !e.events.HasNext() {
		return nil, notFound(h.instance)
	}
	first, err := e.events.Next()
	if isA[*serviceerror.NotFound](err) {
		return nil, notFound(h.instance)
	} else if err != nil {
		return nil, err
	}
	started := first.GetWorkflowExecutionStartedEventAttributes()
	if kind := started.GetWorkflowType().GetName(); kind != WorkflowType {
		return nil, fmt.Errorf("workflow %s is a %s, and no instance of a flow", h.instance, kind)
	}
	e.id = id
	e.original = started.OriginalExecutionRunId
	err = h.converter.FromPayloads(started.Input, &e.beginning)
	e.previous = cmp.Or(started.ContinuedExecutionRunId, e.Follows)
	return e, err
}

// each visits the executions that Temporal still has, oldest first.
func (h history) each(ctx context.Context, visit func(*execution) error) error {
	latest, err := h.open(ctx, h.latest)
	if err != nil {
		return err
	}
	// Only ids are kept on the way back, as the first page of a history can be megabytes.
	var earlier []string
	for e := latest; e.previous != ""; earlier = append(earlier, e.id) {
		e, err = h.open(ctx, e.previous)
		if errors.Is(err, host.ErrNotFound) {
			break
		} else if err != nil {
			return err
		}
	}
	for _, id := range slices.Backward(earlier) {
		e, err := h.open(ctx, id)
		if err == nil {
			err = visit(e)
		}
		if err != nil {
			return err
		}
	}
	return visit(latest)
}

// pages visits an execution's part of the audit log.
func (h history) pages(e *execution, visit func(page) error) error {
	for e.events.HasNext() {
		event, err := e.events.Next()
		if accepted := event.GetWorkflowExecutionUpdateAcceptedEventAttributes(); accepted != nil {
			err = h.noteSource(e, accepted.GetAcceptedRequest().GetInput().GetArgs())
		}
		if event.GetWorkflowTaskFailedEventAttributes().GetNewRunId() != "" {
			e.reset = true
			e.recordedSinceReset = false
		}
		if marker := event.GetMarkerRecordedEventAttributes(); marker.GetMarkerName() == sideEffectMarker {
			e.recordedSinceReset = e.reset
			var p page
			err = h.converter.FromPayloads(marker.Details[sideEffectData], &p)
			if err == nil {
				err = visit(p)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// noteSource keeps the source that came with an update, if one did.
func (h history) noteSource(e *execution, args *commonpb.Payloads) error {
	var c command
	err := h.converter.FromPayloads(args, &c)
	if c.Source != nil {
		e.moves = append(e.moves, &beginning{Format: format, Hash: c.Hash, Source: *c.Source})
	}
	return err
}

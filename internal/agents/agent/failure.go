package agent

import (
	"context"
	"errors"
	"slices"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/engine"
	"github.com/fgc/fgc/internal/agents/workspace"
	"github.com/fgc/fgc/internal/authoring/edit"
	"github.com/fgc/fgc/verify"
)

// The codes of failures, besides those of the workspace.
const (
	OperationFailed workspace.Code = "operation_failed"
	InvalidModel    workspace.Code = "invalid_model"
	NotAllowed      workspace.Code = "not_allowed"
	Cancelled       workspace.Code = "cancelled"
	Failed          workspace.Code = "failed"
)

// Failure is the reply to a request that was not carried out.
type Failure struct {
	Code    workspace.Code `json:"error"`
	Message string         `json:"message"`
	// Operation is the index of the one that failed, from 0.
	Operation *int `json:"operation,omitempty"`
	// Current is what a conflict was with.
	Current *Source `json:"current,omitempty"`
	Check   *Check  `json:"check,omitempty"`
}

// Explain turns the error of any request into a reply.
func (s *Service) Explain(err error) *Failure {
	f := &Failure{Code: Failed, Message: s.clip(s.local(err.Error()), 8)}
	if refusal, is := errors.AsType[*workspace.Error](err); is {
		f.Code = refusal.Code
		if refusal.Current != nil {
			f.Current = s.page(*refusal.Current, 1)
		} else if refusal.Judgement != nil {
			f.Check = s.judged(refusal.Judgement)
		}
	}
	if failure, is := errors.AsType[*edit.Failure](err); is {
		f.Code, f.Operation = OperationFailed, &failure.Index
	} else if bad, is := errors.AsType[*verify.BadModel](err); is {
		if i := slices.IndexFunc(bad.Diagnostics, func(d diag.Diagnostic) bool { return d.Code == notEnabled }); i >= 0 {
			return &Failure{Code: workspace.Disabled, Message: bad.Diagnostics[i].Message}
		}
		f.Code = InvalidModel
		f.Message = "the model has errors"
		f.Check = s.diagnosed("", bad.Diagnostics)
	} else if notPassed, is := errors.AsType[*compile.NotPassed](err); is {
		f.Code = workspace.Rejected
		f.Check = s.explored("", notPassed.Report, "")
	}
	switch {
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		f.Code = Cancelled
	case errors.Is(err, engine.ErrNotFound):
		f.Code = workspace.NotFound
	case errors.Is(err, durable.ErrBadInput):
		f.Code = workspace.BadRequest
	}
	return f
}

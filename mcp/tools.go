package mcp

import (
	"fmt"
	"strings"

	"github.com/fgc/fgc/internal/agents/agent"
	"github.com/fgc/fgc/internal/agents/learn"
	"github.com/fgc/fgc/internal/agents/workspace"
	"github.com/fgc/fgc/internal/authoring/edit"
	"github.com/fgc/fgc/internal/authoring/templates"
)

type service = agent.Service

// tools is every tool. A word in backquotes is a tool, an argument of this one, or the code of a failure.
// Enabling, and signals, are left out on purpose.
func tools() []tool {
	var operations, templateNames []string
	for _, kind := range edit.Kinds() {
		operations = append(operations, kind.Signature()+": "+kind.Summary)
	}
	for _, template := range templates.All() {
		templateNames = append(templateNames, template.Name)
	}
	const model = " Give a `path`, a `draft` or `text`."
	return []tool{
		newTool("catalog", Read, (*service).Catalog,
			"Search for contracts and examples. The `kind` is one of "+strings.Join(learn.Kinds(), ", ")+"."),
		newTool("reference", Read, (*service).Reference,
			"The whole .flow language on one page. Read it before writing a model."),

		newTool("validate", Read, (*service).Validate,
			"Report every syntax, type and binding error at once, each with its place and fix."+model),
		newTool("explore", Read, (*service).Explore,
			"Judge a model's properties on every path, and give the shortest trace that goes wrong."+model),
		newTool("test", Read, (*service).Test, "Play a model's scenarios."+model),
		newTool("audit", Read, (*service).Audit,
			"Explore and test a model, and ask by mutation, by raising each bound and by its intent how much a pass is worth."+model),
		newTool("graph", Read, (*service).Graph, "Draw a model's flows, a counterexample or its states."+model),
		newTool("edit", Read, (*service).Edit,
			"Propose `operations`, all or nothing, keeping comments. Gives the diff and the verdict, and saves nothing: pass the same to `save_flow` or `update_draft`."+
				model+" Each has an op:\n"+strings.Join(operations, "\n")),

		newTool("list_flows", Read, (*service).ListFlows,
			"List the flows, with their versions and whether each is enabled."),
		newTool("get_flow", Read, (*service).GetFlow, "Read a flow's text and version."),
		newTool("history", Read, (*service).History,
			fmt.Sprintf("List a flow's last %d revisions, newest first.", workspace.MaxRevisions)),
		newTool("create_flow", Write, (*service).CreateFlow,
			"Save a new flow, disabled, if it passes its check. The templates are "+strings.Join(templateNames, ", ")+"."),
		newTool("duplicate_flow", Write, (*service).DuplicateFlow, "Save a copy of a flow, disabled."),
		newTool("save_flow", Write, (*service).Save,
			"Change a flow, and so disable it. One that fails its check is `rejected`. A stale `base` gets `version_conflict`, with the current text."),
		newTool("rollback", Write, (*service).Rollback,
			"Save a revision from `history` as the newest. This can itself be rolled back."),

		newTool("list_drafts", Read, (*service).ListDrafts, "List the drafts."),
		newTool("get_draft", Read, (*service).GetDraft, "Read a draft's text and version."),
		newTool("create_draft", Write, (*service).CreateDraft,
			"Start a draft, which may be broken and survives restarts: of the flow at `path`, or of a new one from `text` or a `template`."),
		newTool("update_draft", Write, (*service).UpdateDraft, "Change a draft, and report its errors."),
		newTool("delete_draft", Write, (*service).DeleteDraft, "Delete a draft."),
		newTool("promote_draft", Write, (*service).PromoteDraft,
			"Save a draft as its flow, as `save_flow` would, and delete it. If the flow has changed since the draft began, that is a `version_conflict`."),

		newTool("connections", Read, (*service).Connections,
			"List the connections that a model needs, each connected or not. No secret is shown."+model),
		newTool("dry_run", Read, (*service).DryRun,
			"Play one run with mock handlers. It has no effects, and needs no enabling."+model),
		newTool("list_runs", Read, (*service).ListRuns, "List executed runs, newest first."),
		newTool("get_run", Read, (*service).GetRun, "Show a run's log and its instance's state."),
		newTool("start_run", Execute, (*service).StartRun,
			"Execute a flow for real. It is `disabled` until a person enables this exact version. A run that outlasts `seconds` goes on: see `get_run`."),
		newTool("resume_run", Execute, (*service).ResumeRun,
			"Go on with a run that is interrupted or frozen, or with `path` retry a failed one without repeating its calls."),
		newTool("cancel_run", Execute, (*service).CancelRun, "Drop a run. What it has done stays."),

		newTool("list_tasks", Read, (*service).ListTasks,
			"Show the adoption record: what was modelled and what that showed, with stale evidence marked."),
		newTool("start_task", Write, (*service).StartTask, "Open a task in the adoption record."),
		newTool("finish_task", Write, (*service).FinishTask,
			"Explore, test and audit a task's models, and record the result. Or record why it was `skipped` or `blocked`."),
	}
}

package api

import "pawl/internal/app"

// The routes of drafts and versions.
var (
	Workflows      = route("workflows", "GET /workflows", "List workflows", app.Workflows.List)
	Offers         = route("offers", "GET /offers", "List the workflows that the caller can start", app.Workflows.Offers)
	Examples       = route("examples", "GET /examples", "List the example workflows, with what each needs", app.Workflows.Examples)
	CreateWorkflow = route("createWorkflow", "POST /workflows", "Make a draft: blank, or from an example or a file", app.Workflows.Create)
	Workflow       = route("workflow", "GET /workflows/{name}", "Read a workflow", app.Workflows.Get)
	Save           = route("save", "PUT /workflows/{name}", "Save the draft", app.Workflows.Save)
	DeleteWorkflow = route("deleteWorkflow", "DELETE /workflows/{name}", "Delete a workflow and keep its runs", app.Workflows.Delete)
	Edit           = route("edit", "POST /workflows/{name}/edits", "Edit the draft in place", app.Workflows.Edit)
	Review         = route("review", "GET /workflows/{name}/publish", "Say what publishing the draft would do", app.Workflows.Review)
	Outdated       = route("outdated", "GET /republish", "List the outdated workflows, each after those that it calls", app.Workflows.Outdated)
	Republish      = route("republish", "POST /republish", "Publish the outdated workflows again", app.Workflows.Republish)
	Callers        = route("callers", "GET /workflows/{name}/callers", "Name the published workflows that call one", app.Workflows.Callers)
	Publish        = route("publish", "POST /workflows/{name}/publish", "Publish the draft", app.Workflows.Publish)
	Discard        = route("discard", "POST /workflows/{name}/discard", "Drop unpublished edits", app.Workflows.Discard)
	Restore        = route("restore", "POST /workflows/{name}/restore", "Make a version the draft", app.Workflows.Restore)
	Activate       = route("activate", "POST /workflows/{name}/activate", "Let a workflow start runs", app.Workflows.Activate)
	Deactivate     = route("deactivate", "POST /workflows/{name}/deactivate", "Keep a workflow from starting runs", app.Workflows.Deactivate)
	Versions       = route("versions", "GET /workflows/{name}/versions", "List versions", app.Workflows.Versions)
	Diff           = route("diff", "GET /workflows/{name}/diff", "Compare two texts", app.Workflows.Diff)
	RunWorkflow    = route("runWorkflow", "POST /workflows/{name}/runs", "Start a run", app.Runs.RunWorkflow)
)

package api

import "pawl/internal/app"

// The routes.
var (
	Check = route("POST /check", "Check a workflow's text", (*app.App).Check)
	Tools = route("GET /tools", "List the catalog", (*app.App).Tools)

	Start       = route("POST /runs", "Run a workflow's text", (*app.App).Start)
	StartPlan   = route("POST /plans", "Run a plan", (*app.App).StartPlan)
	StartGoal   = route("POST /goals", "Have an agent split a goal into tasks and run them", (*app.App).StartGoal)
	PlanTools   = route("GET /plans/tools", "List the tools that a plan's tasks may name", (*app.App).PlanToolNames)
	Runs        = route("GET /runs", "Search runs", (*app.App).Runs)
	Run         = route("GET /runs/{id}", "Read a run", (*app.App).Run)
	Events      = route("GET /runs/{id}/journal", "Read a run's events", (*app.App).Events)
	Stop        = route("POST /runs/{id}/stop", "Stop a run", (*app.App).Stop)
	Resume      = route("POST /runs/{id}/resume", "Resume or fork a run", (*app.App).Resume)
	PreviewFork = route("GET /runs/{id}/fork", "List the writes that a fork may repeat", (*app.App).PreviewFork)

	Inbox         = route("GET /requests", "List the caller's open requests", (*app.App).Inbox)
	Answer        = route("POST /requests/{id}/answer", "Answer a request", (*app.App).Answer)
	Request       = route("GET /requests/{id}", "Read a request", (*app.App).Request)
	RequestFields = route("GET /requests/{id}/fields", "List the fields behind a request", (*app.App).RequestFields)
	Audit         = route("GET /audit", "Read the audit log", (*app.App).Audit)

	Secrets      = route("GET /secrets", "List the secrets' names", (*app.App).Secrets)
	PutSecret    = route("PUT /secrets/{name}", "Store a secret", (*app.App).PutSecret)
	RemoveSecret = route("DELETE /secrets/{name}", "Delete a secret", (*app.App).RemoveSecret)
)

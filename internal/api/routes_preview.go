package api

import "pawl/internal/app"

// The routes that help to edit one part of a workflow.
var (
	Choices            = route("choices", "GET /choices", "List what a workflow can name, beside tools", app.Builder.Choices)
	Preview            = route("preview", "POST /preview", "Try edits on a workflow's text", app.Builder.Preview)
	CheckPart          = route("checkPart", "POST /preview/check", "Check one part of a workflow's text after some edits", app.Builder.CheckPart)
	CompleteExpression = route("completeExpression", "POST /preview/complete", "Complete an expression, and show its value", app.Builder.Complete)
)

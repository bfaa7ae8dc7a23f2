package api

import "pawl/internal/app"

// The routes of evaluations.
var (
	Evaluate         = route("evaluate", "POST /evaluations", "Start an evaluation", app.Evaluations.Start)
	Evaluations      = route("evaluations", "GET /evaluations", "List evaluations, with their results", app.Evaluations.List)
	Evaluation       = route("evaluation", "GET /evaluations/{id}", "Read an evaluation's progress and results", app.Evaluations.Get)
	EvaluationCases  = route("evaluationCases", "GET /evaluations/{id}/cases", "List an evaluation's cases, with their scores", app.Evaluations.Cases)
	CancelEvaluation = route("cancelEvaluation", "POST /evaluations/{id}/cancel", "Cancel an evaluation", app.Evaluations.Cancel)
	ResumeEvaluation = route("resumeEvaluation", "POST /evaluations/{id}/resume", "Run an evaluation's cases that have no score", app.Evaluations.Resume)
	RemoveEvaluation = route("removeEvaluation", "DELETE /evaluations/{id}", "Delete an evaluation and its runs", app.Evaluations.Remove)
	CaseTable        = route("caseTable", "GET /workflows/{name}/cases", "Write an empty table of cases for a draft", app.Evaluations.Table)
)

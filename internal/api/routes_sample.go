package api

import "pawl/internal/app"

// The routes of a draft's samples. Those that read are posts, since they may carry a text that is not saved yet.
var (
	StepSample    = route("stepSample", "POST /workflows/{name}/sample", "Read the real values around a step of the draft", app.Workflows.Sample)
	SampleNodes   = route("sampleNodes", "POST /workflows/{name}/sample/nodes", "Read more of one value in a sample", app.Workflows.SampleNodes)
	GiveSample    = route("giveSample", "POST /workflows/{name}/sample/values", "Give fields sample values", app.Workflows.GiveSample)
	TryStep       = route("tryStep", "POST /workflows/{name}/try", "Run one step of the draft, with its writes mocked", app.Workflows.Try)
	ForgetSamples = route("forgetSamples", "DELETE /workflows/{name}/sample", "Delete the draft's samples", app.Workflows.ForgetSamples)
)

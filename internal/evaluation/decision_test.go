package evaluation

import (
	"testing"

	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/value"
)

func TestACaseFromARunGetsPastItsFormsAndDoubts(t *testing.T) {
	type answers = map[string]journal.Replies[journal.AnswerMock]
	c := FromRun(&machine.Recording{
		Run: &machine.Run{}, Start: &journal.RunStarted{},
		Asked: []journal.Request{{Kind: journal.Approval, Tool: "pay", Answer: &journal.Answer{Decision: journal.Approve}}},
		Mocks: &journal.Mocks{Answers: answers{
			"form": {{Decision: journal.Approve, When: map[string]any{"name": "Ann"}}},
			"pay":  {{Tool: "pay", Decision: journal.Retry}, {Tool: "pay", Decision: journal.Deny}},
		}},
	}, nil, nil)
	const want = `{"form":[{"decision":"approve"}],"pay":[{"tool":"pay","when":{},"decision":"retry"}]}`
	if got := string(value.Encode(c.Mocks.Answers)); got != want {
		t.Errorf("the answers are %s, want %s", got, want)
	}
}

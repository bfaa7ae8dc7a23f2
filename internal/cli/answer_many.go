package cli

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
)

// idShape is that of a run's id, or a request's.
var idShape = regexp.MustCompile(`^[0-9a-z]{16}(-\d+)?$`)

// answerMany gives one answer to several requests, and carries their runs until each rests. The exit
// status tells only of the answers.
func (s *runSession) answerMany(ctx context.Context, ids []string, answer app.OneAnswer) error {
	var answers []app.OneAnswer
	for _, answer.ID = range ids {
		// Else a reason that lacks its --reason would be dropped, and the request denied without it.
		if answer.Decision == journal.Deny && !idShape.MatchString(answer.ID) {
			return fault.New(fault.Invalid, "%q is no id of a request; a denial's reason goes after --reason", answer.ID)
		}
		if !s.hasPassed(answer.ID) {
			s.passOver(answer.ID)
			answers = append(answers, answer)
		}
	}
	var all app.AnswerResults
	for part := range slices.Chunk(answers, app.MaxAnswers) {
		more, err := call(ctx, s.env, api.Answers, app.AnswersInput{Answers: part})
		if err != nil {
			return err
		}
		all.Results = append(all.Results, more.Results...)
	}
	var rows []screen.Line
	statuses := map[string]journal.Status{}
	for _, result := range all.Results {
		if !result.Taken {
			rows, s.status = append(rows, screen.Line{result.ID, screen.Warn("refused"), result.Detail}), exitFailed
			continue
		}
		if statuses[result.Run] == "" {
			run, err := s.rest(ctx, result.Run)
			if err != nil {
				return err
			}
			statuses[result.Run] = run.Status
		}
		rows = append(rows, screen.Line{result.ID, string(answer.Decision), screen.Dim("run " + string(statuses[result.Run]))})
	}
	return s.print(all, func() { s.out.Print(screen.Table(rows)...) })
}

func (s *runSession) rest(ctx context.Context, id string) (*machine.Run, error) {
	run, err := s.await(ctx, id, glance, 0)
	if err != nil {
		return nil, err
	}
	return s.carry(ctx, run)
}

// settleMany gives several doubts one answer.
func (s *runSession) settleMany(ctx context.Context, ids []string, in app.AnswerInput) error {
	decision := journal.Decision(strings.ToLower(strings.TrimSpace(in.Text)))
	if !slices.Contains(journal.Doubt.Decisions(), decision) || in.Result != nil {
		return fault.New(fault.Invalid, "several ids take done, retry or fail, and no --result: a text or a result belongs to one request")
	}
	return s.answerMany(ctx, ids, app.OneAnswer{Decision: decision})
}

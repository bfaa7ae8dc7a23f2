package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/fault"
	"pawl/internal/value"
)

func answerCommand(e *env) *cobra.Command {
	var result string
	s := &runSession{env: e}
	cmd := command("answer ID TEXT", "Answer a question or settle a doubt, and carry the run on", func(ctx context.Context, args []string) (err error) {
		in := app.AnswerInput{ID: args[0], Text: args[1]}
		if in.Result, err = doubtResult(result); err != nil {
			return err
		}
		if ids := strings.Split(in.ID, ","); len(ids) > 1 {
			return s.settleMany(ctx, ids, in)
		}
		if in.Text == stdinName {
			if in.Text, err = e.readText(ctx, stdinName); err != nil {
				return err
			}
		}
		return s.answer(ctx, in)
	})
	cmd.Long = cmd.Short + ".\n\nA doubt takes done (the write happened), retry (it did not; send it again) or fail.\n" +
		"If the step fills fields from the write's result, done needs --result, or the step fails."
	cmd.Example = "  pawl answer ID \"The blue one\"\n  pawl answer ID done --result '{\"id\": \"R-7\"}'\n  pawl answer ID,ID,ID retry"
	cmd.Flags().StringVar(&result, "result", "", "with done: what the write returned, as `JSON`")
	return s.on(cmd)
}

func doubtResult(text string) (any, error) {
	if text == "" {
		return nil, nil
	}
	result, err := value.Decode([]byte(text))
	if err != nil {
		return nil, fault.New(fault.Invalid, "the result is not JSON: %v", err)
	}
	return result, nil
}

// answer decides a request, and stays with its run.
func (s *runSession) answer(ctx context.Context, in app.AnswerInput) error {
	in.Wait = s.first()
	request := s.requestNamed(ctx, in.ID)
	run, err := call(ctx, s.env, api.Answer, in)
	if err != nil {
		return err
	}
	s.passOver(in.ID)
	if err = s.with(ctx, run); err == nil {
		s.tellOutcome(ctx, run, request)
	}
	return err
}

package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/progress"
	"pawl/internal/cli/screen"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/value"
)

func signalCommand(e *env) *cobra.Command {
	var key, payload, only string
	s := &runSession{env: e}
	cmd := command("signal NAME", "Send an event, and carry on the runs that wait for it", func(ctx context.Context, args []string) (err error) {
		in := app.EventInput{Name: args[0], Key: key, Run: only}
		if payload == stdinName {
			if payload, err = e.readText(ctx, stdinName); err != nil {
				return err
			}
		}
		if payload != "" {
			if in.Payload, err = value.Decode([]byte(payload)); err != nil {
				return fault.New(fault.Invalid, "the payload is not JSON: %v", err)
			}
		}
		sent, err := call(ctx, e, api.SendEvent, in)
		if err != nil {
			return err
		}
		lines, err := s.carryAll(ctx, sent)
		if err != nil {
			return err
		}
		return e.print(sent, func() { e.out.Print(lines...) })
	})
	cmd.Example = "  pawl signal payment --key A-1001 --payload '{\"amount\": 49.9}'"
	cmd.Flags().StringVar(&key, "key", "", "the `KEY` that the wait names")
	cmd.Flags().StringVar(&payload, "payload", "", "what the step gets as its result, as `JSON`, or - to read that from standard input")
	cmd.Flags().StringVar(&only, "run", "", "send it to this `RUN` alone")
	return s.on(cmd)
}

// carryAll stays with each run that an event has reached, since no server may be there to do so.
func (s *runSession) carryAll(ctx context.Context, sent *app.SentEvent) (lines []screen.Line, _ error) {
	if sent.Repeated {
		return []screen.Line{{"This event has been sent before."}}, nil
	} else if len(sent.Runs) == 0 {
		return []screen.Line{{"No run waits for this event now. It is kept for those that have started and have yet to wait."}}, nil
	}
	for _, id := range sent.Runs {
		run, err := s.await(ctx, id, glance, 0)
		if err == nil {
			run, err = s.carry(ctx, run)
		}
		if err != nil {
			return nil, fmt.Errorf("the event is sent, but run %s was not carried on: %w", id, err)
		}
		lines = append(lines, screen.Line{progress.Sign(run.Status), " ", id, "  ", run.Workflow, "  ", string(run.Status)})
	}
	return lines, nil
}

// waitLines say what a run waits for, and how to send it.
func (e *env) waitLines(waits []machine.Wait) (lines []screen.Line) {
	for _, w := range waits {
		text := journal.Place(w.Step) + " waits for " + journal.Awaited(w.Event, w.Key, w.ReplyTo)
		if w.Until.After(time.Now()) {
			text += ", and times out " + progress.When(w.Until)
		}
		lines = append(lines, nil, screen.Line{text + "."})
		if args := []string{"signal", w.Event, "--key", w.Key}; w.Key != "" {
			lines = append(lines, screen.Line{"  ", e.commandLine(args...)})
		} else if w.Event != "" {
			lines = append(lines, screen.Line{"  ", e.commandLine(args[:2]...)})
		}
	}
	return lines
}

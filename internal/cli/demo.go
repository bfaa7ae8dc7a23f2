package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"pawl/examples"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
	"pawl/internal/demo"
)

func demoCommand(e *env) *cobra.Command {
	var address string
	cmd := command("demo", "Serve the examples and a demo shop, with a refund waiting for your approval", func(ctx context.Context, _ []string) (err error) {
		if os.Getenv("PAWL_DATABASE_URL") != "" {
			return errors.New("the demo would add its examples to the database in PAWL_DATABASE_URL: unset that first")
		}
		// Only the models are taken over, so the demo reaches none of the real services.
		settings, err := e.config()
		if err != nil {
			return err
		}
		e.settings = settings.ModelsOnly()
		e.settings.Log.Level = "warn" // or the log would push the invitation off the screen
		if e.dataFlag == "" {
			if e.dataFlag, err = os.MkdirTemp("", "pawl-demo-"); err != nil {
				return err
			}
			defer func() { err = errors.Join(err, e.close(), os.RemoveAll(e.dataFlag)) }()
		}
		return e.serve(ctx, address, e.announceDemo)
	})
	listenFlag(cmd, &address)
	return cmd
}

func (e *env) announceDemo(ctx context.Context, local *app.App, at serving) error {
	seeded, err := demo.Seed(ctx, local, examples.Files)
	if err != nil {
		return err
	}
	at.Link = signInLink(at.URL, seeded.Link) + "&next=/tour"
	result := struct {
		serving
		Token  string `json:"token"`
		Run    string `json:"run"`
		Mocked bool   `json:"mocked"`
	}{at, seeded.Token.Secret, seeded.Run, seeded.Mocked}
	return e.print(result, func() {
		news, next := "A customer has asked for a refund, and it needs your approval.", "pawl approve "+seeded.Run
		if seeded.Decided {
			news, next = "The demo goes on where you left it.", "pawl status "+seeded.Run
		}
		e.out.Print(
			screen.Line{screen.Bold(news)}, nil,
			screen.Line{"In the browser, with a tour of evidence, allowances and chat:"}, screen.Line{"  ", screen.Accent(at.Link)}, nil,
			screen.Line{"Or in another terminal:"},
			screen.Line{"  ", screen.Accent("export PAWL_URL=" + at.URL + " PAWL_TOKEN=" + seeded.Token.Secret)},
			screen.Line{"  ", screen.Accent("pawl inbox")}, screen.Line{"  ", screen.Accent(next)},
			screen.Line{"  ", screen.Accent("pawl chat shop-chat")}, nil)
		if seeded.Mocked {
			e.out.Print(screen.Line{screen.Warn("No model is configured,"), " so a script plays the agents of refund and shop-chat. The other examples run as test runs."},
				screen.Line{"For a real model, set OPENAI_API_KEY, ANTHROPIC_API_KEY, GEMINI_API_KEY or PAWL_MODEL=ollama/granite3.3:2b."})
		}
		e.out.Say(screen.Dim("The shop is a demo, and no money moves. Ctrl-C ends this."))
	})
}

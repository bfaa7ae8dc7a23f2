package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/runner"
	"pawl/internal/value"
)

func chatCommand(e *env) *cobra.Command {
	c := &chat{transcript: newTranscript(e), filled: map[string]any{}}
	var list, remove bool
	cmd := command("chat FILE|NAME", "Chat with a workflow file or a published workflow", func(ctx context.Context, args []string) error {
		switch c.name = args[0]; {
		case list:
			return c.list(ctx)
		case remove && c.conversation == "":
			return fault.New(fault.Invalid, "name the conversation to delete, with --conversation ID")
		case remove:
			none, err := call(ctx, e, api.DeleteConversation, app.Identified{ID: c.conversation})
			if err != nil {
				return err
			}
			return e.print(none, func() { e.out.Say("Deleted conversation ", c.conversation, ".") })
		}
		return c.hold(ctx)
	})
	cmd.Long = cmd.Short + ".\n\nEach line is a message, or the answer to what the workflow has just asked. `/file PATH` adds a file to the next one, and `/set FIELD=VALUE` fills a form. Ctrl-D ends."
	cmd.Example = "  pawl chat shop-chat.yaml\n  echo 'Where is order A-1001?' | pawl chat shop-chat"
	cmd.Flags().StringVar(&c.conversation, "conversation", "", "go on with the conversation of this `ID`")
	cmd.Flags().BoolVar(&c.draft, "draft", false, "chat with the draft, or with the file, in test runs: they write nothing")
	cmd.Flags().BoolVar(&list, "list", false, "list your conversations with a stored workflow")
	cmd.Flags().BoolVar(&remove, "delete", false, "delete the conversation, and its runs")
	cmd.MarkFlagsMutuallyExclusive("list", "delete")
	return cmd
}

// A chat is a command's time in a conversation.
type chat struct {
	*transcript
	name, conversation string
	draft              bool
	source             *app.Source    // nil for a stored workflow
	files              []any          // for the next message
	filled             map[string]any // in the form that is open

	news    chan func() error // what has happened elsewhere, to be taken in on the command's goroutine
	working sync.WaitGroup
}

func (c *chat) list(ctx context.Context) error {
	list, err := call(ctx, c.env, api.Conversations, app.ConversationsInput{Name: c.name, Test: c.draft})
	if err != nil {
		return err
	}
	return c.print(list, func() {
		var lines []screen.Line
		for _, one := range list.Conversations {
			lines = append(lines, screen.Line{one.ID, one.UpdatedAt.Local().Format("2 Jan 15:04"), screen.Brief(one.Title, 60)})
		}
		if c.out.Print(screen.Table(lines)...); lines == nil {
			c.note("You have no conversations with ", c.name, ".")
		}
	})
}

// hold takes a line whenever the last one has had its answer, until the input ends.
func (c *chat) hold(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	c.news = make(chan func() error)
	defer c.working.Wait()
	defer cancel()
	if err := c.open(ctx); err != nil {
		return err
	}
	keyboard, piped := c.keyboard(), bufio.NewReader(os.Stdin)
	var err error
	for err == nil {
		if !c.awaiting() && !c.prompted {
			c.prompted = true
			c.readLine(ctx, keyboard, piped)
		}
		select {
		case takeIn := <-c.news:
			err = takeIn()
		case <-ctx.Done():
			err = io.EOF
		}
	}
	if c.conversation != "" && (keyboard != nil || c.status == exitWaiting) {
		words := []string{"chat", c.name, "--conversation", c.conversation}
		if c.draft {
			words = append(words, "--draft")
		}
		c.note("To go on: ", c.commandLine(words...))
	}
	if errors.Is(err, io.EOF) || ctx.Err() != nil {
		return nil
	}
	return err
}

func (c *chat) open(ctx context.Context) error {
	if isFile(c.name) {
		source, err := c.readSource(ctx, c.name)
		if err != nil {
			return err
		}
		c.keepData()
		c.source = &source
		if _, err := (&runSession{env: c.env}).checkedForm(ctx, source); err != nil {
			return err
		}
	} else if _, err := call(ctx, c.env, api.Workflow, app.WorkflowInput{Name: c.name}); fault.CodeOf(err) == fault.NotFound {
		return fault.New(fault.NotFound, "there is no file or workflow %s", c.name)
	} else if err != nil {
		return err
	}
	if c.conversation == "" {
		return nil
	}
	past, err := call(ctx, c.env, api.Conversation, app.ConversationInput{ID: c.conversation})
	if err != nil {
		return err
	}
	for _, x := range past.Exchanges {
		if c.show(x); !x.Status.Ended() {
			c.carry(ctx, x.Run)
		}
	}
	c.follow(ctx, past.Revision)
	return nil
}

// tell has the command's goroutine take something in.
func (c *chat) tell(ctx context.Context, takeIn func() error) {
	select {
	case c.news <- takeIn:
	case <-ctx.Done():
	}
}

func (c *chat) readLine(ctx context.Context, keyboard *screen.Keyboard, piped *bufio.Reader) {
	heard := func(line string, err error) {
		c.tell(ctx, func() error {
			if c.prompted = false; err != nil && line == "" {
				return err
			}
			// At a keyboard, the person can try again.
			if err = c.take(ctx, strings.TrimSpace(line)); keyboard != nil && slices.Contains([]fault.Code{fault.Invalid, fault.TooLarge, fault.Conflict}, fault.CodeOf(err)) {
				c.note(screen.Bad(err.Error()))
				return nil
			}
			return err
		})
	}
	if keyboard == nil {
		go func() { heard(piped.ReadString('\n')) }() // nothing can cut this read short, so nobody waits for it
		return
	}
	c.prompt = screen.Line{screen.Accent("> ")}
	c.working.Go(func() { heard(keyboard.Ask(ctx, c.prompt)) })
}

func (c *chat) take(ctx context.Context, line string) error {
	if path, attaches := strings.CutPrefix(line, "/file "); attaches {
		file, err := c.upload(ctx, strings.Trim(strings.TrimSpace(path), `"'`))
		if err == nil {
			c.files = append(c.files, file)
		}
		return err
	}
	if setting, sets := strings.CutPrefix(line, "/set "); sets {
		return c.set(setting)
	}
	if asked := c.asked(); asked != nil && line != "" {
		return c.answer(ctx, asked, line)
	} else if line == "" && c.files == nil {
		return nil
	}
	run, err := c.send(ctx, app.Message{Message: line, Conversation: c.conversation, Files: c.files, Trial: engine.Trial{Test: c.draft}})
	if c.files = nil; err != nil {
		return err
	}
	if c.expect(run.ID, ""); c.conversation == "" {
		c.conversation = run.Conversation
		c.follow(ctx, 0)
	}
	c.carry(ctx, run.ID)
	return nil
}

// set fills a field of the form that is open, for the answer that follows.
func (c *chat) set(setting string) error {
	name, text, complete := strings.Cut(setting, "=")
	name = strings.TrimSpace(name)
	switch asked := c.asked(); {
	case asked == nil || asked.Form == nil:
		return fault.New(fault.Invalid, "no form is open")
	case !complete || !slices.ContainsFunc(asked.Form, func(input journal.Input) bool { return input.Name == name }):
		return fault.New(fault.Invalid, "write /set FIELD=VALUE, with a field of the form")
	}
	c.filled[name] = strings.TrimSpace(text)
	return nil
}

func (c *chat) send(ctx context.Context, m app.Message) (*machine.Run, error) {
	if c.source != nil {
		return call(ctx, c.env, api.ChatWithText, app.ChatTextInput{Source: *c.source, Message: m})
	}
	return call(ctx, c.env, api.Chat, app.ChatInput{Name: c.name, Message: m})
}

func (c *chat) answer(ctx context.Context, asked *journal.Aside, line string) error {
	in := app.AnswerInput{ID: asked.Request, Text: line}
	if asked.Kind == journal.Confirmation || asked.Kind == journal.Approval {
		yes, err := (&value.Field{Type: value.Boolean}).Parse(line)
		if err != nil {
			return fault.New(fault.Invalid, "answer yes or no first: %s", screen.Brief(asked.Text, 60))
		}
		in.Text, in.Decision = "", map[any]journal.Decision{true: journal.Approve, false: journal.Deny}[yes]
	}
	if len(c.filled) > 0 && in.Decision == journal.Approve {
		in.Arguments = c.filled
	}
	run, err := call(ctx, c.env, api.Answer, in)
	if err == nil {
		c.filled = map[string]any{}
		c.expect(run.ID, asked.Request)
		c.carry(ctx, run.ID)
	}
	return err
}

func (c *chat) follow(ctx context.Context, revision int) {
	client, in := c.opened, app.FollowChatInput{ID: c.conversation, After: revision}
	c.working.Go(func() {
		err := client.FollowChat(ctx, in, func(u runner.ChatUpdate) error {
			c.tell(ctx, func() error {
				c.update(u)
				return nil
			})
			if x := u.Exchange; x != nil && x.Status == journal.Waiting && !c.json {
				c.tellRetry(ctx, client, x.Run)
			}
			return ctx.Err()
		})
		c.tell(ctx, func() error { return cmp.Or(err, io.EOF) })
	})
}

// tellRetry reads the run, since an exchange names no cause.
func (c *chat) tellRetry(ctx context.Context, client *api.Client, id string) {
	if run, err := api.Run.Call(ctx, client, app.RunInput{ID: id}); err == nil && run.Retry != nil {
		c.tell(ctx, func() error {
			c.note(retryLine(run.Retry))
			return nil
		})
	}
}

// carry sees that a run moves, also where there is no server, until it ends or waits for long.
func (c *chat) carry(ctx context.Context, id string) {
	client := c.opened
	c.working.Go(func() {
		for {
			run, err := api.Run.Call(ctx, client, app.RunInput{ID: id, Wait: app.Wait{For: value.Duration(soon)}})
			if err != nil && fault.CodeOf(err) != api.Unavailable { // to follow outlasts that
				c.tell(ctx, func() error { return err })
			}
			if err != nil || ctx.Err() != nil || run.Status != journal.Running || run.AtCeiling {
				return
			}
		}
	})
}

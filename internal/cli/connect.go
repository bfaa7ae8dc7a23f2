package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
	"pawl/internal/config"
	"pawl/internal/fault"
	"pawl/internal/value"
)

func connectCommand(e *env) *cobra.Command {
	add := saveCommand(e, "add KIND [NAME] [KEY=VALUE…]", "Connect a model, an app, a service or a channel", (*draft).add)
	add.Example = "  pawl connect add anthropic name=claude-sonnet-5\n  pawl connect add slack token=- < token.txt\n  pawl connect add openapi crm --file crm.json"
	change := saveCommand(e, "change NAME [KEY=VALUE…]", "Change a connection's settings, and keep the others", (*draft).change)
	change.Example = "  pawl connect change anthropic key=-\n  pawl connect change crm url=https://crm.example key=@key.txt rate="
	var force bool
	remove := command("remove NAME", "Remove a connection with its credentials", func(ctx context.Context, args []string) error {
		return e.removeConnection(ctx, args[0], force)
	})
	remove.Flags().BoolVar(&force, "force", false, "even though a published workflow or another connection uses it")
	return group("connect", "Add, test, change and remove models, services and channels",
		command("list", "List the connections", e.listConnections),
		command("kinds [KIND]", "List what can be connected, or the settings of one kind", e.listKinds),
		add,
		command("show NAME", "Show a connection's settings, and what uses it", e.showConnection),
		command("test NAME", "Test a connection", e.testConnection),
		change,
		command("sign-in SERVICE [ACCOUNT]", "Sign in by OAuth, in a browser on this machine", e.connectAccount),
		remove)
}

func (e *env) connections(ctx context.Context) ([]app.Connection, error) {
	models, err := call(ctx, e, api.Models, app.None{})
	if err != nil {
		return nil, err
	}
	services, err := call(ctx, e, api.Services, app.None{})
	if err != nil {
		return nil, err
	}
	channels, err := call(ctx, e, api.Channels, app.None{})
	if err != nil {
		return nil, err
	}
	all := append(append([]app.Connection{}, models.Models...), services.Services...)
	for _, c := range channels.Channels {
		if c.Failures > 0 || c.FailedAt.IsZero() { // or it is that of a notice long ago
			c.Connection.Error = c.Error
		}
		all = append(all, c.Connection)
	}
	return all, nil
}

func fullName(c app.Connection) string { return string(c.Section) + "/" + c.Name }

// pick returns the one item that is meant by a name, which may be a full one such as models/fast.
func pick[T any](what, name string, all []T, names func(T) (short, full string)) (found T, err error) {
	var matches, known []string
	for _, item := range all {
		short, full := names(item)
		if known = append(known, short); name == full {
			return item, nil
		} else if name == short {
			found, matches = item, append(matches, full)
		}
	}
	switch nearest := value.Nearest(name, known); {
	case len(matches) > 1:
		err = fault.New(fault.Invalid, "more than one %s is called %s: write %s", what, name, strings.Join(matches, " or "))
	case len(matches) == 1:
	case nearest != "":
		err = fault.New(fault.NotFound, "there is no %s %s: did you mean %s?", what, name, nearest)
	default:
		err = fault.New(fault.NotFound, "there is no %s %s: see `pawl connect %s`", what, name, map[string]string{"kind": "kinds", "connection": "list"}[what])
	}
	return found, err
}

func (e *env) findConnection(ctx context.Context, name string) (app.Connection, error) {
	all, err := e.connections(ctx)
	if err != nil {
		return app.Connection{}, err
	}
	return pick("connection", name, all, func(c app.Connection) (string, string) { return c.Name, fullName(c) })
}

func (e *env) findForm(ctx context.Context, kind string) (app.ConnectionForm, error) {
	list, err := call(ctx, e, api.ConnectionForms, app.FormsInput{})
	if err != nil {
		return app.ConnectionForm{}, err
	}
	return pick("kind", kind, list.Forms, func(f app.ConnectionForm) (string, string) { return f.Name, f.ID })
}

func nameOf(c app.Connection) app.ConnectionName {
	return app.ConnectionName{Section: c.Section, Name: c.Name}
}

func (e *env) listConnections(ctx context.Context, _ []string) error {
	all, err := e.connections(ctx)
	if err != nil {
		return err
	}
	return e.print(map[string]any{"connections": all}, func() {
		e.out.Print(tableOf(all, "Nothing is connected. `pawl connect kinds` lists what can be.", func(c app.Connection) screen.Line {
			return screen.Line{screen.Dim(c.Section.Noun()), c.Name, screen.Dim(c.Kind), connectionState(c)}
		})...)
	})
}

func connectionState(c app.Connection) any {
	if c.Error != "" {
		return screen.Bad(strings.ReplaceAll(c.Error, "\n", "; "))
	}
	var notes []string
	for note, holds := range map[string]bool{
		"the default": c.Default, "from pawl.yaml": c.Source == "file", "from the environment": c.Source == "environment", "which hides a stored one": c.Shadowed,
	} {
		if holds {
			notes = append(notes, note)
		}
	}
	slices.Sort(notes)
	return strings.Join(notes, ", ")
}

func (e *env) listKinds(ctx context.Context, args []string) error {
	if len(args) == 0 {
		list, err := call(ctx, e, api.ConnectionForms, app.FormsInput{})
		if err != nil {
			return err
		}
		return e.print(list, func() {
			e.out.Print(tableOf(list.Forms, "", func(f app.ConnectionForm) screen.Line {
				name := f.Name
				if slices.ContainsFunc(list.Forms, func(other app.ConnectionForm) bool { return other.Name == f.Name && other.ID != f.ID }) {
					name = f.ID
				}
				return screen.Line{screen.Dim(f.Section.Noun()), name, cmp.Or(f.Help, f.Label)}
			})...)
		})
	}
	form, err := e.findForm(ctx, args[0])
	if err != nil {
		return err
	}
	return e.print(form, func() {
		introduce(e.out, form)
		e.out.Print(tableOf(form.Fields, "", func(f app.ConnectionField) screen.Line {
			need := map[bool]string{true: "required"}[f.Required]
			return screen.Line{f.Name, screen.Dim(need), strings.TrimSpace(f.Label + ". " + hint(f))}
		})...)
	})
}

func (e *env) showConnection(ctx context.Context, args []string) error {
	listed, err := e.findConnection(ctx, args[0])
	if err != nil {
		return err
	}
	c, err := call(ctx, e, api.Connections[listed.Section].Get, nameOf(listed))
	if err != nil {
		return err
	}
	return e.print(c, func() {
		e.out.Say(screen.Bold(fullName(*c)), "  ", screen.Dim(c.Kind), "  ", connectionState(*c))
		if c.Settings != nil {
			text, _ := json.MarshalIndent(c.Settings, "", "  ") // it was read from JSON
			e.out.Document(string(text) + "\n")
		}
		e.sayUsers("It is used by ", c)
	})
}

func (e *env) sayUsers(lead string, c *app.Connection) {
	if users := slices.Concat(c.UsedBy, c.NeededBy); len(users) > 0 {
		e.out.Say(lead, strings.Join(users, ", "), ".")
	}
}

// try tests a connection as it is saved, or with other settings.
func (e *env) try(ctx context.Context, name app.ConnectionName, settings map[string]any) (*app.ConnectionTest, error) {
	in := app.TestConnectionInput{ConnectionName: name, Settings: settings}
	switch name.Section {
	case config.Models:
		return call(ctx, e, api.TestModel, in)
	case config.Services:
		return call(ctx, e, api.TestService, in)
	}
	test, err := call(ctx, e, api.TestChannel, app.ChannelInput{Name: name.Name, Settings: settings})
	if err != nil {
		return nil, err
	}
	return &app.ConnectionTest{Name: test.Name, OK: test.OK, Message: test.Message}, nil
}

func (e *env) testConnection(ctx context.Context, args []string) error {
	c, err := e.findConnection(ctx, args[0])
	if err != nil {
		return err
	}
	test, err := e.try(ctx, nameOf(c), nil)
	if err != nil {
		return err
	}
	return e.verdict(test, screen.Bold(test.Name), test.OK, test.Message)
}

// verdict prints the result of a test.
func (e *env) verdict(result any, name screen.Bold, ok bool, message string) error {
	var verdict any = " works: "
	if !ok {
		verdict, e.status = screen.Bad(" does not work: "), exitFailed
	}
	return e.print(result, func() { e.out.Say(name, verdict, message) })
}

func (e *env) removeConnection(ctx context.Context, name string, force bool) error {
	listed, err := e.findConnection(ctx, name)
	if err != nil {
		return err
	}
	c, err := call(ctx, e, api.Connections[listed.Section].Remove, app.RemoveConnectionInput{ConnectionName: nameOf(listed), Force: force})
	if err != nil {
		return err
	}
	return e.print(c, func() {
		e.out.Say("Removed the stored ", c.Section.Noun(), " ", c.Name, ".")
		e.sayUsers("It was used by ", c)
	})
}

package app

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"strings"
	"time"

	"pawl/internal/auth"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/trial"
	"pawl/internal/value"
)

// A Demo is an installation that is set up for a first look.
type Demo struct {
	Link, Token *Issued
	Run         string // a refund, on its way to an approval
	Mocked      bool   // there is no model, so every run is a test run
}

// demoPatience is how long the demo holds its invitation back for the refund to reach its approval.
const demoPatience = value.Duration(10 * time.Second)

// demoApprovers fill the groups that the examples name.
var demoApprovers = map[string]string{"accountant": "finance", "controller": "finance", "officer": "security"}

// Demo publishes the examples and starts the refund. It is called before anything is served.
func (a *App) Demo(ctx context.Context, examples fs.FS) (_ *Demo, err error) {
	demo := &Demo{Mocked: a.models.Ready("default") != nil}
	a.demo, a.triggers.NoMailboxes = true, true
	admin := TokenInput{User: "admin", Roles: []auth.Role{auth.Admin}, Label: "demo"}
	if demo.Token, err = a.CreateToken(ctx, admin); err != nil {
		return nil, err
	}
	if demo.Link, err = a.Invite(ctx, InviteInput{Name: admin.User}); err != nil {
		return nil, err
	}
	ctx = auth.With(ctx, &auth.Caller{Name: admin.User, Roles: admin.Roles})
	// The incident example's webhook is open to whoever has the demo's token.
	if err := a.vault.Put(ctx, "incidents", demo.Token.Secret); err != nil {
		return nil, err
	}
	for name, group := range demoApprovers {
		if _, err := a.PutUser(ctx, UserInput{Name: name, Roles: []auth.Role{auth.Approver}, Groups: []string{group}}); err != nil {
			return nil, err
		}
	}
	tests, _ := fs.Glob(examples, "*"+trial.Suffix) // the pattern is well formed
	for _, file := range tests {
		if err := a.addExample(ctx, examples, file, demo.Mocked); err != nil {
			return nil, err
		}
	}
	mail, err := fs.ReadFile(examples, "refund.eml")
	if err != nil {
		return nil, err
	}
	run, err := a.RunWorkflow(ctx, RunWorkflowInput{Name: "refund", Mail: mail, Wait: Wait{For: demoPatience}})
	if err != nil {
		return nil, err
	}
	if run.Error != nil { // as with a key in the environment that is no longer good
		return nil, invalid("the demo's refund failed: %s\nMend the model's setting, or take it away: the demo needs no model", run.Error.Message)
	}
	demo.Run = run.ID
	return demo, nil
}

func (a *App) addExample(ctx context.Context, examples fs.FS, testFile string, mocked bool) error {
	name := strings.TrimSuffix(testFile, trial.Suffix)
	source, err := fs.ReadFile(examples, name+".yaml")
	if errors.Is(err, fs.ErrNotExist) {
		return nil // a plan
	}
	tests, unread := fs.ReadFile(examples, testFile)
	suite, invalid := trial.Read(testFile, tests)
	if err := errors.Join(err, unread, invalid); err != nil {
		return err
	}
	if mocked {
		mocks := suite.Tests[0].Mocks
		mocks.Answers = nil // those are for the person who is trying Pawl
		if a.rehearsals == nil {
			a.rehearsals = map[string]*journal.Mocks{}
		}
		a.rehearsals[name] = &mocks
	}
	if _, err = a.Save(ctx, SaveInput{Name: name, Source: source, Guard: Guard{IfNoneMatch: "*"}}); err == nil {
		_, err = a.Publish(ctx, Guarded{Name: name})
	}
	// An example from an earlier demo stays as it is, and one that needs a real account stays a draft.
	if code := fault.CodeOf(err); code == fault.Stale || code == fault.Invalid {
		return nil
	}
	return err
}

// rehearse turns a start of a demo's example into a test run, if the demo has no model. One that
// brings its own mocks borrows only the replies that it lacks.
func (a *App) rehearse(workflow string, start *journal.RunStarted) {
	switch lent := a.rehearsals[workflow]; {
	case lent == nil:
	case start.Mocks == nil:
		start.Test, start.Mocks = true, lent
	case lent.Models != nil:
		own := *start.Mocks
		own.Models = maps.Clone(lent.Models)
		maps.Copy(own.Models, start.Mocks.Models)
		start.Mocks = &own
	}
}

// Package demo sets an installation up for a first look.
package demo

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"pawl/internal/app"
	"pawl/internal/auth"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/identity"
	"pawl/internal/journal"
	"pawl/internal/trial"
	"pawl/internal/value"
)

// A Demo is an installation that is set up for a first look.
type Demo struct {
	Link, Token *identity.Issued
	Run         string // a refund, on its way to an approval
	Decided     bool   // it is an earlier demo's, and has ended
	Mocked      bool   // there is no model, so a script plays the shop's agents, and other examples are test runs
}

// patience is how long the demo holds its invitation back for the refund to reach its approval.
const patience = value.Duration(10 * time.Second)

// approvers fill the groups that the examples name.
var approvers = map[string]string{"accountant": "finance", "controller": "finance", "officer": "security"}

// Seed publishes the examples, starts the refund and proposes an allowance. It is called before anything is served.
func Seed(ctx context.Context, a *app.App, examples fs.FS) (_ *Demo, err error) {
	demo := &Demo{}
	admin := identity.TokenInput{User: "admin", Roles: []auth.Role{auth.Admin}, Label: "demo"}
	if demo.Token, err = a.Identity.CreateToken(ctx, admin, nil); err != nil {
		return nil, err
	}
	if demo.Link, err = a.Identity.Invite(ctx, admin.User, nil); err != nil {
		return nil, err
	}
	ctx = auth.With(ctx, &auth.Caller{Name: admin.User, Roles: admin.Roles})
	// The examples' webhooks are open to whoever has the demo's token.
	for _, secret := range []string{"incidents", "quotes"} {
		if err := a.Engine.Vault.Put(ctx, secret, demo.Token.Secret); err != nil {
			return nil, err
		}
	}
	for name, group := range approvers {
		if _, err := a.Identity.PutUser(ctx, identity.UserChange{Name: name, Roles: []auth.Role{auth.Approver}, Groups: []string{group}}, nil); err != nil {
			return nil, err
		}
	}
	if err := addHandbook(ctx, a, examples); err != nil {
		return nil, err
	}
	stage := &engine.Demo{Script: script, Scripted: []string{refundExample, chatExample}, Mocks: map[string]*journal.Mocks{}}
	a.Engine.SetDemo(stage)
	tests, _ := fs.Glob(examples, "*"+trial.Suffix) // the pattern is well formed
	for _, file := range tests {
		name := strings.TrimSuffix(file, trial.Suffix)
		own, err := addExample(ctx, a, examples, name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(stage.Scripted, name) {
			stage.Mocks[name] = own
		}
	}
	demo.Mocked = a.Engine.Scripted()
	if err := demo.startRefund(ctx, a, examples); err != nil {
		return nil, err
	}
	return demo, proposeAllowance(ctx, a)
}

// startRefund starts the example's mail, unless an earlier demo in the same folder has.
func (d *Demo) startRefund(ctx context.Context, a *app.App, examples fs.FS) error {
	earlier, err := a.Runs.List(ctx, app.RunsInput{Workflow: refundExample, Test: new(false)})
	if err != nil {
		return err
	}
	for _, run := range earlier.Runs {
		if run.Status != journal.Failed {
			d.Run, d.Decided = run.ID, run.Status.Ended()
			return nil
		}
	}
	mail, err := fs.ReadFile(examples, "refund.eml")
	if err != nil {
		return err
	}
	run, err := a.Runs.RunWorkflow(ctx, app.RunWorkflowInput{Name: refundExample, Mail: mail, Wait: app.Wait{For: patience}})
	if err != nil {
		return err
	}
	if run.Error != nil { // as with a key in the environment that is no longer good
		return fault.New(fault.Invalid, "the demo's refund failed: %s\nMend the model's setting, or take it away: the demo needs no model", run.Error.Message)
	}
	d.Run = run.ID
	return nil
}

// proposeAllowance has the accountant propose one for the chat's small refunds, unless there has been one.
func proposeAllowance(ctx context.Context, a *app.App) error {
	earlier, err := a.Allowances.List(ctx, app.AllowancesInput{Workflow: chatExample})
	if err != nil || len(earlier.Allowances) > 0 {
		return err
	}
	permits, err := a.Allowances.Permits(ctx, app.PermitsInput{Workflow: chatExample})
	if err != nil || len(permits.Permits) == 0 { // as in an earlier demo's folder
		return err
	}
	ctx = auth.With(ctx, &auth.Caller{Name: "accountant", Roles: []auth.Role{auth.Approver}})
	terms := engine.Terms{Workflow: chatExample, Limits: map[string]map[value.Op]any{"amount": {value.AtMost: "10"}}, Calls: 20, Per: "1d"}
	_, err = a.Allowances.Add(ctx, app.AllowanceInput{Terms: terms})
	return err
}

// addHandbook gives the shop's chat its knowledge, unless there is some of that name.
func addHandbook(ctx context.Context, a *app.App, examples fs.FS) error {
	in := app.AddDocumentInput{DocumentInput: app.DocumentInput{Name: "handbook", Document: "handbook.md"}}
	_, err := a.Library.Knowledge(ctx, app.Named{Name: in.Name})
	if fault.CodeOf(err) != fault.NotFound {
		return err
	}
	if in.Data, err = fs.ReadFile(examples, in.Document); err == nil {
		_, err = a.Library.AddDocument(ctx, in)
	}
	return err
}

// addExample publishes an example, and returns the mocks of its first test.
func addExample(ctx context.Context, a *app.App, examples fs.FS, name string) (*journal.Mocks, error) {
	source, err := fs.ReadFile(examples, name+".yaml")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil // a plan
	}
	tests, unread := fs.ReadFile(examples, name+trial.Suffix)
	suite, invalid := trial.Read(name+trial.Suffix, tests)
	if err := errors.Join(err, unread, invalid); err != nil {
		return nil, err
	}
	mocks := suite.Tests[0].Mocks
	mocks.Answers = nil // those are for the person who is trying Pawl
	if _, err = a.Workflows.Save(ctx, app.SaveInput{Name: name, Source: source, Guard: app.Guard{IfNoneMatch: "*"}}); err == nil {
		_, err = a.Workflows.Publish(ctx, app.Guarded{Name: name})
	}
	// An example from an earlier demo stays as it is, and one that needs a real account stays a draft.
	if code := fault.CodeOf(err); code == fault.Stale || code == fault.Invalid {
		err = nil
	}
	return &mocks, err
}

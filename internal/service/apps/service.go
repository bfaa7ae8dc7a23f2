package apps

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/time/rate"

	"pawl/internal/config"
	"pawl/internal/fault"
	"pawl/internal/service"
	"pawl/internal/service/attempt"
	"pawl/internal/service/oauth"
	"pawl/internal/service/rest"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// A Service is an app for one account.
type Service struct {
	setup    *service.Setup
	app      *App
	rest     *rest.Client
	pace     *rate.Limiter // of requests
	specs    func() []*tool.Spec
	triggers func() []*tool.Trigger
}

func newService(setup *service.Setup, app *App) *Service {
	s := &Service{setup: setup, app: app, rest: rest.NewClient(setup), pace: app.Head().pace(setup.Pace)}
	s.specs = sync.OnceValue(func() []*tool.Spec { return app.File().specs(setup.Name, s.preset) })
	s.triggers = sync.OnceValue(func() []*tool.Trigger { return app.File().triggers(setup.Name, s.preset) })
	if tokens := oauth.Of(setup); tokens != nil {
		tokens.Describe, tokens.Vouched = s.describeOAuth, true
	}
	return s
}

// pace spaces the requests of a paced app. A connection's lower rate spaces only its calls, since one of
// several requests might never end in time.
func (h *Head) pace(own config.Pace) *rate.Limiter {
	if !h.Paced {
		return rate.NewLimiter(rate.Inf, 1)
	}
	usual, _ := config.ParseRate(h.Rate) // zero if there is none
	return rate.NewLimiter(rate.Every(min(usual, own.Interval)), 1)
}

// preset reports whether a setting takes the place of a parameter.
func (s *Service) preset(name string) bool {
	declared := named(s.app.Head().Settings, name)
	return declared != nil && declared.Preset && s.setup.Settings[name] != ""
}

// Tools returns the file's tools. It needs no credentials.
func (s *Service) Tools(context.Context) ([]*tool.Spec, error) { return s.specs(), nil }

// Triggers returns the file's triggers.
func (s *Service) Triggers() []*tool.Trigger { return s.triggers() }

// Close drops the idle connections.
func (s *Service) Close() error { return s.rest.Close() }

// Call runs a tool's steps. Each request that changes something is sent at most once.
func (s *Service) Call(ctx context.Context, made tool.Call) tool.Outcome {
	_, name := tool.Split(made.Spec.Name)
	op := named(s.app.File().Tools, name)
	if op == nil {
		return service.Fail(tool.Rejected, "the service does not offer %s", made.Spec.Name)
	}
	c, err := s.begin(ctx, op.Effect, made.Key)
	if err != nil {
		return attempt.Outcome(err)
	}
	c.made = made
	args, err := c.withFiles(op, made.Arguments)
	if err != nil {
		return attempt.Outcome(err)
	}
	result, err := c.tool(op, args, "")
	if err != nil {
		return attempt.Outcome(c.judge(err))
	}
	return service.Done(result)
}

// Test makes the file's test call.
func (s *Service) Test(ctx context.Context) (string, error) {
	c, err := s.begin(ctx, effectRead, "")
	if err != nil {
		return "", err
	}
	found, err := c.run(s.app.File().Test, object{}, "")
	if slack, listens := s.Messenger().(slackMessenger); listens && err == nil {
		_, _, err = slack.socketAddress(ctx)
	}
	if _, coded := errors.AsType[*fault.Error](err); err != nil && !coded && attempt.Of(err).Status == tool.Rejected {
		err = fault.New(fault.Invalid, "%v", err)
	}
	return value.Format(found), err
}

func (f *File) specs(service string, preset func(string) bool) []*tool.Spec {
	specs := make([]*tool.Spec, len(f.Tools))
	for i, op := range f.Tools {
		specs[i] = &tool.Spec{
			Name: service + "." + op.name, Description: op.Description, Schema: schemaOf(op.Parameters, preset), Result: shapeSchema(op.Returns, nil),
			ReadOnly: op.Effect == effectRead, Idempotent: op.Effect == effectRepeatable, Hidden: op.Hidden,
		}
	}
	return specs
}

func (f *File) triggers(service string, preset func(string) bool) []*tool.Trigger {
	read := func(r *reading) *tool.Read {
		if r == nil {
			return nil
		}
		return &tool.Read{Tool: service + "." + r.Tool, With: r.With.compiled(), Result: r.Result.compiled()}
	}
	triggers := make([]*tool.Trigger, len(f.Triggers))
	for i, t := range f.Triggers {
		every, _ := value.ParseDuration(t.Every) // zero if there is none
		triggers[i] = &tool.Trigger{
			Name: service + "." + t.name, Description: t.Description, Schema: schemaOf(t.Parameters, preset), Item: shapeSchema(t.Returns, nil), Every: every,
			Poll: tool.Poll{
				Read: *read(&reading{Tool: t.Tool, With: t.With}), Paging: tool.Paging{Items: t.Items.compiled(), Next: t.Next.compiled(), Max: t.Max},
				Key: t.Key.compiled(), Content: t.Content.compiled(), Order: tool.Order(t.Order), At: t.At.compiled(), When: t.When.compiled(),
				Cursor: t.Cursor.compiled(), Begin: read(t.Begin), Expired: t.Expired, Exclusive: t.Exclusive, Detail: read(t.Detail), Shape: t.Item.compiled(),
			},
		}
	}
	return triggers
}

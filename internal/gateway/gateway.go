// Package gateway is the one way to call a tool or send a notice. It enforces what package tool
// decides, and keeps secrets out of what a tool returns.
package gateway

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"pawl/internal/fault"
	"pawl/internal/secret"
	"pawl/internal/service"
	"pawl/internal/tool"
	"pawl/internal/value"
)

const maxErrorBytes = 16_000

// A Gateway makes calls. It never repeats one that may have left.
type Gateway struct {
	catalog        *service.Catalog
	secrets        *secret.Resolver
	maxResultBytes int
}

// New returns a gateway to the catalog's services, which must resolve their settings with secrets.
func New(catalog *service.Catalog, secrets *secret.Resolver, maxResultBytes int) *Gateway {
	return &Gateway{catalog: catalog, secrets: secrets, maxResultBytes: maxResultBytes}
}

// Ready says, without any I/O, why a run's tool cannot be called with this configuration.
func (g *Gateway) Ready(spec *tool.Spec) error {
	name, _ := tool.Split(spec.Name)
	_, err := g.catalog.Accounts(name)
	switch demo := g.catalog.Demo(name); {
	case spec.StandIn:
		return fault.New(fault.NotFound, "not called, since this test runs without the service %s: give it a mock", name)
	case err != nil:
		return fault.New(fault.NotFound, "this run calls %s, but no service %s is configured here: use the pawl.yaml that the run started with (--config)", spec.Name, name)
	case spec.Demo && !demo:
		return fault.New(fault.Conflict, "this run started with the demo %s, but %[1]s is now a real service in pawl.yaml: start a new run, and if the workflow is a published one, publish again first", name)
	case !spec.Demo && demo:
		return fault.New(fault.Conflict, "this run started with a real service %s, but only the demo %[1]s is configured here: use the pawl.yaml that the run started with (--config)", name)
	}
	return nil
}

func (g *Gateway) service(call tool.Call) (service.Service, error) {
	if err := g.Ready(call.Spec); err != nil {
		return nil, err
	}
	name, _ := tool.Split(call.Spec.Name)
	return g.catalog.Service(name, call.Account)
}

// Call makes one attempt at a call, within ctx's time limit. Unless sendBy is zero, the call does
// not leave after it.
func (g *Gateway) Call(ctx context.Context, call tool.Call, sendBy time.Time) tool.Outcome {
	if !sendBy.IsZero() {
		ctx = service.WithSendBy(ctx, sendBy)
	}
	return g.screen(g.attempt(ctx, call))
}

func (g *Gateway) attempt(ctx context.Context, call tool.Call) tool.Outcome {
	call.Writes = call.Writes || call.Spec.Writes()
	if verdict, err := tool.Decide(call); err != nil {
		return service.Fail(tool.Rejected, "%v", err)
	} else if verdict != tool.Allow {
		return service.Fail(tool.Rejected, "%s needs approval for these exact arguments", call.Spec.Name)
	}
	s, err := g.service(call)
	if err != nil {
		return service.Fail(tool.Rejected, "%v", err)
	}

	// Only a call finds out that a connection is gone. The next may lead to other tools, so all is
	// checked again.
	for reconnected := false; ; reconnected = true {
		live, err := s.Tools(ctx)
		if err != nil {
			return service.Fail(tool.Unsent, "%v", err)
		}
		if outcome, changed := compare(call, live); changed {
			return outcome
		}
		if service.Late(ctx) {
			return service.Fail(tool.Unsent, "%v", service.ErrLate)
		}
		outcome := s.Call(ctx, call)
		if outcome.Status != tool.Unsent || outcome.Wait > 0 || reconnected || ctx.Err() != nil {
			return outcome
		}
	}
}

// compare holds a call back if the tool is no longer what the run takes it for.
func compare(call tool.Call, live []*tool.Spec) (outcome tool.Outcome, changed bool) {
	name := call.Spec.Name
	i := slices.IndexFunc(live, func(s *tool.Spec) bool { return s.Name == name })
	switch {
	case i < 0:
		return service.Fail(tool.Rejected, "the service no longer offers %s", name), true
	case !live[i].Writes():
		return tool.Outcome{}, false
	case !call.Writes:
		return service.Fail(tool.NowWrites, "%s only read when this run started, and now it writes", name), true
	case call.Spec.Idempotent && !live[i].Idempotent:
		// The run repeats this tool freely, and there is no telling a first attempt from a repeat.
		return service.Fail(tool.Rejected, "%s was safe to repeat when this run started and no longer says so, so this run does not call it any more: check whether an earlier attempt took effect, then start a new run", name), true
	}
	return tool.Outcome{}, false
}

// screen redacts before it cuts, since half a secret would not be recognised.
func (g *Gateway) screen(outcome tool.Outcome) tool.Outcome {
	if value.Size(outcome.Result) > g.maxResultBytes {
		return service.Fail(tool.Unusable, "the call was made, but its result is larger than the limit of %s (limits.value_bytes in pawl.yaml)", humanize.Bytes(uint64(g.maxResultBytes)))
	}
	outcome.Result = g.secrets.RedactValue(outcome.Result)
	outcome.Error = strings.ToValidUTF8(value.Shorten(g.secrets.Redact(outcome.Error), maxErrorBytes), "")
	return outcome
}

package service

import (
	"context"
	"encoding/json"
	"fmt"

	"pawl/internal/tool"
)

// An Operation is one tool of a built-in service.
type Operation struct {
	Name, Description string // Name is without the service's
	Schema            string
	Returns           string // the shape of its result; see tool.Returns
	ReadOnly          bool
	Idempotent        bool
	Fetches           bool // see tool.Spec
	BindsSQL          bool // likewise
	Derives           bool // likewise
	Demo              bool // likewise
	Bucket            bool // likewise
	// Run gets arguments that fit Schema, and keeps the promise of Service.Call.
	Run func(ctx context.Context, call tool.Call) tool.Outcome
}

// Operations is a Service with a fixed list of tools. A built-in service embeds it.
type Operations struct {
	specs []*tool.Spec
	runs  map[string]func(context.Context, tool.Call) tool.Outcome
}

// Offer returns the operations as tools of the service.
func (s *Setup) Offer(operations ...Operation) *Operations {
	o := &Operations{runs: map[string]func(context.Context, tool.Call) tool.Outcome{}}
	for _, op := range operations {
		name := s.Name + "." + op.Name
		o.specs = append(o.specs, &tool.Spec{
			Name: name, Description: op.Description, Schema: json.RawMessage(op.Schema),
			ReadOnly: op.ReadOnly, Idempotent: op.Idempotent, Fetches: op.Fetches, BindsSQL: op.BindsSQL, Derives: op.Derives, Demo: op.Demo,
			Bucket: op.Bucket, InOrder: op.Bucket,
		})
		if op.Returns != "" {
			o.specs[len(o.specs)-1].Result = tool.Returns(op.Returns)
		}
		o.runs[name] = op.Run
	}
	return o
}

// Listed returns a service of Nested tools, which the machine runs and the gateway never calls.
func Listed(specs []*tool.Spec) *Operations { return &Operations{specs: specs} }

// Tools returns the operations.
func (o *Operations) Tools(context.Context) ([]*tool.Spec, error) { return o.specs, nil }

// Call runs an operation.
func (o *Operations) Call(ctx context.Context, call tool.Call) tool.Outcome {
	if run := o.runs[call.Spec.Name]; run != nil {
		return run(ctx, call)
	}
	return Fail(tool.Rejected, "the service does not offer %s", call.Spec.Name)
}

// Close does nothing.
func (o *Operations) Close() error { return nil }

// Done is the outcome of a call that succeeded. The result is a JSON value, with json.Number for numbers.
func Done(result any) tool.Outcome { return tool.Outcome{Status: tool.Done, Result: result} }

// Fail is the outcome of a call that did not succeed.
func Fail(status tool.Status, format string, args ...any) tool.Outcome {
	return tool.Outcome{Status: status, Error: fmt.Sprintf(format, args...)}
}

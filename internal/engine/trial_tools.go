package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"pawl/internal/service/configured"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// standIns is the toolbox of a test run with mocks, which can do without a service whose tools are
// known: one that it brings the tools of, or a built-in one that pawl.yaml leaves out.
type standIns struct {
	toolsOf
	brought map[string][]*tool.Spec // by service
	mocked  map[string]bool
}

func newStandIns(tools toolsOf, t Trial) standIns {
	s := standIns{tools, map[string][]*tool.Spec{}, map[string]bool{}}
	for _, spec := range t.Catalog {
		if spec == nil {
			continue
		}
		if service, _ := tool.Split(spec.Name); service != planService && service != workflowService {
			s.brought[service] = append(s.brought[service], spec)
		}
	}
	for name := range t.Mocks.Tools {
		service, _ := tool.Split(name)
		s.mocked[service] = true
	}
	return s
}

// Services has the mocked ones too, so that Tools can say how to do without them.
func (s standIns) Services() []string {
	names := slices.Concat(s.toolsOf.Services(), configured.Known(), slices.Collect(maps.Keys(s.brought)), slices.Collect(maps.Keys(s.mocked)))
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (s standIns) unconfigured(service string) bool {
	_, found := s.Config.Services[service]
	return !found
}

func (s standIns) CheckAccount(service, account string) error {
	if s.brought[service] != nil || s.unconfigured(service) && slices.Contains(s.Services(), service) {
		return nil
	}
	return s.toolsOf.CheckAccount(service, account)
}

func (s standIns) Tools(ctx context.Context, service string) ([]*tool.Spec, error) {
	if specs := s.brought[service]; specs != nil {
		return asStandIns(specs), nil
	}
	specs, err := s.toolsOf.Tools(ctx, service)
	switch {
	case err == nil:
		return specs, nil
	case s.unconfigured(service) && slices.Contains(configured.Known(), service):
		specs, err = configured.Unconfigured(ctx, s.Config, service)
		return asStandIns(specs), err
	}
	return nil, fmt.Errorf("%w; to test without it, run pawl tools %s --json > %[2]s.tools.json where it works, and write catalog: %[2]s.tools.json in the test file", err, service)
}

// asStandIns keeps what decides how a call is checked.
func asStandIns(specs []*tool.Spec) []*tool.Spec {
	copies := make([]*tool.Spec, len(specs))
	for i, s := range specs {
		copies[i] = &tool.Spec{
			Name: s.Name, Description: s.Description, Schema: s.Schema, Result: s.Result, ReadOnly: s.ReadOnly, Idempotent: s.Idempotent, Fetches: s.Fetches,
			BindsSQL: s.BindsSQL, Derives: s.Derives, Bucket: s.Bucket, InOrder: s.InOrder, StandIn: true,
		}
	}
	return copies
}

// ReadCatalog returns the tools in a file that `pawl tools --json` wrote.
func ReadCatalog(file string, data []byte) (tools []*tool.Spec, err error) {
	var saved Catalog
	if data, err = value.DecodeText(data); err == nil {
		err = value.Unmarshal(data, &saved)
	}
	if err != nil {
		return nil, invalid("read %s: %v", file, err)
	}
	for _, service := range saved.Services {
		tools = append(tools, service.Tools...)
	}
	if len(tools) == 0 {
		return nil, invalid("%s lists no tools: write it with pawl tools SERVICE --json, where that service works", file)
	}
	return tools, nil
}

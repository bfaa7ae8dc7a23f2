package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
)

func agentCommand(e *env) *cobra.Command {
	var guard app.Guard
	add := command("add NAME FILE", "Check an agent's YAML, and add or replace it", func(ctx context.Context, args []string) error {
		return e.addAgent(ctx, args, guard)
	})
	return group("agent", "Keep the agents that steps name with use",
		newFlag(ifMatchFlag(add, &guard, "agent show"), &guard.IfNoneMatch),
		command("list", "List the library agents", e.listAgents),
		command("show NAME", "Print an agent's YAML", e.showAgent),
		removeCommand(e, "remove NAME", "Delete a library agent", api.RemoveAgent, nil))
}

func (e *env) addAgent(ctx context.Context, args []string, guard app.Guard) error {
	source, err := e.readText(ctx, args[1])
	if err != nil {
		return err
	}
	e.keepData()
	agent, err := call(ctx, e, api.PutAgent, app.AgentInput{Name: args[0], Source: []byte(source), Guard: guard})
	if err != nil {
		return err
	}
	return e.print(agent, func() {
		e.log.Print(diagnosticLines(agent.Diagnostics)...)
		e.out.Say("Saved. In a step it is use: ", agent.Name, ".")
		for _, name := range agent.UsedBy {
			e.note(name, " keeps its copy until it is published again.")
		}
		if len(agent.UsedBy) > 0 {
			e.note("To publish all that is outdated, in the right order: ", e.commandLine("republish"))
		}
	})
}

func (e *env) listAgents(ctx context.Context, _ []string) error {
	return listAll(ctx, e, api.Agents, wholePage, "agents", func(l *app.AgentList) ([]app.Agent, string) { return l.Agents, l.Next },
		func(g app.Agent) screen.Line {
			return screen.Line{g.Name, screen.Dim(g.Model), screen.Brief(g.Description, 70)}
		})
}

func (e *env) showAgent(ctx context.Context, args []string) error {
	agent, err := call(ctx, e, api.Agent, app.Named{Name: args[0]})
	if err != nil {
		return err
	}
	return e.print(agent, func() { e.out.Document(agent.Source) })
}

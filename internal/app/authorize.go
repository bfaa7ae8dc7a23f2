package app

import (
	"context"

	"pawl/internal/auth"
	"pawl/internal/config"
	"pawl/internal/fault"
	"pawl/internal/journal"
	"pawl/internal/machine"
	"pawl/internal/store"
	"pawl/internal/workflow"
)

// An action is something that a caller may or may not do.
type action struct {
	roles []auth.Role // it takes one of these, if there are any; an admin holds them all
	// rule, if set, then decides for one resource.
	rule func(caller *auth.Caller, resource any) error
}

var (
	anyRole    = []auth.Role{auth.Developer, auth.Approver, auth.Requester}
	starters   = []auth.Role{auth.Developer, auth.Requester}
	signers    = []auth.Role{auth.Developer, auth.Approver}
	developers = []auth.Role{auth.Developer}
	admins     = []auth.Role{auth.Admin}
)

// Who may do what. No other file of this package checks a role.
var (
	beSignedIn  = action{}
	linkAccount = action{roles: anyRole} // one's own, in Slack or Telegram

	readWorkflows = action{anyRole, on(maySee)} // their published versions, without the text
	editWorkflows = action{roles: developers}   // also to read drafts and texts, publish, and use the design agent
	editLibrary   = action{roles: developers}   // also to read it

	startWorkflow = action{starters, on(mayStart)}
	resumeAnew    = action{anyRole, on(mayStart)} // an ended run, beside controlRun
	runAnything   = action{roles: developers}     // a text, a plan, a draft or a fork
	readRuns      = action{roles: anyRole}        // as far as a viewScope shows them
	inspectRuns   = action{roles: developers}     // all of them, whole
	waiveCeiling  = action{roles: developers}     // who could also raise a workflow's own
	sendEvents    = action{roles: developers}     // who could also do so with event.send
	controlRun    = action{anyRole, on(mayControl)}

	evaluate = action{roles: developers} // also to read, cancel and delete any evaluation

	useGateway = action{anyRole, on(mayUse)}

	eraseConversations = action{roles: admins} // other people's, without reading them

	readRequests    = action{roles: anyRole} // those that wait for the caller
	answerRequest   = action{anyRole, on(mayDecide)}
	overseeRequests = action{roles: admins} // see all that are open
	approveCalls    = action{roles: []auth.Role{auth.Approver}}
	nameDeputy      = action{anyRole, on(mayDelegate)}

	proposeAllowance = action{signers, on(mayPropose)} // also to try one, and to have one suggested
	readAllowances   = action{anyRole, on(maySeeAllowance)}
	revokeAllowance  = action{anyRole, on(mayRevoke)}

	listConnections   = action{roles: developers}
	manageConnections = action{roles: admins}
	manageSecrets     = action{roles: admins} // also to have one sent to an address
	listGroups        = action{roles: developers}
	managePeople      = action{roles: admins} // users, tokens and sign-in links

	monitor   = action{roles: developers} // metrics, and the state of a recovery
	readAudit = action{roles: admins}
	operate   = action{roles: admins} // back up and recover
)

// authorize returns the context's caller, if they may do something to a resource. With a nil resource
// it checks only their roles. A use case does that first, before it looks anything up, so that a
// refusal does not tell what exists.
func authorize(ctx context.Context, act action, resource any) (*auth.Caller, error) {
	caller, err := auth.Require(ctx, act.roles...)
	if err == nil && resource != nil {
		err = act.rule(caller, resource)
	}
	return caller, err
}

// may reports whether the caller's roles allow an action, for a use case that then shows more.
func may(caller *auth.Caller, act action) bool { return caller.Holds(act.roles...) }

func on[Resource any](rule func(*auth.Caller, Resource) error) func(*auth.Caller, any) error {
	return func(caller *auth.Caller, resource any) error { return rule(caller, resource.(Resource)) }
}

// A published workflow, under the name by which the caller has asked for it.
type published struct {
	name    string
	trigger workflow.Trigger
}

// maySee has it that for those whom a `by` leaves out, a workflow does not exist.
func maySee(caller *auth.Caller, w published) error {
	if !may(caller, runAnything) && len(w.trigger.By) > 0 && !caller.Among(w.trigger.By) {
		return noWorkflow(w.name)
	}
	return nil
}

// mayStart decides who starts a workflow by hand. Whoever can run any text always may.
func mayStart(caller *auth.Caller, w published) error {
	if err := maySee(caller, w); err != nil || may(caller, runAnything) || w.trigger.Offered() {
		return err
	}
	return fault.New(fault.Forbidden, "%s is started by its %s trigger: only a developer, or someone named in its trigger.by, may start it by hand", w.name, w.trigger.Type)
}

// mayUse decides who calls through a gateway. Admins obey its `by` too, unless they are at the machine, without a token.
func mayUse(caller *auth.Caller, g *config.Gateway) error {
	if caller.Among(g.By) || len(g.By) == 0 && caller.Holds(starters...) || caller.AtMachine() {
		return nil
	}
	return fault.New(fault.Forbidden, "%s may not use the gateway %s: it is for those in its `by`, or without that for requesters and developers", caller.Name, g.Name)
}

// mayControl decides who stops and resumes a run.
func mayControl(caller *auth.Caller, run *store.Run) error {
	if viewScopeOf(caller, run.ID, run.Starter).as == machine.Approver {
		return fault.New(fault.Forbidden, "only a developer or whoever started run %s may do this", run.ID)
	}
	return nil
}

// A decision is one way to answer a request.
type decision struct {
	request *journal.Request
	is      journal.Decision
}

func mayDecide(caller *auth.Caller, d decision) error { return caller.MayAnswer(d.request, d.is) }

// mayDelegate keeps a token that cannot approve from handing on its user's right to.
func mayDelegate(caller *auth.Caller, away *store.User) error {
	if may(&away.Caller, approveCalls) && !may(caller, approveCalls) {
		return fault.New(fault.Forbidden, "naming the deputy of an approver takes the role approver, which this token lacks")
	}
	return nil
}

package machine

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"pawl/internal/chat"
	"pawl/internal/journal"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// An agent's own tools, which reach nothing outside Pawl.
const (
	finishTool   = "finish"
	askTool      = "ask_user"
	tellTool     = "tell_user"
	readFileTool = "read_file"
)

var ownTools = []string{finishTool, askTool, tellTool, readFileTool, knowledgeTool, skillTool, bucketTool, entryTool}

var (
	askOffer = chat.Tool{
		Name: askTool, Description: "Ask the user a question, and wait for the answer.",
		Schema: json.RawMessage(`{"type":"object","properties":{"question":{"type":"string"}},"required":["question"]}`),
	}
	tellOffer = chat.Tool{
		Name: tellTool, Description: "Show the user a short progress message. You go on working. It is not your answer.",
		Schema: json.RawMessage(`{"type":"object","properties":{"message":{"type":"string"}},"required":["message"]}`),
	}
	readFileOffer = chat.Tool{
		Name: readFileTool, Description: "Read one of your input files, or more of a text that was cut. The offset counts characters.",
		Schema: json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"},"offset":{"type":"integer"}},"required":["name"]}`),
	}
)

func counts(name string) bool {
	return !slices.Contains([]string{finishTool, readFileTool, knowledgeTool, skillTool, bucketTool}, name)
}

// A toolTable is a step's tools as its model sees them. It is the same on every pass.
type toolTable struct {
	offers []chat.Tool       // the bound tools, then finish
	real   map[string]string // by the name that the model knows
}

func (a *agent) toolTable() *toolTable {
	return remember(&a.chain.program.toolTables, a.step, func() *toolTable {
		names := make([]string, len(a.grant))
		for i, binding := range a.grant {
			names[i] = binding.Tool
		}
		k := &toolTable{real: map[string]string{}}
		for i, name := range tool.ModelNames(names, ownTools) {
			spec := a.chain.program.spec(names[i])
			focus := a.chain.program.Focus
			k.offers = append(k.offers, chat.Tool{
				Name: name, Description: spec.Description, Schema: a.grant[i].Schema(spec), Optional: focus != nil && !slices.Contains(focus, spec.Name),
			})
			k.real[name] = spec.Name
		}
		k.offers = slices.Clip(append(k.offers, a.finishOffer()))
		return k
	})
}

// offer returns the same tools in every turn, since a provider may bind its reasoning to them.
func (a *agent) offer(messages []chat.Message) []chat.Tool {
	offers := append(a.toolTable().offers, a.libraryOffers()...)
	if a.mayAsk() {
		offers = append(offers, askOffer)
	}
	getsResults := len(offers) > 1
	if a.m.start.ByHand {
		offer := tellOffer
		offer.Optional = !strings.Contains(a.briefing.System, tellTool)
		offers = append(offers, offer)
	}
	if getsResults || len(a.files()) > 0 || wasCut(messages[0]) {
		offer := readFileOffer
		offer.Optional = !a.hasUnreadFile() && !slices.ContainsFunc(messages, wasCut)
		offers = append(offers, offer)
	}
	return a.bar(offers)
}

// bar keeps a constrained model from going round in circles: from the calls that would be refused
// for their number, and from a tool that it has just called twice alike.
func (a *agent) bar(offers []chat.Tool) []chat.Tool {
	spent, repeated := a.counted >= a.step.Agent.MaxCalls, a.repeated()
	if spent || repeated != "" {
		offers = slices.Clone(offers) // the toolTable's are shared
		for i, offer := range offers {
			offers[i].Barred = !offer.Ends && (spent && counts(offer.Name) || offer.Name == repeated)
		}
	}
	return offers
}

// repeated returns the tool of the last turn's only call, if an earlier turn made the same call with the
// same result, or got the same error from it.
func (a *agent) repeated() string {
	last := a.turn()
	if last == nil || len(last.calls) != 1 {
		return ""
	}
	for _, t := range a.turns[:len(a.turns)-1] {
		if len(t.calls) != 1 {
			continue
		}
		then, now := t.calls[0], last.calls[0]
		if then.name == now.name && (now.err != nil || value.Equal(then.arguments, now.arguments)) && then.text() == now.text() {
			return last.reply.Calls[0].Name
		}
	}
	return ""
}

func wasCut(m chat.Message) bool {
	return strings.Contains(m.Text, cutNotice) || slices.ContainsFunc(m.Results, func(r chat.Result) bool {
		return strings.Contains(r.Text[strings.LastIndexByte(r.Text, '\n')+1:], cutNotice)
	})
}

func (a *agent) mayAsk() bool {
	ask := a.step.Agent.Ask
	return ask != nil && (len(ask.To) > 0 || a.m.start.Starter != "" || a.visitor() != "")
}

func (a *agent) inOrder(wish chat.Call) bool {
	name, bound := a.toolTable().real[wish.Name]
	return bound && a.chain.program.spec(name).InOrder
}

// open turns a model's wish into a call, and refuses it at once if it is not even well formed.
func (a *agent) open(index int, wish chat.Call) {
	name, bound := a.toolTable().real[wish.Name]
	own := wish.Name == readFileTool || a.offersLibrary(wish.Name) || wish.Name == askTool && a.mayAsk() || wish.Name == tellTool && a.m.start.ByHand
	opened := &journal.CallOpened{Index: index, Tool: wish.Name}
	arguments, broken := parseArguments(wish.Arguments)
	opened.Arguments = arguments
	if bound && broken == nil {
		binding := a.grant.Find(name)
		opened.Arguments, opened.External = binding.Fill(arguments), slices.Clone(binding.External)
		for _, parameter := range slices.Sorted(maps.Keys(arguments)) {
			if _, fixed := binding.Fixed[parameter]; !fixed {
				opened.External = append(opened.External, externalIf(a.seen, parameter)...)
			}
		}
	}
	if bound {
		opened.Tool = name
	}
	spent := counts(opened.Tool) && a.counted >= a.step.Agent.MaxCalls
	a.emit(opened)
	switch c := a.turn().calls[index]; {
	case wish.Name == finishTool:
		c.refuse(codeRefused, "call finish only once")
	case !bound && !own:
		c.refuse(codeRefused, "there is no tool named %q in this step", wish.Name)
	case spent:
		c.refuse(codeRefused, "this step's %d calls are used up: finish now, with what you have", a.step.Agent.MaxCalls)
	case broken != nil:
		c.refuse(codeRefused, "%s", broken.Message)
	}
}

func parseArguments(text string) (map[string]any, *journal.Error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	v, err := value.Decode([]byte(unfenced(text)))
	if err != nil {
		return nil, failure(codeOutput, "the arguments are not valid JSON: %v", err)
	}
	arguments, ok := v.(map[string]any)
	if !ok && v != nil {
		return nil, failure(codeOutput, "the arguments must be a JSON object")
	}
	return arguments, nil
}

// serve carries out a call of one of the agent's own tools.
func (a *agent) serve(c *call) {
	if slices.Contains(libraryTools, c.name) {
		a.serveLibrary(c)
		return
	}
	parameter := map[string]string{askTool: "question", tellTool: "message", readFileTool: "name"}[c.name]
	text, _ := c.arguments[parameter].(string)
	switch r := c.asked; {
	case strings.TrimSpace(text) == "":
		c.refuse(codeRefused, "%s needs a %s", c.name, parameter)
	case c.name == readFileTool:
		a.readFile(c, text)
	case c.name == tellTool:
		c.emit(&journal.Told{Message: text})
		c.succeed("The message was shown.", 0)
	case r == nil || r.ended() && r.Answer == nil:
		question := journal.Request{Kind: journal.Question, Message: text, External: externalIf(a.seen, "message"), Starter: a.visitor()}
		c.ask(a.pass, question, tool.Policy{By: a.step.Agent.Ask.To})
	case r.Answer == nil:
	case r.Answer.Decision == journal.Reply:
		c.succeed(r.Answer.Text, strangersMark(r.Answer.By))
	default:
		c.fail(failure(codeDenied, "the question got no answer: %s", r.denial().Message))
	}
}

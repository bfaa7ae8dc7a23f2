package demo

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/shopspring/decimal"

	"pawl/internal/chat"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// The examples whose agents the script plays.
const (
	refundExample = "refund"
	chatExample   = "shop-chat"
)

// parts has the script's part for each agent, by the first words of its instruction.
var parts = map[string]func(scene) *chat.Reply{
	"Customer mail about an order":     func(scene) *chat.Reply { return &chat.Reply{Text: "YES"} },
	"Work out what the customer wants": triage,
	"Reply to the customer's mail":     replyToMail,
	"Help a visitor of our shop":       helpVisitor,
}

// script stands in for a model. It reads what one would, but only looks for an order's number, an
// amount and a few words.
func script(request chat.Request) *chat.Reply {
	for opening, part := range parts {
		if strings.Contains(request.System, opening) {
			s := scene{prompt: request.Messages[0].Text}
			for _, message := range request.Messages {
				s.results = append(s.results, message.Results...)
			}
			reply := part(s)
			reply.Model, reply.Usage.Calls = "scripted", 1
			return reply
		}
	}
	return nil
}

// A scene is what an agent has been told, and what its calls have returned so far.
type scene struct {
	prompt  string
	results []chat.Result
}

func find(pattern, text string) string {
	for i, group := range regexp.MustCompile(pattern).FindStringSubmatch(text) {
		if i > 0 && group != "" {
			return group
		}
	}
	return ""
}

// input returns a field's value, or "".
func (s scene) input(name string) string {
	return find(`(?s)\n## `+name+` \([^\n]*\n(?:<external-\w+>\n(.*?)\n</external-|Empty|([^\n]*))`, s.prompt)
}

func (s scene) call(name string, arguments map[string]any) *chat.Reply {
	call := chat.Call{ID: fmt.Sprint("call_", len(s.results)), Name: tool.Normalize(name), Arguments: value.Format(arguments)}
	return &chat.Reply{Calls: []chat.Call{call}}
}

func (s scene) last() (text string, failed bool) {
	result := s.results[len(s.results)-1]
	return cmp.Or(find(`(?s)^<external-\w+>\n(.*?)\n</external-`, result.Text), result.Text), result.IsError
}

func orderIn(text string) string { return strings.ToUpper(find(`(?i)\b(A-\d+)\b`, text)) }

func wantsMoney(text string) bool { return find(`(?i)(\brefund\b|money back)`, text) != "" }

func amountIn(text string) json.Number {
	const number = `(\d+(?:[.,]\d+)*)`
	amount, err := value.ParseNumber(find(`(?i)(?:^|\s)`+number+` ?(?:eur|€)|(?:€ ?|\$|eur |refund (?:me )?)`+number, text))
	if err != nil {
		return ""
	}
	return amount
}

func triage(s scene) *chat.Reply {
	mail := s.input("subject") + "\n" + s.input("body")
	order := orderIn(mail)
	if order != "" && len(s.results) == 0 {
		return s.call("shop.get_order", map[string]any{"id": order})
	}
	fields := map[string]any{"kind": "question", "order_id": nil, "amount": nil}
	if order != "" && !s.results[0].IsError {
		fields["order_id"] = order
	}
	if wantsMoney(mail) {
		fields["kind"] = "refund"
		if amount := amountIn(mail); amount != "" {
			fields["amount"] = amount
		}
	}
	return s.call("finish", map[string]any{"fields": fields})
}

func replyToMail(s scene) *chat.Reply {
	body, answer := "Thank you for your mail. We have paid no refund.", "The customer has been told that there is no refund."
	if refund := s.input("refund_id"); refund != "" {
		body = fmt.Sprintf("We are sorry. Your refund %s of %s euros for order %s is on its way.", refund, s.input("amount"), s.input("order_id"))
		answer = "The customer has been told of the refund."
	}
	if len(s.results) == 0 {
		return s.call("mail.reply", map[string]any{"body": body})
	}
	if _, failed := s.last(); failed {
		answer = "No reply was sent."
	}
	return &chat.Reply{Text: answer}
}

func say(format string, args ...any) *chat.Reply {
	return &chat.Reply{Text: fmt.Sprintf(format, args...) + "\n\n*This is the demo's scripted model, not an AI.*"}
}

func helpVisitor(s scene) *chat.Reply {
	message := s.input("message")
	order := orderIn(message)
	switch {
	case order == "":
		return fromHandbook(s, message)
	case len(s.results) == 0:
		return s.call("find_order", map[string]any{"order_id": order})
	}
	switch result, failed := s.last(); {
	case len(s.results) > 1 && failed:
		return say("Nothing was paid: the refund was not approved, or the shop has refused it.")
	case len(s.results) > 1:
		return say("We have refunded %s euros of order %s.", find(`"amount": ?([\d.]+)`, result), find(`"order": ?"(.*?)"`, result))
	case failed:
		return say("I cannot find order %s. The shop has A-1001 to A-1005.", order)
	case !wantsMoney(message):
		return say("Order %s: %s.", order, result)
	default:
		total, _ := decimal.NewFromString(find(`total ([\d.]+)`, result)) // what is no number is no money
		refunded, _ := decimal.NewFromString(find(`refunded ([\d.]+)`, result))
		if !total.GreaterThan(refunded) {
			return say("Order %s has been refunded in full already.", order)
		}
		return s.call("shop.refund", map[string]any{"order": order, "amount": cmp.Or(amountIn(message), json.Number(total.Sub(refunded).StringFixed(2)))})
	}
}

// topics has the words that ask about each section of the handbook.
var topics = [][2]string{{"Refunds", `refund|broken|money`}, {"Returns", `return|send.* back`}, {"Shipping", `ship|deliver|postage`}}

func fromHandbook(s scene, message string) *chat.Reply {
	const hint = "To get money back, write something like: Refund 5 euros of order A-1002."
	for _, topic := range topics {
		passage := find(`(?s)> `+topic[0]+`\n(.+?)(?:\n\n|\n</external-)`, s.prompt)
		if passage != "" && find(`(?i)(`+topic[1]+`)`, message) != "" {
			if passage += " [handbook.md > " + topic[0] + "]"; wantsMoney(message) {
				passage += "\n\n" + hint
			}
			return say("%s", passage)
		}
	}
	return say("I know only about returns, shipping and the orders A-1001 to A-1005. %s", hint)
}

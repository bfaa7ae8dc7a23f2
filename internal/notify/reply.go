package notify

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pawl/internal/fault"
	"pawl/internal/gateway"
	"pawl/internal/journal"
	"pawl/internal/service"
	"pawl/internal/service/attempt"
	"pawl/internal/store"
	"pawl/internal/tool"
	"pawl/internal/value"
)

const (
	// eventReply is that of a notice which has all that is new in a conversation sent to its messenger.
	// Whichever of them comes first does that, so a failed attempt changes no order.
	eventReply = "reply"
	// mostParts is how many messages one text may take.
	mostParts = 10
	// mostRefusals of a message take some 17 minutes. Its chat may be gone, or have blocked the bot.
	mostRefusals = 10
)

// Exchanged queues a notice for an exchange that has changed, if its conversation is in a messenger.
func (c *Courier) Exchanged(chat journal.Chat, x journal.Exchange) []store.Write {
	bot, _, is := gateway.PlaceOf(chat.Owner)
	if !is || len(x.Asides) == 0 && x.Outcome() == "" {
		return nil
	}
	now := time.Now()
	return []store.Write{store.Notice{ID: store.NewID(now) + "-reply", Event: eventReply, At: now, Run: x.Run}.Queue(bot, c.Queued)}
}

// A part is one message in a conversation.
type part struct {
	key, text string
	request   string // set if it asks, and has buttons
}

// reply sends one message, and leaves the notice in the outbox until its conversation has no more.
func (c *Courier) reply(ctx context.Context, name string, claim *store.Claim) error {
	next, err := c.Store.Conversations.Unrelayed(ctx, claim.Run)
	if fault.CodeOf(err) == fault.NotFound {
		return claim.Replace()
	} else if err != nil {
		return err
	}
	unsent := slices.DeleteFunc(partsOf(next.Exchange.Exchange), func(p part) bool { return slices.Contains(next.Sent, p.key) })
	if len(unsent) == 0 {
		return claim.Relayed(next, true, nil)
	}
	_, to, _ := gateway.PlaceOf(next.Owner)
	post, err := c.say(ctx, c.bots[name], to, unsent[0])
	if e := attempt.Of(err); err != nil && (e.Status != tool.Rejected || e.Wait > 0 || claim.Attempts < mostRefusals) {
		return c.failed(name, claim, err)
	} else if err != nil {
		c.Log.Error("a reply was given up", "channel", name, "run", next.Run, "error", c.describe(err))
	}
	next.Sent, claim.Request = append(next.Sent, unsent[0].key), unsent[0].request
	return claim.Relayed(next, len(unsent) == 1, post)
}

// say returns a post for a part that is to be updated once it has been answered.
func (c *Courier) say(ctx context.Context, bot *gateway.Bot, to service.Place, p part) (*store.Post, error) {
	if p.request == "" {
		ctx, cancel := context.WithTimeout(ctx, sendTime)
		defer cancel()
		return nil, bot.Say(ctx, to, p.text)
	}
	r, err := c.Store.Requests.Get(ctx, p.request)
	if err != nil {
		return nil, err
	}
	n := prompt(r)
	n.To, n.Thread = to.Chat, to.Thread
	posted, err := publish(ctx, bot, n)
	if err != nil || n.Buttons == nil {
		return nil, err
	}
	return &store.Post{Chat: posted.Chat, Message: posted.Message}, nil
}

// partsOf returns all that an exchange tells its sender. A part's key stays the same as the exchange grows.
func partsOf(x journal.Exchange) (parts []part) {
	times := map[string]int{}
	add := func(request string, texts []string) {
		for _, text := range texts {
			key := fmt.Sprintf("%.8x", sha256.Sum224([]byte(request+text)))
			times[key]++
			parts = append(parts, part{key: fmt.Sprint(key, times[key]), text: text})
		}
	}
	for _, a := range x.Asides {
		if a.Request == "" {
			add("", pieces(a.Text))
		} else if a.Open {
			asked := asking(a.Text, a.Form, a.Arguments)
			add(a.Request, asked[:len(asked)-1])
			parts = append(parts, part{key: a.Request, request: a.Request})
		}
	}
	if len(x.Sources) > 0 {
		x.Reply += "\n\nSources: " + strings.Join(x.Sources, "; ")
	}
	add("", pieces(x.Outcome()))
	return parts
}

// asking returns what a sender is asked, in at least one piece. It names no step, tool or person, since a stranger may read it.
func asking(text string, form []journal.Input, values map[string]any) []string {
	var s sheet
	names := slices.Sorted(maps.Keys(values))
	if form != nil {
		names = nil
		for _, input := range form {
			names = append(names, input.Name)
		}
	}
	for _, name := range names {
		s.WriteString("\n" + printable(name+": "+value.Format(values[name])))
	}
	if asked := pieces(text + "\n" + s.String()); asked != nil {
		return asked
	}
	return []string{"Go on?"}
}

// prompt returns the last message of a question or a confirmation for a sender, as that stands now.
func prompt(r *store.Request) service.Notice {
	asked := asking(r.Message, r.Form, r.Arguments)
	n := service.Notice{Title: asked[len(asked)-1]}
	button := func(label string, d journal.Decision) service.Button {
		return service.Button{Label: label, Value: Press{d, r.ID, r.Edits}.String()}
	}
	switch {
	case r.Answer != nil:
		n.Text = cmp.Or(answered[r.Answer.Decision], "This is closed.")
	case !r.Waiting(time.Now()):
		n.Text = "This is closed."
	case r.Kind == journal.Question:
		n.Text, n.Buttons = "Your next message here is the answer.", []service.Button{button("Decline", journal.Deny)}
	default:
		if n.Buttons = []service.Button{button("Confirm", journal.Approve), button("Decline", journal.Deny)}; r.Form != nil {
			n.Text = "To confirm with other values, send a line for each, such as: " + r.Form[0].Name + ": …"
		}
	}
	return n
}

var answered = map[journal.Decision]string{journal.Approve: "Confirmed.", journal.Deny: "Declined.", journal.Reply: "Answered."}

// pieces cuts a text into messages. Each leaves room for a prompt's last line.
func pieces(text string) (all []string) {
	for text = strings.TrimSpace(text); text != ""; {
		if len(all) == mostParts {
			return append(all, "The rest is too long for this chat.")
		}
		first, rest := service.CutMessage(text, shownLength-200, width)
		all, text = append(all, first), rest
	}
	return all
}

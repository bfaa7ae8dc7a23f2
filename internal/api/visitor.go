package api

import (
	"context"
	"net/http"
	"reflect"

	"pawl/internal/app"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/journal"
)

// visitorHeader holds a visitor's secret. A cookie would not do in another site's page.
const visitorHeader = "Pawl-Visitor"

// visitorPage is how many conversations or exchanges a visitor reads at once.
const visitorPage = 50

// routeVisitors serves public chats. All lies under one path, so that a proxy can offer that alone.
func (s *Server) routeVisitors() {
	s.mux.HandleFunc("GET "+app.ChatsPath+"{name}", s.chatPage)
	s.mux.HandleFunc("GET "+app.ChatsPath+"{name}/page.js", s.chatScript)
	s.mux.HandleFunc("GET "+app.ChatsPath+"{name}/widget.js", s.chatScript)
	visitorRoute(s, http.MethodPost, "/messages", (*visit).send)
	visitorRoute(s, http.MethodGet, "/conversations", (*visit).list)
	visitorRoute(s, http.MethodGet, "/conversations/{id}", (*visit).read)
	visitorRoute(s, http.MethodDelete, "/conversations/{id}", (*visit).delete)
	visitorRoute(s, http.MethodGet, "/conversations/{id}/events", (*visit).follow)
	visitorRoute(s, http.MethodGet, "/conversations/{id}/file", (*visit).file)
	visitorRoute(s, http.MethodPost, "/conversations/{id}/answers", (*visit).answer)
	s.mux.HandleFunc(app.ChatsPath, s.unrouted)
}

// A visit is a visitor's exchange. It has no caller, whatever session or token comes with it.
type visit struct {
	*exchange
	visitor *engine.Visitor
}

func visitorRoute[In any](s *Server, method, path string, serve func(*visit, In) error) {
	input := inputOf(reflect.TypeFor[In](), &endpoint{method: method, path: path})
	s.mux.HandleFunc(method+" "+app.ChatsPath+"{name}"+path, func(w http.ResponseWriter, r *http.Request) {
		v := &visit{exchange: &exchange{Server: s, writer: w, request: r, ctx: r.Context()}}
		var in In
		err := v.admit()
		defer v.body.close()
		if err == nil {
			err = input.read(v.exchange, reflect.ValueOf(&in).Elem())
		}
		if err == nil {
			err = serve(v, in)
		}
		if err != nil {
			Refuse(w, r, err)
		}
	})
}

// admit counts whatever changes something as a form's submission.
func (v *visit) admit() (err error) {
	r := v.request
	if v.visitor, err = v.app.Engine.Chats.Visitor(v.ctx, r.PathValue("name"), r.Header.Get(visitorHeader)); err != nil {
		return err
	}
	if r.Method == http.MethodGet || r.Method == http.MethodHead {
		return nil
	}
	if err := v.submissions.Admit(v.writer, r); err != nil {
		return err
	}
	v.body, err = v.bodyOf(v.writer, r, "", int64(v.limits().ValueBytes)+int64(v.limits().FileBytes)/3*4)
	return err
}

func (v *visit) replyOr(out any, err error) error {
	if err != nil {
		return err
	}
	return v.reply(out)
}

type visitorMessage struct {
	Message      string `json:"message"`
	Conversation string `json:"conversation"`
	Files        []struct {
		Name      string `json:"name"`
		MediaType string `json:"media_type"`
		Content   string `json:"content"`
	} `json:"files"`
	Key string `json:"-" header:"Idempotency-Key"`
}

func (v *visit) send(in visitorMessage) error {
	m := engine.Message{Conversation: in.Conversation, Text: in.Message, Delivery: in.Key}
	for _, file := range in.Files {
		m.Files = append(m.Files, map[string]any{"name": file.Name, "media_type": file.MediaType, "content": file.Content})
	}
	return v.replyOr(v.visitor.Send(v.ctx, m))
}

type visitorCursor struct {
	Cursor string `json:"cursor"`
}

func (v *visit) list(in visitorCursor) (err error) {
	var list app.ConversationList
	list.Conversations, list.Next, err = v.app.Engine.Store.Conversations.Of(v.ctx, v.visitor.Owner, v.visitor.Launch.Workflow, false, in.Cursor, visitorPage)
	return v.replyOr(list, err)
}

type visitorTranscript struct {
	ID     string `json:"id"`
	Cursor string `json:"cursor"`
}

func (v *visit) read(in visitorTranscript) error {
	return v.replyOr(v.app.Engine.Chats.Read(v.ctx, v.visitor.Owner, in.ID, in.Cursor, visitorPage))
}

func (v *visit) delete(in app.Identified) error {
	return v.replyOr(app.None{}, v.app.Engine.Chats.Delete(v.ctx, v.visitor.Owner, in.ID, v.visitor.Owner))
}

func (v *visit) follow(in followChatInput) error {
	chats := v.app.Engine.Chats
	if _, err := chats.Get(v.ctx, v.visitor.Owner, in.ID); err != nil {
		return err
	}
	v.stream(func(ctx context.Context, s *stream) error {
		return chats.Follow(ctx, v.visitor.Owner, in.ID, max(in.After, in.Last), s.reportChat)
	})
	return nil
}

type visitorFile struct {
	ID   string `json:"id"`
	Run  string `json:"run"`
	File string `json:"file"`
}

func (v *visit) file(in visitorFile) error {
	size, send, err := v.visitor.File(v.ctx, in.ID, in.Run, in.File)
	if err == nil {
		v.download(size, send)
	}
	return err
}

type visitorAnswer struct {
	ID       string           `json:"id"`
	Request  string           `json:"request"`
	Decision journal.Decision `json:"decision"`
	Text     string           `json:"text"`
	// Arguments are the changed fields of a confirmation's form.
	Arguments map[string]any `json:"arguments"`
}

func (v *visit) answer(in visitorAnswer) error {
	if in.Decision != journal.Approve && in.Decision != journal.Deny && in.Decision != journal.Reply {
		return fault.New(fault.Invalid, "the decision is approve, deny or reply")
	}
	answer := journal.Answer{Decision: in.Decision, Text: in.Text, Arguments: in.Arguments}
	return v.replyOr(app.None{}, v.visitor.Answer(v.ctx, in.ID, in.Request, answer))
}

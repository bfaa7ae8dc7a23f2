package api

import (
	"cmp"
	_ "embed"
	"html/template"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
)

var (
	//go:embed visitor.html
	chatHTML string

	chatTemplate = sync.OnceValue(func() *template.Template { return template.Must(template.New("chat").Parse(chatHTML)) })
)

// chatPolicy lets the page load nothing but its script and the files that this fetches, whatever a model writes.
const chatPolicy = "default-src 'none'; script-src 'self'; connect-src 'self'; img-src blob:; form-action 'none'; base-uri 'none'; frame-ancestors "

// chatPage serves a public chat. The widget is this page in a frame, which browsers allow to the trigger's origins alone.
func (s *Server) chatPage(w http.ResponseWriter, r *http.Request) {
	chat, err := s.app.Engine.Chats.Public(r.Context(), r.PathValue("name"))
	if err != nil {
		problem := problemOf(r, err)
		formPage{Title: "Chat", Problem: sentence(problem.Detail) + "."}.write(w, problem.Status)
		return
	}
	workflow := chat.Program.Workflow
	page := struct{ Title, Description, Script string }{label(workflow.Name), workflow.Description, "./" + url.PathEscape(r.PathValue("name")) + "/page.js"}
	w.Header().Set("Content-Security-Policy", chatPolicy+cmp.Or(strings.Join(workflow.Trigger.Origins, " "), "'none'"))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = chatTemplate().Execute(w, page) // only the client can fail it, by leaving
}

// chatScript serves a script of the web app's bundle. A site shows no widget for a chat that is closed.
func (s *Server) chatScript(w http.ResponseWriter, r *http.Request) {
	if _, err := s.app.Engine.Chats.Public(r.Context(), r.PathValue("name")); err != nil {
		Refuse(w, r, err)
		return
	}
	w.Header().Set("Cross-Origin-Resource-Policy", "cross-origin")
	r = r.Clone(r.Context())
	r.URL.Path = "/visitor/" + path.Base(r.URL.Path)
	s.Web.ServeHTTP(w, r)
}

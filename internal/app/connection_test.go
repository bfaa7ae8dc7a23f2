package app_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pawl/internal/app"
	"pawl/internal/app/apptest"
	"pawl/internal/config"
	"pawl/internal/journal"
	"pawl/internal/model/modeltest"
	"pawl/internal/service/mail/mailtest"
	"pawl/internal/store/storetest"
	"pawl/internal/testenv"
)

func put(t *testing.T, a *apptest.App, section config.Section, name, settings string, args ...any) {
	t.Helper()
	_, err := a.Connections.Put(a.Ctx, app.ConnectionInput{ConnectionName: app.ConnectionName{Section: section, Name: name}, Settings: fmt.Appendf(nil, settings, args...)})
	apptest.OK(t, err)
}

func works(t *testing.T, a *apptest.App, service string) {
	t.Helper()
	test, err := a.Connections.TestService(a.Ctx, app.TestConnectionInput{ConnectionName: app.ConnectionName{Name: service}})
	if apptest.OK(t, err); !test.OK {
		t.Fatal(test.Message)
	}
}

// forward passes connections to a loopback port on to another address, and counts them.
func forward(t *testing.T, network, address string) (hostPort string, dials *atomic.Int64) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	apptest.OK(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	dials = &atomic.Int64{}
	go func() {
		for in, err := listener.Accept(); err == nil; in, err = listener.Accept() {
			if out, err := net.Dial(network, address); err == nil {
				dials.Add(1)
				go func() { _, _ = io.Copy(out, in); _ = out.Close() }()
				go func() { _, _ = io.Copy(in, out); _ = in.Close() }()
			}
		}
	}()
	return listener.Addr().String(), dials
}

func TestConnectionsOnTwoNodes(t *testing.T) {
	t.Parallel()
	postgres := storetest.StartPostgres(t, "fsync=off")
	site := apptest.New(t, apptest.Setup{DatabaseURL: postgres.Database(t)})
	nodes := []*apptest.App{site.Serve(), site.Serve()}

	// The vendor holds a call of each run while the keys change, and takes only the new ones from then on.
	const runs = 8
	var key atomic.Value
	var held sync.WaitGroup
	changed := make(chan struct{})
	model := modeltest.Handler(modeltest.Turns(modeltest.Use("finish", `{"answer": "yes"}`)))
	vendor := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer "+key.Load().(string):
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/slow":
			held.Done()
			select {
			case <-changed:
			case <-t.Context().Done():
			}
		case r.URL.Path != "/quick":
			model.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(vendor.Close)
	rotate := func(next string) {
		put(t, nodes[0], config.Models, "main", `{"api": "openai-chat", "name": "m", "url": "%s/v1", "key": %q}`, vendor.URL, next)
		put(t, nodes[0], config.Services, "bank", `{"kind": "http", "url": %q, "headers": {"Authorization": "Bearer %s"}}`, vendor.URL, next)
		key.Store(next)
	}
	rotate("first-key")
	held.Add(runs)
	var ids []string
	for i := range runs {
		ids = append(ids, nodes[(i+1)%2].Launch(strings.ReplaceAll(`steps:
  pay: {action: bank.request, with: {method: POST, url: "URL/slow"}, approval: false, next: look}
  look: {action: bank.get, with: {url: "URL/quick"}, next: think}
  think: {agent: Answer.}`, "URL", vendor.URL)))
	}
	held.Wait()
	rotate("second-key")
	close(changed)
	for _, id := range ids {
		apptest.Is(t, nodes[0].Await(id), journal.Succeeded)
	}

	shop, err := url.Parse(postgres.Database(t))
	apptest.OK(t, err)
	address, _ := forward(t, "unix", filepath.Join(shop.Query().Get("host"), ".s.PGSQL.5432"))
	put(t, nodes[1], config.Services, "shop", `{"kind": "sql", "url": "postgres://pawl:unused-password@%s%s?application_name=it's"}`, address, shop.Path)
	works(t, nodes[0], "shop")
}

func TestAServerFollowsAnotherProcessAndLeavesItsOtherServicesAlone(t *testing.T) {
	t.Parallel()
	imap := mailtest.Dovecot(t)
	address, dials := forward(t, "tcp", strings.TrimPrefix(imap.URL, "imap://"))
	site := apptest.New(t, apptest.Setup{})
	server, command := site.Serve(), site.Open()
	put(t, command, config.Services, "mail", `{"address": %q, "password": %q, "imap": "imap://%s"}`, mailtest.Address, mailtest.Password, address)
	follows := func(service string) {
		// Any use case would look for itself.
		testenv.Eventually(t, "the server knows of "+service, func() bool { return server.Engine.Snapshot().Config.Services[service].Kind != "" })
	}
	follows("mail")
	server.Install("file", "name: file\ntrigger: {type: email}\nfields: {seen: boolean}\nsteps: {note: {set: {seen: true}}}")
	imap.Deliver(t, titled("first"))
	runsOf(t, server, "file", 1)

	before, dialled := server.Engine.Snapshot(), dials.Load()
	put(t, command, config.Services, "crm", `{"kind": "http"}`)
	follows("crm")
	imap.Deliver(t, titled("second"))
	runsOf(t, server, "file", 2)
	if dials.Load() != dialled || !server.Engine.Snapshot().Catalog.Same(before.Catalog, "shop") {
		t.Errorf("the mailbox was dialled %d more times, or the shop was started anew", dials.Load()-dialled)
	}

	_, err := server.Engine.Store.Prune(t.Context(), time.Now().Add(1000*time.Hour), time.Hour)
	apptest.OK(t, err)
	works(t, site.Open(), "mail")
}

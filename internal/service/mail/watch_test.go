package mail_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"

	"pawl/internal/service"
	"pawl/internal/service/mail"
	"pawl/internal/service/mail/mailtest"
	"pawl/internal/service/servertest"
	"pawl/internal/testenv"
)

func account(t *testing.T, format string, args ...any) *service.Setup {
	return servertest.Setup(t, mail.Kind, "address: %q, password: %q, %s", mailtest.Address, mailtest.Password, fmt.Sprintf(format, args...))
}

func titled(subject string) string {
	return head + "Message-ID: <" + subject + "@example.com>\nSubject: " + subject + "\n\nText.\n"
}

var must = testenv.OK

func receive[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case v := <-from:
		return v
	case <-time.After(30 * time.Second):
		t.Fatal("nothing came")
		panic("unreachable")
	}
}

// A watcher keeps the cursor and drops repeats, as a trigger does.
type watcher struct {
	service.Watch
	t        *testing.T
	account  *mail.Account
	seen     map[string]bool
	refuse   func(service.Arrival) error
	arrivals chan service.Arrival
	health   chan error
	stop     func()
}

func newWatcher(t *testing.T, setup *service.Setup) *watcher {
	w := &watcher{t: t, account: mail.NewAccount(setup), seen: map[string]bool{}, arrivals: make(chan service.Arrival, 1000), health: make(chan error, 1000)}
	w.Poll = time.Hour // so only IDLE can tell
	w.Health = func(err error) { w.health <- err }
	w.Moved = func(cursor string) error { w.Cursor = cursor; return nil }
	w.Deliver = func(a service.Arrival) error {
		if w.refuse != nil {
			if err := w.refuse(a); err != nil {
				return err
			}
		}
		if w.Cursor = a.Cursor; !w.seen[a.Identity] {
			w.seen[a.Identity] = true
			w.arrivals <- a
		}
		return nil
	}
	return w
}

// start returns once the folder has been read to its end.
func (w *watcher) start() *watcher {
	w.t.Helper()
	w.launch()
	must(w.t, receive(w.t, w.health))
	return w
}

func (w *watcher) launch() {
	ctx, cancel := context.WithCancel(w.t.Context())
	ended := make(chan struct{})
	w.health = make(chan error, 1000)
	go func() {
		defer close(ended)
		w.account.Watch(ctx, w.Watch)
	}()
	w.stop = func() { cancel(); <-ended }
	w.t.Cleanup(w.stop)
}

func (w *watcher) expect(subjects ...string) {
	w.t.Helper()
	for _, want := range subjects {
		if got := read(w.t, string(receive(w.t, w.arrivals).Raw)).Subject; got != want {
			w.t.Fatalf("got the mail %q, want %q", got, want)
		}
	}
}

func (w *watcher) trouble() (err error) {
	for err == nil {
		err = receive(w.t, w.health)
	}
	return err
}

func TestWatchingStartsAfterOldMailAndMarksNothing(t *testing.T) {
	t.Parallel()
	server := mailtest.Dovecot(t)
	server.Deliver(t, titled("old"))
	w := newWatcher(t, account(t, "imap: %q, ca: %q", server.TLSURL, server.CA)).start()
	server.Deliver(t, titled("a"))
	w.expect("a")
	for range 5 {
		w.stop()
		w.start()
	}
	w.stop()
	clear(w.seen)
	server.Deliver(t, titled("b"))
	server.Deliver(t, titled("c"))
	w.start().expect("b", "c")

	client := server.Client(t)
	status, err := client.Status("INBOX", &imap.StatusOptions{NumUnseen: true}).Wait()
	if err != nil || *status.NumUnseen != 4 {
		t.Errorf("unread: %+v, %v", status, err)
	}
}

func TestAFailedDeliveryHoldsUpTheMailBehindIt(t *testing.T) {
	t.Parallel()
	server := memory(t)
	w := newWatcher(t, account(t, "imap: %q", server.URL)).start()
	w.stop()
	full := errors.New("the disk is full")
	refusals := []error{nil, full, nil, nil}
	w.refuse = func(service.Arrival) (err error) { err, refusals = refusals[0], refusals[1:]; return err }
	for _, subject := range []string{"10", "11", "12"} {
		server.Deliver(t, titled(subject))
	}
	w.launch() // only now, since this server tells nobody of mail that comes just before an IDLE
	if err := w.trouble(); !errors.Is(err, full) {
		t.Errorf("health: %v", err)
	}
	w.expect("10", "11", "12")
}

func TestRenumberingLosesNothingAndRevivesNothing(t *testing.T) {
	t.Parallel()
	now := time.Now()
	lastYear := now.AddDate(-1, 0, 0)
	ancient := "Date: " + lastYear.Format(time.RFC1123Z) + "\n" + titled("ancient")
	nameless := func(text string) string { return head + "Subject: nameless\n\n" + text }
	for name, restored := range map[string]time.Time{"times kept": lastYear, "times reset": now} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := mailtest.Dovecot(t)
			client := server.Client(t)
			must(t, client.Create("Orders", nil).Wait())
			server.File(t, "Orders", ancient, lastYear)
			server.File(t, "Orders", titled("just-before"), now)
			w := newWatcher(t, account(t, "imap: %q", server.URL))
			w.Folder = "Orders"
			w.start()
			server.File(t, "Orders", titled("10"), now)
			server.File(t, "Orders", nameless("one"), now)
			w.expect("10", "nameless")
			w.stop()

			must(t, client.Delete("Orders").Wait())
			must(t, client.Create("Orders", nil).Wait())
			for _, raw := range []string{titled("11"), titled("just-before"), titled("10"), nameless("one"), nameless("two")} {
				server.File(t, "Orders", raw, now)
			}
			w.start().expect("11", "nameless")
			server.File(t, "Orders", ancient, restored) // the restore is still under way
			server.File(t, "Orders", titled("12"), now)
			w.expect("12")
		})
	}
}

func TestAnOversizedMailIsReportedButNotDownloaded(t *testing.T) {
	t.Parallel()
	server := mailtest.Dovecot(t)
	wire := tap(t, server.URL)
	setup := account(t, "imap: %q", wire.url)
	setup.Config.Limits.FileBytes = 50_000
	w := newWatcher(t, setup).start()
	server.Deliver(t, titled("big")+strings.Repeat("A line of a long mail.\n", 10_000))
	server.Deliver(t, titled("small"))
	if big := receive(t, w.arrivals); !big.TooLarge || big.Size < 200_000 || read(t, string(big.Raw)).Subject != "big" {
		t.Errorf("got %+v", big)
	}
	if w.expect("small"); wire.bytes.Load() > 10_000 {
		t.Errorf("%d bytes were downloaded", wire.bytes.Load())
	}
}

func TestASilentServerIsDialledAgain(t *testing.T) {
	t.Parallel()
	server := memory(t)
	wire := tap(t, server.URL)
	w := newWatcher(t, account(t, "imap: %q", wire.url))
	w.Poll = 500 * time.Millisecond
	w.start()
	wire.muted.Store(wire.connections.Load())
	server.Deliver(t, titled("next"))
	if err := w.trouble(); !strings.Contains(err.Error(), "silent") {
		t.Errorf("health: %v", err)
	}
	w.expect("next")
}

func TestAServerWithoutIdleIsPolled(t *testing.T) {
	t.Parallel()
	server := memory(t)
	wire := tap(t, server.URL)
	wire.hideIdle.Store(true)
	w := newWatcher(t, account(t, "imap: %q", wire.url))
	w.Poll = 500 * time.Millisecond
	w.start()
	server.Deliver(t, titled("polled"))
	if w.expect("polled"); wire.idled.Load() {
		t.Error("the client used IDLE")
	}
}

// memory starts an IMAP server without TLS, which searches as Exchange does.
func memory(t *testing.T) *mailtest.IMAP {
	users, user := imapmemserver.New(), imapmemserver.NewUser(mailtest.Address, mailtest.Password)
	must(t, user.Create("INBOX", nil))
	users.AddUser(user)
	server := imapserver.New(&imapserver.Options{
		InsecureAuth: true, Logger: log.New(io.Discard, "", 0),
		NewSession: func(*imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
			return asciiOnly{users.NewSession()}, nil, nil
		},
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return &mailtest.IMAP{URL: "imap://" + listener.Addr().String()}
}

// A wire stands between a client and a server.
type wire struct {
	url                string
	bytes              atomic.Int64 // from the server
	connections, muted atomic.Int64 // the first so many get nothing more
	hideIdle, idled    atomic.Bool
}

type writer func([]byte)

func (w writer) Write(p []byte) (int, error) { w(p); return len(p), nil }

func tap(t *testing.T, url string) *wire {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	w := &wire{url: "imap://" + listener.Addr().String()}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", strings.TrimPrefix(url, "imap://"))
			if err != nil {
				return
			}
			number := w.connections.Add(1)
			go func() {
				defer server.Close()
				_, _ = io.Copy(server, io.TeeReader(client, writer(func(p []byte) {
					w.idled.CompareAndSwap(false, strings.Contains(string(p), " IDLE"))
				})))
			}()
			go func() {
				defer client.Close()
				_, _ = io.Copy(writer(func(p []byte) {
					if w.bytes.Add(int64(len(p))); w.hideIdle.Load() {
						p = []byte(strings.ReplaceAll(string(p), " IDLE", ""))
					}
					if number > w.muted.Load() {
						_, _ = client.Write(p)
					}
				}), server)
			}()
		}
	}()
	return w
}

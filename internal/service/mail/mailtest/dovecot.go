// Package mailtest starts mail servers on loopback, for tests.
package mailtest

import (
	"bytes"
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"pawl/internal/service/servertest"
	"pawl/internal/testenv"
)

// The servers' one user. Dovecot also takes any other name with this password, for a mailbox of its own.
const (
	Address  = "help@example.com"
	Password = "correct horse ☃"
)

// An IMAP is a running IMAP server.
type IMAP struct {
	URL    string // imap://…, which offers STARTTLS too
	TLSURL string // imaps://…
	CA     string // the file of its certificate

	config string
}

// Dovecot starts a real IMAP server, until the test ends.
func Dovecot(t testing.TB) *IMAP {
	t.Helper()
	return dovecot(t, "")
}

// DovecotWithOAuth also offers a mechanism for tokens, and asks about each at an address (RFC 7662).
func DovecotWithOAuth(t testing.TB, mechanism, introspectionURL string) *IMAP {
	t.Helper()
	settings := filepath.Join(openFolder(t), "oauth.conf")
	must(t, os.WriteFile(settings, fmt.Appendf(nil, `
introspection_mode = post
introspection_url = %s
username_attribute = username
active_attribute = active
active_value = true
`, introspectionURL), 0o644))
	return dovecot(t, fmt.Sprintf(`
auth_mechanisms = plain %[1]s
passdb {
  driver = oauth2
  mechanisms = %[1]s
  args = %[2]s
}`, mechanism, settings))
}

// openFolder lets the server's own users in, and has a path that is short enough for its sockets.
func openFolder(t testing.TB) string {
	dir, err := os.MkdirTemp("", "dovecot")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	must(t, os.Chmod(dir, 0o777))
	return dir
}

func dovecot(t testing.TB, settings string) *IMAP {
	t.Helper()
	program, err := exec.LookPath("/usr/sbin/dovecot")
	if err != nil {
		testenv.Missing(t, "dovecot is not installed: apt-get install dovecot-imapd")
	}
	if version, _ := exec.Command(program, "--version").Output(); !bytes.HasPrefix(version, []byte("2.3.")) {
		testenv.Missing(t, "the settings are those of dovecot 2.3, and %s is installed", bytes.TrimSpace(version))
	}
	dir := openFolder(t)
	owner, err := user.Current()
	must(t, err)
	login := owner
	if owner.Uid == "0" { // dovecot does not serve as root
		owner, err = user.Lookup("dovecot")
		must(t, err)
		login, err = user.Lookup("dovenull")
		must(t, err)
	}
	group, err := user.LookupGroupId(owner.Gid)
	must(t, err)

	_, ca, key := Certificate(t)
	plain, secure := servertest.Port(t), servertest.Port(t)
	config := filepath.Join(dir, "dovecot.conf")
	must(t, os.WriteFile(config, fmt.Appendf(nil, `
base_dir = %[1]s/run
state_dir = %[1]s/state
log_path = /dev/stderr
listen = 127.0.0.1
protocols = imap
default_internal_user = %[2]s
default_internal_group = %[3]s
default_login_user = %[4]s
first_valid_uid = 1
mail_location = maildir:%[1]s/mail/%%u
mail_fsync = never
mail_max_userip_connections = 100
auth_failure_delay = 0
ssl_cert = <%[5]s
ssl_key = <%[6]s
passdb {
  driver = static
  mechanisms = plain
  args = password={PLAIN.HEX}%[7]x
}
userdb {
  driver = static
  args = uid=%[2]s gid=%[3]s home=%[1]s/mail/%%u
}
service anvil {
  chroot =
  unix_listener anvil-auth-penalty {
    mode = 0
  }
}
service imap-login {
  chroot =
  inet_listener imap {
    port = %[8]d
  }
  inet_listener imaps {
    port = %[9]d
  }
}
%[10]s
`, dir, owner.Username, group.Name, login.Username, ca, key, Password, plain, secure, settings), 0o644))
	servertest.Start(t, exec.Command(program, "-F", "-c", config), plain)
	return &IMAP{URL: fmt.Sprint("imap://127.0.0.1:", plain), TLSURL: fmt.Sprint("imaps://127.0.0.1:", secure), CA: ca, config: config}
}

// EndSessions says goodbye to the user's connections, as a provider does when their token expires.
func (s *IMAP) EndSessions(t testing.TB) {
	t.Helper()
	if output, err := exec.Command("doveadm", "-c", s.config, "kick", Address).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

// Client returns a connection as the user, until the test ends.
func (s *IMAP) Client(t testing.TB) *imapclient.Client {
	t.Helper()
	c, err := imapclient.DialInsecure(strings.TrimPrefix(s.URL, "imap://"), nil)
	must(t, err)
	t.Cleanup(func() { _ = c.Close() })
	must(t, c.Login(Address, Password).Wait())
	return c
}

// Deliver puts a mail into the user's inbox.
func (s *IMAP) Deliver(t testing.TB, raw string) {
	t.Helper()
	s.File(t, "", raw, time.Now())
}

// File puts a mail into a folder, as received at a time.
func (s *IMAP) File(t testing.TB, folder, raw string, received time.Time) {
	t.Helper()
	c := s.Client(t)
	defer c.Close()
	raw = strings.ReplaceAll(strings.ReplaceAll(raw, "\r\n", "\n"), "\n", "\r\n")
	command := c.Append(cmp.Or(folder, "INBOX"), int64(len(raw)), &imap.AppendOptions{Time: received})
	_, err := command.Write([]byte(raw))
	must(t, cmp.Or(err, command.Close()))
	_, err = command.Wait()
	must(t, err)
}

// Certificate returns a self-signed certificate for 127.0.0.1, and the files of it and of its key.
func Certificate(t testing.TB) (config *tls.Config, certificateFile, keyFile string) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test"}, NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "tls.pem")
		must(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	config = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	return config, write("CERTIFICATE", certificate), write("PRIVATE KEY", private)
}

var must = testenv.OK

package secret_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pawl/internal/fault"
	"pawl/internal/secret"
)

type store struct {
	sync.Map
	fails error // at each commit
}

func (s *store) Secret(_ context.Context, name string) ([]byte, error) {
	if sealed, ok := s.Load(name); ok {
		return sealed.([]byte), nil
	}
	return nil, fault.New(fault.NotFound, "no row")
}

func (s *store) Exclusively(_ context.Context, _ string, f func() error) error { return f() }

func (s *store) SealedSecrets(context.Context) (secret.Sealed, error) {
	all := secret.Sealed{}
	for name, sealed := range s.Range {
		all[name.(string)] = sealed.([]byte)
	}
	return all, nil
}

func (s *store) ChangeSecrets(ctx context.Context, _, _ string, change func(secret.Sealed) (secret.Sealed, error)) error {
	all, _ := s.SealedSecrets(ctx)
	changed, err := change(all)
	if err != nil {
		return err
	}
	if s.fails != nil {
		return s.fails
	}
	for name, sealed := range changed {
		if s.Store(name, sealed); sealed == nil {
			s.Delete(name)
		}
	}
	return nil
}

func newVault(t *testing.T, secrets ...string) (*secret.Vault, *store, string) {
	t.Setenv("PAWL_KEY", "")
	s, keyFile := &store{}, filepath.Join(t.TempDir(), "data", "key")
	vault := secret.NewVault(s, keyFile)
	for i := 0; i < len(secrets); i += 2 {
		if err := vault.Put(t.Context(), secrets[i], secrets[i+1]); err != nil {
			t.Fatal(err)
		}
	}
	return vault, s, keyFile
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

func TestVaultsThatStartAtOnceShareOneKey(t *testing.T) {
	vault, s, keyFile := newVault(t)
	_, err := vault.Get(t.Context(), "shop")
	wantError(t, err, "pawl secret add shop")
	if _, err := os.Stat(filepath.Dir(keyFile)); err == nil {
		t.Error("reading made a key")
	}

	var puts sync.WaitGroup
	for i := range 8 {
		puts.Go(func() {
			if err := secret.NewVault(s, keyFile).Put(t.Context(), fmt.Sprint("s", i), "the value"); err != nil {
				t.Error(err)
			}
		})
	}
	puts.Wait()
	for i := range 8 {
		sealed, _ := s.Secret(t.Context(), fmt.Sprint("s", i))
		if got, err := vault.Get(t.Context(), fmt.Sprint("s", i)); got != "the value" || bytes.Contains(sealed, []byte(got)) {
			t.Errorf("got %q, %v from %q", got, err, sealed)
		}
	}
	if info, err := os.Stat(keyFile); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the key file: %v, %v", info, err)
	}
}

func TestWhatAVaultRefuses(t *testing.T) {
	vault, s, keyFile := newVault(t, "shop", "the value")
	get := func(name string) error {
		_, err := vault.Get(t.Context(), name)
		return err
	}
	wantError(t, vault.Put(t.Context(), "a}b", "value"), "cannot name a secret")
	wantError(t, vault.Put(t.Context(), "a", "\n"), "is empty")
	wantError(t, secret.NewVault(s, "").Put(t.Context(), "a", "value"), "set PAWL_KEY")

	sealed, _ := s.Secret(t.Context(), "shop")
	s.Store("moved", sealed)
	wantError(t, get("moved"), "does not open the secret moved")

	key, _ := os.ReadFile(keyFile)
	if err := os.Remove(keyFile); err != nil {
		t.Fatal(err)
	}
	wantError(t, get("shop"), "restore "+keyFile)
	t.Setenv("PAWL_KEY", "too short")
	wantError(t, get("shop"), "PAWL_KEY must hold 32 bytes")
	t.Setenv("PAWL_KEY", base64.StdEncoding.EncodeToString(make([]byte, 32)))
	wantError(t, get("shop"), "the key in PAWL_KEY does not open")
	t.Setenv("PAWL_KEY", string(key))
	if err := get("shop"); err != nil {
		t.Error(err)
	}
}

func TestARotationThatIsCutShortLosesNoSecret(t *testing.T) {
	vault, s, keyFile := newVault(t, "shop", "the value")
	old, _ := os.ReadFile(keyFile)
	s.fails = os.ErrClosed
	_, err := vault.Rotate(t.Context())
	wantError(t, err, os.ErrClosed.Error())
	s.fails = nil
	for _, step := range []func() error{
		func() error { return vault.Put(t.Context(), "later", "the value") },
		func() error { _, err := vault.Rotate(t.Context()); return err },
	} {
		if err := step(); err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"shop", "later"} {
			if got, err := vault.Get(t.Context(), name); got != "the value" {
				t.Fatalf("%s: got %q, %v", name, got, err)
			}
		}
	}
	if now, _ := os.ReadFile(keyFile); len(now) != len(old) || bytes.Equal(now, old) {
		t.Errorf("the key file went from %q to %q", old, now)
	}
}

func TestSecretsUnderTwoKeysAreNamedAndOnlyTheClosedOnesAreReset(t *testing.T) {
	_, other, _ := newVault(t, "stray", "the value")
	vault, s, _ := newVault(t, "shop", "the value")
	stray, _ := other.Load("stray")
	s.Store("stray", stray)
	if closed, err := vault.Check(t.Context()); err != nil || fmt.Sprint(closed) != "[stray]" {
		t.Errorf("got %v, %v", closed, err)
	}
	_, err := vault.Rotate(t.Context())
	wantError(t, err, "does not open the secret stray")
	closed, err := vault.Reset(t.Context(), true)
	if left, _ := s.SealedSecrets(t.Context()); err != nil || fmt.Sprint(closed) != "[stray]" || len(left) != 1 || left["shop"] == nil {
		t.Errorf("got %v, %v, and %d are left", closed, err, len(left))
	}
}

func TestExpand(t *testing.T) {
	vault, _, _ := newVault(t, "shop", "stored")
	r := secret.NewResolver(vault)
	t.Setenv("REGION", "eu")
	t.Setenv("NESTED", "${REGION}")
	t.Setenv("EMPTY", "")
	for text, want := range map[string]string{
		"a-${REGION}-${ secret:shop }":   "a-eu-stored",
		"$REGION pa$$word $${REGION}":    "$REGION pa$$word ${REGION}",
		"${NESTED}":                      "${REGION}",
		"${EMPTY:-x}${REGION:-x}":        "xeu",
		secret.Literal("$${a} ${REGION"): "$${a} ${REGION",
	} {
		if got, err := r.Expand(t.Context(), text); got != want || err != nil {
			t.Errorf("%s gave %q, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"${EMPTY}": "export EMPTY=", "${secret:crm}": "pawl secret add crm", "${REGION": "never closed", "${secrets:shop}": "${secret:NAME}",
	} {
		_, err := r.Expand(t.Context(), text)
		wantError(t, err, want)
	}
	_, err := secret.NewResolver(nil).Expand(t.Context(), "${secret:shop}")
	wantError(t, err, "not stored")
}

func TestWhatCountsAsASecret(t *testing.T) {
	const long = "eu-central-1"
	for _, c := range []struct {
		setting, text, variable, value string
		hidden                         bool
	}{
		{"", "${GITHUB_TOKEN}", "GITHUB_TOKEN", long, true},
		{"", "${PGPASSWORD}", "PGPASSWORD", long, true},
		{"X-Api-Key", "${A}", "A", long, true},
		{"Authorization", "Bearer " + long, "A", long, true},
		{"--token", "${A}", "A", long, true},
		{"", "--api-key=${A}", "A", long, true},
		{"", "https://crm.example/mcp?a=b&access_token=${A}&c=d", "A", long, true},
		{"", "postgres://pawl:${A}@db.example/pawl", "A", long, true},
		{"HEADERS", `{"Authorization": "Bearer ${A}"}`, "A", long, true},
		{"AWS_REGION", "${AWS_REGION}", "AWS_REGION", long, false},
		{"", "https://${A}.example:443/?region=${A}", "A", long, false},
		{"JIRA_PROJECT_KEY", "${A}", "A", long, false},
		{"TOKEN_FILE", "${PWD}", "PWD", long, false},
		{"USE_TOKEN", "${A}", "A", "1", false},
		{"key", "${A}", "A", "ollama", false},
	} {
		t.Setenv(c.variable, c.value)
		r := secret.NewResolver(nil)
		if _, err := r.Setting(t.Context(), c.setting, c.text); err != nil {
			t.Fatal(err)
		}
		if got := r.Redact("in " + c.value); (got == "in "+secret.Redacted) != c.hidden {
			t.Errorf("%s: %s gave %q", c.setting, c.text, got)
		}
	}
}

func TestRedactKnowsEachSpelling(t *testing.T) {
	const value = `p/ä"ss <w>+rd?~~`
	vault, _, _ := newVault(t, "a", value+"\n", "b", value+"-longer", "pin", "482913")
	r := secret.NewResolver(vault)
	if _, err := r.Expand(t.Context(), "${secret:a} ${secret:b} ${secret:pin}"); err != nil {
		t.Fatal(err)
	}
	quoted, _ := json.Marshal(value)
	for _, echo := range []string{
		value, value + "-longer", strings.Trim(string(quoted), `"`), `p/ä\"ss <w>+rd?~~`, `p\/\u00e4\"ss <w>+rd?~~`,
		url.QueryEscape(value), url.PathEscape(value),
		base64.StdEncoding.EncodeToString([]byte(value)), base64.RawURLEncoding.EncodeToString([]byte(value)),
	} {
		if got := r.Redact("(" + echo + ")"); got != "([redacted])" {
			t.Errorf("%s gave %s", echo, got)
		}
	}
	for _, user := range []string{"a:", "ab:", "abc:"} {
		if got := r.Redact(base64.StdEncoding.EncodeToString([]byte(user + value + "!"))); len(got) > len(secret.Redacted)+12 {
			t.Errorf("after %s: %s", user, got)
		}
	}

	result := map[string]any{value: []any{"is " + value, json.Number("482913"), json.Number("14829130"), true, nil}}
	want := map[string]any{"[redacted]": []any{"is [redacted]", "[redacted]", json.Number("14829130"), true, nil}}
	if diff := cmp.Diff(want, r.RedactValue(result)); diff != "" || result[value].([]any)[0] != "is "+value {
		t.Errorf("%s; the original is now %v", diff, result)
	}
}

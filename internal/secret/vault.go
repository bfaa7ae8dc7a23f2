// Package secret keeps secrets encrypted, puts them into settings, and takes them out of whatever
// comes back.
package secret

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"pawl/internal/fault"
)

// OfConnection begins the name of each secret that is a stored connection's own. Put takes no such name, and
// no Resolver looks one up.
const OfConnection = "connection:"

// Sealed holds sealed secrets by name.
type Sealed = map[string][]byte

// A Store holds sealed secrets.
type Store interface {
	// Secret returns a fault.NotFound error if there is none of that name.
	Secret(ctx context.Context, name string) ([]byte, error)
	SealedSecrets(ctx context.Context) (Sealed, error)
	// ChangeSecrets stores what change returns, or deletes it where that is nil, and logs the action.
	// No other change comes in between. It may call change more than once.
	ChangeSecrets(ctx context.Context, action, subject string, change func(all Sealed) (Sealed, error)) error
	// Exclusively runs f while nobody else does under that name, in any process.
	Exclusively(ctx context.Context, name string, f func() error) error
}

// A Vault seals secrets with AES-256-GCM, each bound to its name.
type Vault struct {
	store   Store
	keyFile string
}

// NewVault returns a vault whose key is PAWL_KEY, or else the content of keyFile, which is
// generated when a secret is first stored. With an empty keyFile only PAWL_KEY will do.
func NewVault(store Store, keyFile string) *Vault {
	return &Vault{store: store, keyFile: keyFile}
}

// Put stores a secret, replacing any of that name. It refuses a key that is not that of the others.
func (v *Vault) Put(ctx context.Context, name, value string) error {
	return v.put(ctx, name, value, true)
}

// Add stores a secret, unless there is one of that name.
func (v *Vault) Add(ctx context.Context, name, value string) error {
	return v.put(ctx, name, value, false)
}

func (v *Vault) put(ctx context.Context, name, value string, replace bool) error {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.", r)
	}
	if strings.Trim(name, ".") == "" || strings.ContainsFunc(name, odd) { // dots alone are a path in a URL
		return fault.New(fault.Invalid, "%q cannot name a secret: use letters, digits, _, - and .", name)
	}
	if strings.TrimSpace(value) == "" {
		return fault.New(fault.Invalid, "the value for the secret %s is empty", name)
	}
	return v.store.ChangeSecrets(ctx, "secret.set", name, func(all Sealed) (Sealed, error) {
		if all[name] != nil && !replace {
			return nil, fault.New(fault.Stale, "there is already a secret called %s", name)
		}
		return v.Seal(all, map[string]string{name: value})
	})
}

// Seal returns values as they are stored beside all the others. It refuses a key that is not that of the others.
func (v *Vault) Seal(all Sealed, values map[string]string) (Sealed, error) {
	sealed := Sealed{}
	if len(values) == 0 {
		return sealed, nil
	}
	if len(all) == 0 && v.usesFile() {
		if err := ensureKey(v.keyFile); err != nil {
			return nil, fmt.Errorf("generate the key for secrets: %w", err)
		}
	}
	keys, err := v.keys()
	if err == nil {
		_, err = keys.check(all)
	}
	if err != nil {
		return nil, err
	}
	for name, value := range values {
		sealed[name] = keys.seal(name, []byte(value))
	}
	return sealed, nil
}

// Get returns a stored secret.
func (v *Vault) Get(ctx context.Context, name string) (string, error) {
	for tries := 1; ; tries++ { // a rotation may come between reading the secret and its key
		sealed, err := v.store.Secret(ctx, name)
		if fault.CodeOf(err) == fault.NotFound {
			return "", notStored(name)
		}
		if err != nil {
			return "", fmt.Errorf("read the secret %s: %w", name, err)
		}
		keys, err := v.keys()
		if err != nil {
			return "", err
		}
		if value, ok := keys.open(name, sealed); ok {
			return string(value), nil
		}
		if tries == 2 {
			return "", keys.wrong([]string{name})
		}
	}
}

func notStored(name string) error {
	return fault.New(fault.NotFound, "the secret %s is not stored: add it under Secrets or with `pawl secret add %[1]s`", name)
}

// Check fails if secrets are stored and the key opens none. Else it names those that the key does
// not open, which the first release stored under whichever key it was given.
func (v *Vault) Check(ctx context.Context) (closed []string, err error) {
	all, err := v.store.SealedSecrets(ctx)
	if err != nil {
		return nil, err
	}
	keys, err := v.keys()
	if _, missing := errors.AsType[noKey](err); missing && len(all) == 0 {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return keys.check(all)
}

// Reset deletes the secrets that the key does not open, which is all of them if there is no key,
// and names them. Unless confirmed it only names them.
func (v *Vault) Reset(ctx context.Context, confirmed bool) (closed []string, err error) {
	change := func(all Sealed) (Sealed, error) {
		keys, err := v.keys()
		if _, missing := errors.AsType[noKey](err); err != nil && !missing {
			return nil, err
		}
		closed = keys.closed(all)
		gone := Sealed{}
		for _, name := range closed {
			gone[name] = nil
		}
		return gone, nil
	}
	if confirmed {
		err = v.store.ChangeSecrets(ctx, "secret.reset", "", change)
		return closed, err
	}
	all, err := v.store.SealedSecrets(ctx)
	if err == nil {
		_, err = change(all)
	}
	return closed, err
}

func (k keyring) closed(all Sealed) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool {
		_, opens := k.open(name, all[name])
		return opens
	})
}

func (k keyring) check(all Sealed) (closed []string, err error) {
	if closed = k.closed(all); len(all) > 0 && len(closed) == len(all) {
		return nil, k.wrong(closed)
	}
	return closed, nil
}

func (k keyring) wrong(names []string) error {
	what := "the secret " + names[0]
	if len(names) > 1 {
		what += fmt.Sprintf(" and %d more", len(names)-1)
	}
	return fault.New(fault.Invalid, "the key in %s does not open %s: bring back the key that was used to store it. %s", k.source, what, ifLost)
}

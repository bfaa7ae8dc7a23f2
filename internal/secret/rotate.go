package secret

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"pawl/internal/fault"
)

const newKeyVariable = "PAWL_NEW_KEY"

// A Rotation says what Rotate has done.
type Rotation struct {
	Secrets    int    `json:"secrets"`
	KeyFile    string `json:"key_file,omitempty"`     // holds the new key; empty where that is to be PAWL_KEY
	OldKeyFile string `json:"old_key_file,omitempty"` // for the backups that were made before
}

// Rotate seals every secret under the key in PAWL_NEW_KEY, or where a file holds the key, under a
// generated one. If it is cut short, every secret still opens, and it can be run again.
func (v *Vault) Rotate(ctx context.Context) (*Rotation, error) {
	r := &Rotation{}
	return r, v.store.Exclusively(ctx, "the key", func() error { return v.rotate(ctx, r) }) // no secret has that name
}

func (v *Vault) rotate(ctx context.Context, r *Rotation) error {
	old, err := v.keys()
	if err != nil {
		return err
	}
	given := os.Getenv(newKeyVariable)
	if given == "" && !v.usesFile() {
		return fault.New(fault.Invalid, "set %s to the new key, as `openssl rand -base64 32` prints one, and keep it safe first", newKeyVariable)
	}
	next, err := parseKeys(newKeyVariable, cmp.Or(given, generateKey()))
	if err != nil {
		return err
	}
	both := keyring{old.source, slices.Concat(next.encoded, old.encoded), slices.Concat(next.ciphers, old.ciphers)}
	reseal := func(all Sealed) (Sealed, error) {
		if closed := both.closed(all); len(closed) > 0 {
			return nil, both.wrong(closed)
		}
		resealed := Sealed{}
		for name, sealed := range all {
			value, _ := both.open(name, sealed)
			resealed[name] = both.seal(name, value)
		}
		r.Secrets = len(resealed)
		return resealed, nil
	}
	all, err := v.store.SealedSecrets(ctx)
	if err == nil {
		_, err = reseal(all) // before any file changes
	}
	if err == nil && v.usesFile() {
		// The file holds both keys until the commit is known to have been made.
		r.KeyFile, r.OldKeyFile = v.keyFile, v.keyFile+time.Now().UTC().Format(".until-20060102T150405.000")
		if err = writeKeys(r.OldKeyFile, old.encoded...); err == nil {
			err = writeKeys(v.keyFile, both.encoded...)
		}
	}
	if err == nil {
		err = v.store.ChangeSecrets(ctx, "secret.rotate", "", reseal)
	}
	if err == nil && v.usesFile() {
		err = writeKeys(v.keyFile, next.encoded...)
	}
	if err != nil {
		return fmt.Errorf("change the key: %w", err)
	}
	return nil
}

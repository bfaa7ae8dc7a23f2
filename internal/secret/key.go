package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"pawl/internal/fault"
)

const (
	keyVariable = "PAWL_KEY"
	keyBytes    = 32
	ifLost      = "If the key is lost, run `pawl secret reset`, and store the secrets again"
)

// A keyring seals with its first key, and opens with any. It has several only during a rotation.
type keyring struct {
	source  string // where the keys came from
	encoded []string
	ciphers []cipher.AEAD
}

// noKey is the error for a key that is not there, unlike one that cannot be read.
type noKey struct{ error }

func (e noKey) Unwrap() error { return e.error }

func (v *Vault) usesFile() bool { return os.Getenv(keyVariable) == "" && v.keyFile != "" }

// keys reads them anew each time, so that a server follows the rotation of its key file.
func (v *Vault) keys() (keyring, error) {
	if text := os.Getenv(keyVariable); text != "" {
		return parseKeys(keyVariable, text)
	}
	if v.keyFile == "" {
		return keyring{}, noKey{fault.New(fault.Invalid, "secrets need a key: set PAWL_KEY to the one that they were stored with, "+
			"or for the first secret to the output of `openssl rand -base64 32`. %s", ifLost)}
	}
	content, err := os.ReadFile(v.keyFile)
	if errors.Is(err, fs.ErrNotExist) {
		return keyring{}, noKey{fault.New(fault.Invalid, "the key for secrets is missing: restore %s, or set PAWL_KEY. %s", v.keyFile, ifLost)}
	}
	if err != nil {
		return keyring{}, fmt.Errorf("read the key for secrets: %w", err)
	}
	return parseKeys(v.keyFile, string(content))
}

func parseKeys(source, text string) (keyring, error) {
	k := keyring{source: source, encoded: strings.Fields(text)}
	for _, encoded := range k.encoded {
		key, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
		if err != nil || len(key) != keyBytes {
			break
		}
		block, _ := aes.NewCipher(key) // its size is right
		aead, err := cipher.NewGCMWithRandomNonce(block)
		if err != nil {
			return keyring{}, err
		}
		k.ciphers = append(k.ciphers, aead)
	}
	if len(k.ciphers) < max(len(k.encoded), 1) {
		return keyring{}, fault.New(fault.Invalid, "%s must hold 32 bytes in base64, as `openssl rand -base64 32` prints them", source)
	}
	return k, nil
}

func (k keyring) seal(name string, value []byte) []byte {
	return k.ciphers[0].Seal(nil, nil, value, []byte(name))
}

func (k keyring) open(name string, sealed []byte) (value []byte, ok bool) {
	for _, aead := range k.ciphers {
		if value, err := aead.Open(nil, nil, sealed, []byte(name)); err == nil {
			return value, true
		}
	}
	return nil, false
}

func generateKey() string {
	key := make([]byte, keyBytes)
	_, _ = rand.Read(key) // it never returns an error
	return base64.StdEncoding.EncodeToString(key)
}

// ensureKey generates the key file if there is none. Of several processes one does.
func ensureKey(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return writeKeys(path, generateKey())
}

// writeKeys returns once the file is whole and on disk, as it must be before its keys seal anything.
func writeKeys(path string, keys ...string) error {
	dir := filepath.Dir(path)
	file, err := os.CreateTemp(dir, filepath.Base(path))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, strings.Join(keys, "\n"))
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	_ = folder.Sync() // Windows cannot sync a folder
	return folder.Close()
}

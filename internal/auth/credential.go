package auth

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"
	"golang.org/x/text/unicode/norm"

	"pawl/internal/fault"
)

// tokenPrefix lets scanners for leaked secrets find a token.
const tokenPrefix = "pawl_"

// NewToken returns a secret of 130 random bits.
func NewToken() string { return tokenPrefix + strings.ToLower(rand.Text()) }

// CameWith notes the secret by which the caller was recognised.
func (c *Caller) CameWith(secret string) { c.credential = secret }

// DeriveToken returns a secret like NewToken's, which only the caller's credential and the salt
// together give again. The database holds no credential, so it may hold the salt. For a caller
// without a credential, the secret is random.
func (c *Caller) DeriveToken(salt string) string {
	if c.credential == "" {
		return NewToken()
	}
	mac := hmac.New(sha256.New, []byte(c.credential))
	mac.Write([]byte(salt))
	return tokenPrefix + strings.ToLower(base32.StdEncoding.EncodeToString(mac.Sum(nil))[:26])
}

// HashToken returns what is stored of a token. A token is random, so a fast hash is enough.
func HashToken(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

// These are OWASP's least settings for argon2id.
var hashing = &argon2id.Params{Memory: 19 * 1024, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}

const minPassword, maxPassword = 10, 1024

// HashPassword returns what is stored of a new password.
func HashPassword(password string) (string, error) {
	if length := utf8.RuneCountInString(password); length < minPassword || length > maxPassword {
		return "", fault.New(fault.Invalid, "a password has %d to %d characters", minPassword, maxPassword)
	}
	return argon2id.CreateHash(norm.NFC.String(password), hashing)
}

// PasswordMatches takes as long without a hash as with one, so its time tells nobody who exists.
func PasswordMatches(password, hash string) bool {
	if hash == "" {
		_, _ = argon2id.CreateHash(password, hashing)
		return false
	}
	matches, err := argon2id.ComparePasswordAndHash(norm.NFC.String(password), hash)
	return matches && err == nil
}

// CleanName returns a user's name in the one form in which it is kept.
func CleanName(name string) (string, error) { return clean(name, "user", "._-@+'") }

// CleanGroup does that for a group, whose name may be a path at an OIDC provider.
func CleanGroup(name string) (string, error) { return clean(name, "group", "._-@+'/:&") }

func clean(name, what, marks string) (string, error) {
	clean := strings.ToLower(norm.NFC.String(strings.TrimSpace(name)))
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" "+marks, r)
	}
	if strings.Trim(clean, ".") == "" || len(clean) > 200 || strings.ContainsFunc(clean, odd) {
		return "", fault.New(fault.Invalid, "%.60q cannot name a %s: use letters, digits, spaces and %s", name, what, marks)
	}
	return clean, nil
}

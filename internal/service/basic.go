package service

import (
	"cmp"
	"context"
	"encoding/base64"
)

// BasicAuth returns the Authorization header for the account's user and password, or "" if it has no password.
// A password alone is sent as the user, which is where some APIs want their key.
func (s *Setup) BasicAuth(ctx context.Context) (string, error) {
	user, userErr := s.Get(ctx, "user")
	password, err := s.Get(ctx, "password")
	if err := cmp.Or(userErr, err); err != nil || password == "" {
		return "", err
	} else if user == "" {
		user, password = password, ""
	}
	return Basic(user + ":" + password), nil
}

// Basic returns the Authorization header for a credential that is written as USER:PASSWORD.
func Basic(credential string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(credential))
}

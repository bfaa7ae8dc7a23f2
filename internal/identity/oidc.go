package identity

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"pawl/internal/auth"
	"pawl/internal/egress"
	"pawl/internal/fault"
	"pawl/internal/secret"
	"pawl/internal/store"
	"pawl/internal/value"
)

// oidcSessionLife is short, since only a new sign-in shows that someone has left or changed groups.
const oidcSessionLife = 12 * time.Hour

// SignInMethods says how people can sign in, beside one-time links.
type SignInMethods struct {
	Password bool   `json:"password"`
	OIDC     string `json:"oidc,omitempty"` // the provider's label, if there is one
}

// SignInMethods lists the ways to sign in.
func (d *Directory) SignInMethods() *SignInMethods {
	methods := &SignInMethods{Password: true}
	if provider := d.provider; provider != nil {
		methods.OIDC = provider.Label
	}
	return methods
}

// An Attempt is a sign-in under way at the OIDC provider. Only the browser that began it knows it.
type Attempt struct{ State, Nonce, Verifier string }

// StartOIDC returns a new attempt, and the provider's page for it.
func (d *Directory) StartOIDC(ctx context.Context, callback string) (Attempt, string, error) {
	client, err := d.oidcClient(ctx, callback)
	if err != nil {
		return Attempt{}, "", err
	}
	attempt := Attempt{rand.Text(), rand.Text(), oauth2.GenerateVerifier()}
	return attempt, client.AuthCodeURL(attempt.State, oidc.Nonce(attempt.Nonce), oauth2.S256ChallengeOption(attempt.Verifier)), nil
}

// FinishOIDC starts a session from the provider's answer to an attempt.
func (d *Directory) FinishOIDC(ctx context.Context, callback string, attempt Attempt, answer url.Values) (*Session, error) {
	switch {
	case attempt.State == "" || attempt.State != answer.Get("state"):
		return nil, fault.New(fault.Unauthenticated, "this sign-in took too long, or began in another browser: try again")
	case answer.Has("error"):
		return nil, fault.New(fault.Unauthenticated, "the provider refused the sign-in: %.200s", strings.TrimSpace(answer.Get("error")+" "+answer.Get("error_description")))
	}
	client, err := d.oidcClient(ctx, callback)
	if err != nil {
		return nil, err
	}
	subject, claims, err := client.identify(ctx, attempt, answer.Get("code"))
	if err != nil {
		slog.Warn("sign in through OIDC", "error", err)
		return nil, fault.New(fault.Unauthenticated, "the provider did not confirm the sign-in; the server's log says why")
	}
	u, err := d.welcome(ctx, subject, claims)
	if err != nil {
		return nil, errors.Join(err, d.store.Log(store.AuditEntry{Action: "session.refuse", Subject: subject}))
	}
	return d.startSession(u, "oidc", oidcSessionLife)
}

type oidcClient struct {
	oauth2.Config
	provider *oidc.Provider
	within   func(context.Context) context.Context // adds the HTTP client
}

// oidcClient keeps the provider's description, and reads the client's secret anew each time.
func (d *Directory) oidcClient(ctx context.Context, callback string) (*oidcClient, error) {
	settings := d.provider
	if settings == nil {
		return nil, fault.New(fault.NotFound, "this server has no OIDC provider")
	}
	secrets := secret.NewResolver(d.vault)
	issuer, noIssuer := secrets.Expand(ctx, settings.Issuer)
	id, noID := secrets.Expand(ctx, settings.ClientID)
	password, noPassword := secrets.Secret(ctx, settings.ClientSecret)
	if err := errors.Join(noIssuer, noID, noPassword); err != nil {
		return nil, fmt.Errorf("read server.oidc: %s", err.Error()) // not for whoever is signing in
	}
	client := d.oidc.Load()
	if client == nil {
		web := egress.Client(issuer)
		web.Timeout = 30 * time.Second
		client = &oidcClient{within: func(ctx context.Context) context.Context { return oidc.ClientContext(ctx, web) }}
		var err error
		if client.provider, err = oidc.NewProvider(client.within(ctx), issuer); err != nil {
			return nil, fmt.Errorf("discover the OIDC provider: %s", err.Error())
		}
		d.oidc.Store(client)
	}
	client = new(*client)
	client.Config = oauth2.Config{
		ClientID: id, ClientSecret: password, Endpoint: client.provider.Endpoint(), RedirectURL: callback,
		Scopes: append([]string{oidc.ScopeOpenID}, slices.DeleteFunc(slices.Clone(settings.Scopes), func(s string) bool { return s == oidc.ScopeOpenID })...),
	}
	return client, nil
}

// identify redeems a code. The subject that it returns names the issuer too.
func (c *oidcClient) identify(ctx context.Context, attempt Attempt, code string) (subject string, claims map[string]any, err error) {
	ctx = c.within(ctx)
	tokens, err := c.Exchange(ctx, code, oauth2.VerifierOption(attempt.Verifier))
	if err != nil {
		return "", nil, err
	}
	raw, _ := tokens.Extra("id_token").(string)
	token, err := c.provider.Verifier(&oidc.Config{ClientID: c.ClientID}).Verify(ctx, raw)
	if err != nil {
		return "", nil, err
	}
	if token.Nonce != attempt.Nonce || token.Subject == "" {
		return "", nil, errors.New("the ID token has another nonce, or no subject")
	}
	// Some providers tell of names and groups only here. The signed token has the last word.
	if info, err := c.provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens)); err == nil && info.Subject == token.Subject {
		_ = info.Claims(&claims)
	}
	err = token.Claims(&claims)
	return token.Issuer + " " + token.Subject, claims, err
}

// welcome makes or updates the user of a subject. Their name is set once, and is never someone else's.
func (d *Directory) welcome(ctx context.Context, subject string, claims map[string]any) (*store.User, error) {
	settings := d.provider
	if claims["email_verified"] == false || claims["email_verified"] == "false" {
		delete(claims, "email")
	}
	email, _ := claims["email"].(string)
	name, _ := claims[settings.NameClaim].(string)
	known, err := d.store.Users.NameOfSubject(ctx, subject)
	switch {
	case err != nil:
		return nil, err
	case known != "":
		name = known
	case name == "":
		return nil, fault.New(fault.Forbidden, "the provider gave no verified %s to name you by", settings.NameClaim)
	}
	if name, err = auth.CleanName(name); err != nil {
		return nil, err
	}
	claimed := claimedGroups(claims, settings.GroupsClaim)
	if claimed == nil && withheld(claims, settings.GroupsClaim) {
		return nil, fault.New(fault.Forbidden, "the provider left your groups out, as Entra does past 200 groups, so your roles cannot be told and nothing was changed. "+
			"An admin can have it send only the groups that are assigned to this application, or use app roles with groups_claim: roles")
	}
	groups, err := d.usableGroups(ctx, name, claimed)
	if err != nil {
		return nil, err
	}
	return d.store.Users.Change(name, func(u *store.User) (*store.AuditEntry, error) {
		switch {
		case !u.CreatedAt.IsZero() && u.Subject != subject:
			return nil, fault.New(fault.Conflict, "another user here is already called %s; an admin can remove that one", name)
		case u.Disabled:
			return nil, fault.New(fault.Forbidden, "%s is disabled", name)
		}
		before, settingsBefore := value.Encode(u), settingsOf(u)
		u.Subject, u.Email, u.Groups = subject, email, groups
		if settings.Roles != nil {
			u.Roles = slices.DeleteFunc(slices.Sorted(slices.Values(auth.Roles)), func(role auth.Role) bool {
				return !slices.ContainsFunc(settings.Roles[role], func(group string) bool { return slices.Contains(claimed, group) })
			})
		}
		if slices.Equal(before, value.Encode(u)) {
			return nil, nil
		}
		return rightsEntry(ctx, u, settingsBefore, false), nil
	})
}

// withheld reports whether a claim is to be had elsewhere (OpenID Connect Core, 5.6.2), which is not
// the same as being empty. Entra also says so with hasgroups.
func withheld(claims map[string]any, name string) bool {
	elsewhere, _ := claims["_claim_names"].(map[string]any)
	return elsewhere[name] != nil || name == "groups" && value.Format(claims["hasgroups"]) == "true"
}

// claimedGroups reads a list or a single text. A name with dots may lead into an object.
func claimedGroups(claims map[string]any, name string) (groups []string) {
	switch claim := claims[name].(type) {
	case string:
		return []string{claim}
	case []any:
		for _, group := range claim {
			groups = append(groups, value.Format(group))
		}
	case nil:
		if outer, rest, nested := strings.Cut(name, "."); nested {
			inner, _ := claims[outer].(map[string]any)
			return claimedGroups(inner, rest)
		}
	}
	return groups
}

// usableGroups leaves out what cannot name a group here, so that one odd group locks nobody out.
func (d *Directory) usableGroups(ctx context.Context, user string, claimed []string) ([]string, error) {
	groups := []string{}
	for _, name := range claimed {
		group, err := auth.CleanGroup(strings.TrimPrefix(name, "/"))
		if err != nil || group == user {
			continue
		}
		if _, err := d.store.Users.Get(ctx, group); fault.CodeOf(err) == fault.NotFound {
			groups = append(groups, group)
		} else if err != nil {
			return nil, err
		}
	}
	return union(groups), nil
}

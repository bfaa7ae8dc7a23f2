package apps

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"pawl/internal/config"
	"pawl/internal/fault"
	"pawl/internal/service"
	"pawl/internal/service/rest"
	"pawl/internal/value"
)

// An account is a connection as it stands at one call.
type account struct {
	settings object              // without the secrets, which only a sign-in's templates read
	bases    map[string]*url.URL // by the name of the address; url's is ""
	way      *way
	headers  http.Header
	keys     url.Values
	path     string // follows each base
}

// settings returns those that are set, with or without the secrets.
func (s *Service) settings(ctx context.Context, secrets bool) (object, error) {
	h, settings := s.app.Head(), object{}
	for _, declared := range h.Settings {
		read := s.setup.Secrets.Expand
		if declared.Secret && !secrets {
			continue
		} else if declared.Secret {
			read = s.setup.Secrets.Secret
		}
		text, err := read(ctx, s.setup.Settings[declared.name])
		if err != nil {
			return nil, fault.New(fault.CodeOf(err), "%s.%s: %v", s.setup.Path, declared.name, err)
		}
		if text = cmp.Or(strings.TrimSpace(text), declared.Default); text != "" {
			settings[declared.name] = text
		} else if declared.Required || s.preset(declared.name) {
			return nil, fault.New(fault.Invalid, "%s: %s is missing", s.setup.Path, declared.name)
		}
	}
	base, err := s.rest.Base(ctx, h.URL)
	if base == nil {
		return nil, cmp.Or(err, fault.New(fault.Invalid, "%s: url is missing", s.setup.Path))
	}
	settings["url"] = strings.TrimSuffix(base.String(), "/")
	return settings, nil
}

func (s *Service) account(ctx context.Context) (a *account, err error) {
	a = &account{headers: http.Header{}, keys: url.Values{}}
	if a.settings, err = s.settings(ctx, false); err != nil {
		return nil, err
	}
	all, err := s.settings(ctx, true)
	if err != nil {
		return nil, err
	}
	a.bases = s.app.Head().bases(value.Format(all["url"]))
	if a.way, err = s.chooseWay(all); err != nil {
		return nil, err
	}
	if err := a.signIn(&env{names: object{"settings": all}}); err != nil {
		return nil, fault.New(fault.Invalid, "%s: %s", s.setup.Path, s.setup.Secrets.Redact(err.Error()))
	}
	return a, nil
}

// bases returns the app's addresses. Where url is overridden, all move to its host, and below any
// path that stands before the usual one.
func (h *Head) bases(given string) map[string]*url.URL {
	base, _ := rest.ParseURL(given) // all were parsed before
	bases := map[string]*url.URL{"": base}
	for _, a := range h.Addresses {
		own, _ := rest.ParseURL(strings.TrimSuffix(a.URL, "/"))
		if usual, _ := rest.ParseURL(strings.TrimSuffix(h.URL, "/")); usual.String() != given {
			prefix := strings.TrimSuffix(base.Path, usual.Path)
			own = &url.URL{Scheme: base.Scheme, Host: base.Host, Path: prefix + own.Path}
		}
		bases[a.name] = own
	}
	return bases
}

// baseOf returns the address of the app under which a URL lies, or nil.
func (a *account) baseOf(u *url.URL) *url.URL {
	for _, name := range sortedKeys(a.bases) {
		if rest.Under(a.bases[name], u) {
			return a.bases[name]
		}
	}
	return nil
}

// chooseWay returns the first way whose settings are there. One with OAuth is taken only, and always, if oauth is set.
func (s *Service) chooseWay(settings object) (*way, error) {
	h, given := s.app.Head(), s.setup.OAuth
	if len(h.SignIn) == 0 {
		return &way{}, nil
	}
	var options []string
	for _, w := range h.SignIn {
		needs := slices.Clone(w.Needs)
		fits := (given != nil) == (w.OAuth != nil) && !slices.ContainsFunc(needs, func(name string) bool { return settings[name] == nil })
		if w.OAuth != nil {
			fits, needs = fits && (given.Grant == "" || given.Grant == w.OAuth.grant()), append(needs, "oauth")
		}
		if fits {
			return w, nil
		}
		options = append(options, english.WordSeries(needs, "and"))
	}
	source := h.Name
	if builtIn()[source] != s.app {
		source = "FILE"
	}
	return nil, fault.New(fault.Invalid, "%s has no credentials for %s: set %s (`pawl apps %s` says how to get them)",
		s.setup.Path, h.Title, strings.Join(slices.Compact(options), ", or "), source)
}

func (o *oauthPreset) grant() string {
	if o.AuthorizeURL == nil {
		return config.ClientCredentials
	}
	return config.AuthorizationCode
}

func (a *account) signIn(e *env) error {
	if err := e.setHeaders(a.headers, a.way.Headers); err != nil {
		return err
	}
	if b := a.way.Basic; b != nil {
		user, err := e.text(b.User)
		password, passwordErr := e.text(b.Password)
		if err := cmp.Or(err, passwordErr); err != nil {
			return err
		}
		a.headers.Set("Authorization", service.Basic(user+":"+password))
	}
	query, err := e.object(a.way.Query)
	for name, v := range query {
		a.keys.Set(name, value.Format(v))
	}
	if err == nil && a.way.Path != nil {
		a.path, err = e.path(a.way.Path)
		a.path = strings.ReplaceAll(a.path, "%3A", ":") // as vendors write their tokens
	}
	return err
}

// describeOAuth supplies what the account's oauth leaves out.
func (s *Service) describeOAuth(ctx context.Context) (o config.OAuth, err error) {
	settings, err := s.settings(ctx, true)
	if err != nil {
		return o, err
	}
	w, err := s.chooseWay(settings)
	if err != nil {
		return o, err
	}
	e := &env{names: object{"settings": settings}}
	o = config.OAuth{Grant: w.OAuth.grant(), Scopes: w.OAuth.Scopes, Parameters: map[string]string{}}
	for address, t := range map[*string]*template{&o.AuthorizeURL: w.OAuth.AuthorizeURL, &o.TokenURL: w.OAuth.TokenURL} {
		if t != nil {
			v, _, err := t.EvalURL(e)
			if *address = value.Format(v); err != nil {
				return o, fault.New(fault.Invalid, "%s: %v", s.setup.Path, err)
			}
		}
	}
	parameters, err := e.object(w.OAuth.Parameters)
	for name, v := range parameters {
		o.Parameters[name] = value.Format(v)
	}
	return o, err
}

// mend says what to do about a reply that refuses the credentials, or returns "".
func (c *call) mend(class string) string {
	connection := c.setup.Label()
	credentials := fmt.Sprintf("the %s of the connection %s", cmp.Or(english.WordSeries(c.way.Needs, "and"), "settings"), connection)
	signIn := fmt.Sprintf("sign in again, under Connections or with `pawl account connect %s`", connection)
	person := c.way.OAuth != nil && c.way.OAuth.AuthorizeURL != nil
	if c.way.OAuth != nil {
		credentials = "the OAuth client of the connection " + connection
	}
	switch {
	case class == classScope && person:
		return "the sign-in lacks a permission: " + signIn + ", and allow all that is asked"
	case class == classScope:
		return "a permission is missing: grant it to " + credentials
	case class != classKey && class != classExpired:
		return ""
	case person:
		return "the sign-in has expired or was revoked: " + signIn
	case class == classExpired:
		return "the credentials have expired or were revoked: check " + credentials
	}
	return "check " + credentials
}

package openapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pawl/internal/config"
	"pawl/internal/fault"
	"pawl/internal/service"
	"pawl/internal/service/rest"
)

// takesToken reports whether an OAuth token meets a scheme.
func takesToken(scheme object) bool {
	return scheme["type"] == "oauth2" || scheme["type"] == "openIdConnect" || strings.EqualFold(textAt(scheme, "scheme"), "bearer")
}

// restatesToken reports whether a parameter is the OAuth token once more, as in Slack's document. The
// token travels in the Authorization header, so no caller needs to give it.
func (op *operation) restatesToken(d *document, name string) bool {
	return (name == "token" || name == "access_token") && slices.ContainsFunc(op.security, func(listed any) bool {
		requirement, _ := listed.(object)
		return slices.ContainsFunc(sortedKeys(requirement), func(scheme string) bool { return d.schemes[scheme]["type"] == "oauth2" })
	})
}

// meet returns the schemes of the first requirement that the account meets, and those that it does not.
func (c *Client) meet(l *loaded, requirements []any) (chosen, missing []string, open bool) {
	lacks := func(name string) bool {
		_, set := c.setup.Credentials[name]
		return !set && (c.setup.Tokens == nil || !takesToken(l.schemes[name]))
	}
	open = len(requirements) == 0
	for _, listed := range requirements {
		requirement, _ := listed.(object)
		names := sortedKeys(requirement)
		if open = open || len(names) == 0; slices.ContainsFunc(names, lacks) {
			missing = append(missing, strings.Join(names, " and "))
		} else if len(chosen) == 0 {
			chosen = names
		}
	}
	return chosen, missing, open
}

// authorize adds the credentials that the operation asks for. Documents often say of an operation, and
// wrongly, that it needs none. It then gets those of the whole document, or else all that the account
// has, unless it has a server of its own.
func (c *Client) authorize(ctx context.Context, l *loaded, op *operation, r *rest.Request) error {
	if err := c.rest.Credit(ctx, r); err != nil {
		return err
	}
	chosen, missing, open := c.meet(l, op.security)
	elsewhere := op.security != nil && op.server != l.server && c.setup.Settings["url"] == ""
	if len(chosen) == 0 && len(missing) == 0 && !elsewhere {
		if chosen, _, _ = c.meet(l, l.security); len(chosen) == 0 {
			chosen, r.Tokens = sortedKeys(c.setup.Credentials), c.setup.Tokens
		}
	}
	if len(chosen) == 0 && !open && len(r.Credentials) == 0 && len(r.Keys) == 0 {
		return fmt.Errorf("it needs %s: set that under %s.credentials, or oauth, %s", strings.Join(missing, ", or "), c.setup.Path, c.setup.Where())
	}
	for _, name := range chosen {
		if _, set := c.setup.Credentials[name]; !set {
			r.Tokens = c.setup.Tokens
		} else if err := c.present(ctx, name, l.schemes[name], r); err != nil {
			return fault.New(fault.Invalid, "%s.credentials.%s: %v", c.setup.Path, name, err)
		}
	}
	return nil
}

func (c *Client) present(ctx context.Context, name string, scheme object, r *rest.Request) error {
	credential, err := c.setup.Secrets.Secret(ctx, c.setup.Credentials[name])
	if err != nil {
		return err
	}
	place, key, kind := textAt(scheme, "in"), textAt(scheme, "name"), textAt(scheme, "scheme")
	switch {
	case scheme["type"] == "apiKey" && place == "query":
		r.Keys.Set(key, credential)
		return nil
	case scheme["type"] == "apiKey" && place == "cookie":
		others := cmp.Or(r.Credentials.Get("Cookie"), r.Header.Get("Cookie"))
		return rest.SetHeader(r.Credentials, "Cookie", strings.TrimPrefix(others+"; "+key+"="+credential, "; "))
	case scheme["type"] == "apiKey":
		return rest.SetHeader(r.Credentials, key, credential)
	case takesToken(scheme):
		return rest.SetHeader(r.Credentials, "Authorization", "Bearer "+strings.TrimPrefix(credential, "Bearer "))
	case strings.EqualFold(kind, "basic") && !strings.Contains(credential, ":"):
		return errors.New("write it as USER:PASSWORD")
	case strings.EqualFold(kind, "basic"):
		return rest.SetHeader(r.Credentials, "Authorization", service.Basic(credential))
	case scheme["type"] == "http" && !strings.EqualFold(kind, "digest"):
		return rest.SetHeader(r.Credentials, "Authorization", kind+" "+credential)
	}
	return fmt.Errorf("signing in by %s is not supported", cmp.Or(kind, textAt(scheme, "type")))
}

// OAuth returns the document's first flow that Pawl can use, with every scope that an operation needs.
func (c *Client) OAuth(ctx context.Context) (config.OAuth, error) {
	l, err := c.load(ctx)
	if err != nil {
		return config.OAuth{}, err
	}
	base, _ := c.base(ctx, l, l.server) // without one, relative addresses stay unknown
	for _, grant := range [][2]string{{"authorizationCode", config.AuthorizationCode}, {"clientCredentials", config.ClientCredentials}} {
		for _, name := range sortedKeys(l.schemes) {
			flow := objectAt(objectAt(l.schemes[name], "flows"), grant[0])
			if flow == nil || cmp.Or(c.setup.OAuth.Grant, grant[1]) != grant[1] {
				continue
			}
			return config.OAuth{
				Grant: grant[1], Scopes: l.scopes[name],
				AuthorizeURL: l.trusted(base, textAt(flow, "authorizationUrl")), TokenURL: l.trusted(base, textAt(flow, "tokenUrl")),
			}, nil
		}
	}
	return config.OAuth{}, nil
}

// scopesOf returns the scopes that the operations need, by scheme.
func scopesOf(operations []*operation) map[string][]string {
	scopes := map[string][]string{}
	for _, op := range operations {
		for _, listed := range op.security {
			requirement, _ := listed.(object)
			for name := range requirement {
				for _, scope := range listAt(requirement, name) {
					if scope, ok := scope.(string); ok && !slices.Contains(scopes[name], scope) {
						scopes[name] = append(scopes[name], scope)
					}
				}
			}
		}
	}
	return scopes
}

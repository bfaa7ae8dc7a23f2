package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"pawl/internal/config"
	"pawl/internal/egress"
	"pawl/internal/fault"
	"pawl/internal/service/rest"
)

// A provider is an authorisation server, with what to ask of it.
type provider struct {
	oauthex.AuthServerMeta
	resource string
	scopes   []string
}

func (s *Source) provider(ctx context.Context, set *settings) (*provider, error) {
	p := &provider{scopes: set.Scopes}
	if s.setup.MCP != nil {
		p.resource = set.server
	}
	p.AuthorizationEndpoint, p.TokenEndpoint = set.AuthorizeURL, set.TokenURL
	switch stated := set.TokenURL != "" && (set.AuthorizeURL != "" || set.Grant == config.ClientCredentials); {
	case set.ClientID == "" && (stated || set.Grant == config.ClientCredentials):
		return nil, fault.New(fault.Invalid, "%s.oauth: client_id is missing", s.setup.Path)
	case stated:
		return p, nil
	case s.setup.MCP == nil:
		return nil, fault.New(fault.Invalid, "%s.oauth: write the provider's token_url, and for a person's sign-in its authorize_url", s.setup.Path)
	}
	ctx, cancel := context.WithTimeout(ctx, providerTimeout)
	defer cancel()
	if err := s.discover(ctx, set, p); err != nil {
		return nil, fault.New(fault.Invalid, "find where %s signs in: %s", s.setup.Label(), s.setup.Secrets.Redact(err.Error()))
	}
	return p, nil
}

// discover follows MCP's authorisation specification from the server to its provider.
func (s *Source) discover(ctx context.Context, set *settings, p *provider) error {
	server, err := rest.ParseURL(set.server)
	if err != nil {
		return err
	}
	challenge, err := s.probe(ctx, set)
	if err != nil {
		return err
	}
	described, err := s.describeResource(ctx, set, server, challenge["resource_metadata"])
	if err != nil {
		return err
	}
	issuer := server.Scheme + "://" + server.Host // by the version of March 2025, which has no such description
	demanded := strings.Fields(challenge["scope"])
	if described != nil {
		issuer, p.resource = strings.TrimSuffix(described.AuthorizationServers[0], "/"), described.Resource
		if len(demanded) == 0 {
			demanded = described.ScopesSupported
		}
	}
	if len(p.scopes) == 0 {
		p.scopes = demanded
	}

	switch metadata, err := auth.GetAuthServerMetadata(ctx, issuer, s.http(ctx, set)); {
	case err != nil:
		return err
	case metadata != nil && !slices.Contains(metadata.CodeChallengeMethodsSupported, "S256"):
		return fmt.Errorf("%s does not offer PKCE with S256", issuer)
	case metadata != nil:
		p.AuthServerMeta = *metadata
	case described != nil:
		return fmt.Errorf("%s publishes no metadata: write its authorize_url and token_url under %s.oauth", issuer, s.setup.Path)
	default:
		p.AuthorizationEndpoint, p.TokenEndpoint, p.RegistrationEndpoint = issuer+"/authorize", issuer+"/token", issuer+"/register"
	}
	return nil
}

// probe returns the challenge with which the server refuses a request that has no token.
func (s *Source) probe(ctx context.Context, set *settings) (map[string]string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, set.server, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	resp, err := egress.Send(s.http(ctx, set), req)
	if err != nil {
		return nil, err
	}
	return bearer(resp.Header), resp.Body.Close()
}

// bearer returns the parameters of a reply's Bearer challenge.
func bearer(header http.Header) map[string]string {
	challenges, _ := oauthex.ParseWWWAuthenticate(header.Values("WWW-Authenticate")) // an unreadable one says nothing
	for _, c := range challenges {
		if c.Scheme == "bearer" {
			return c.Params
		}
	}
	return nil
}

// describeResource reads the server's protected resource metadata (RFC 9728), or nil if it has none.
func (s *Source) describeResource(ctx context.Context, set *settings, server *url.URL, stated string) (*oauthex.ProtectedResourceMetadata, error) {
	wellKnown := server.Scheme + "://" + server.Host + "/.well-known/oauth-protected-resource"
	addresses := []string{wellKnown + strings.TrimSuffix(server.EscapedPath(), "/"), wellKnown}
	if stated != "" {
		addresses = []string{stated}
	}
	for _, address := range slices.Compact(addresses) {
		u, err := rest.ParseURL(address)
		if err != nil {
			return nil, err
		}
		var described oauthex.ProtectedResourceMetadata
		reply, err := s.rest.Do(ctx, rest.Request{URL: u}, set.named...)
		if err == nil {
			err = json.Unmarshal(reply.Body, &described)
		}
		if e, ok := errors.AsType[*rest.Refusal](err); stated == "" && err != nil && (reply != nil || ok && e.Status/100 == 4) {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("read %s: %w", address, err)
		}
		// Otherwise a server could have Pawl fetch it a token that is good for another.
		if resource, err := url.Parse(described.Resource); err != nil || !rest.Under(resource, server) {
			return nil, fmt.Errorf("%s describes the resource %q, which is not this server", address, described.Resource)
		}
		if len(described.AuthorizationServers) == 0 {
			return nil, fmt.Errorf("%s names no authorisation server", address)
		}
		return &described, nil
	}
	return nil, nil
}

// client returns the client that pawl.yaml names.
func (p *provider) client(set *settings) client {
	return client{ID: set.ClientID, Style: style(p.TokenEndpointAuthMethodsSupported...), TokenURL: p.TokenEndpoint, Resource: p.resource}
}

func style(methods ...string) oauth2.AuthStyle {
	switch {
	case slices.Contains(methods, "client_secret_basic"):
		return oauth2.AuthStyleInHeader
	case slices.Contains(methods, "client_secret_post"), slices.Contains(methods, "none"):
		return oauth2.AuthStyleInParams
	}
	return oauth2.AuthStyleAutoDetect
}

// register makes a client (RFC 7591), unless pawl.yaml names one.
func (s *Source) register(ctx context.Context, set *settings, p *provider, redirect *url.URL) (client, error) {
	c := p.client(set)
	if c.ID != "" {
		return c, nil
	}
	if p.RegistrationEndpoint == "" {
		return c, fault.New(fault.Invalid, "the provider registers no clients by itself: register one with it, and write its client_id under %s.oauth", s.setup.Path)
	}
	wanted := &oauthex.ClientRegistrationMetadata{
		ClientName: "Pawl", RedirectURIs: []string{redirect.String()}, ApplicationType: "web",
		GrantTypes: []string{config.AuthorizationCode, "refresh_token"}, ResponseTypes: []string{"code"},
	}
	if egress.Loopback(redirect.Hostname()) {
		wanted.ApplicationType = "native"
	}
	for _, method := range []string{"client_secret_post", "client_secret_basic", "none"} { // the last that it takes
		if slices.Contains(p.TokenEndpointAuthMethodsSupported, method) {
			wanted.TokenEndpointAuthMethod = method
		}
	}
	ctx, cancel := context.WithTimeout(ctx, providerTimeout)
	defer cancel()
	made, err := oauthex.RegisterClient(ctx, p.RegistrationEndpoint, wanted, s.http(ctx, set))
	if err != nil {
		return c, fault.New(fault.Invalid, "register with the provider of %s: %v", s.setup.Label(), err)
	}
	c.ID, c.Secret = made.ClientID, made.ClientSecret
	if made.TokenEndpointAuthMethod != "" {
		c.Style = style(made.TokenEndpointAuthMethod)
	}
	return c, nil
}

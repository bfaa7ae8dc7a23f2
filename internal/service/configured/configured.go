// Package configured builds the catalog that pawl.yaml describes.
package configured

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"pawl/internal/config"
	"pawl/internal/secret"
	"pawl/internal/service"
	"pawl/internal/service/calendar"
	"pawl/internal/service/file"
	"pawl/internal/service/http"
	"pawl/internal/service/mail"
	"pawl/internal/service/mcp"
	"pawl/internal/service/oauth"
	"pawl/internal/service/openapi"
	"pawl/internal/service/slack"
	"pawl/internal/service/telegram"
	"pawl/internal/service/web"
)

const demo, demoMail = "shop", "demo-mail"

// build makes a service for one account, or nil for an unknown kind. Each kind has a case here and a row in config/kind.go.
func build(s *service.Setup) service.Service {
	switch s.Kind {
	case "http":
		return http.New(s)
	case "web":
		return web.New(s)
	case "file":
		return file.New(s)
	case "mail":
		return mail.New(s)
	case demoMail:
		return mail.NewDemo(s)
	case "calendar":
		return calendar.New(s)
	case "slack":
		return slack.New(s)
	case "telegram":
		return telegram.New(s)
	case config.OpenAPI:
		client := openapi.New(s)
		if tokens := oauth.Of(s); tokens != nil {
			tokens.Describe = client.OAuth
		}
		return client
	case config.MCP, demo:
		return mcp.New(mcpOptions(s))
	}
	return nil
}

func mcpOptions(s *service.Setup) mcp.Options {
	return mcp.Options{
		Name: s.Name, Server: *s.MCP, ReadOnly: s.ReadOnly, Dir: s.Config.Dir, Secrets: s.Secrets, MaxResultBytes: s.Config.Limits.ValueBytes,
		Tokens: oauth.Of(s), Demo: s.Kind == demo,
	}
}

// Catalog returns the configured services, and starts none of them. Unless one is named shop, that
// is the demo shop: this program, run as `shop --data dataDir`. Likewise mail is the demo mailbox.
func Catalog(cfg *config.Config, secrets *secret.Resolver, dataDir string) (*service.Catalog, error) {
	program, err := os.Executable()
	if err == nil {
		dataDir, err = filepath.Abs(dataDir)
	}
	if err != nil {
		return nil, fmt.Errorf("find the demo shop: %w", err)
	}
	shop := &config.MCPServer{Command: []string{secret.Literal(program), demo, "--data", secret.Literal(dataDir)}}
	services := map[string]config.Service{
		demo:      {Kind: demo, Accounts: map[string]*config.Account{config.DefaultAccount: {MCP: shop}}},
		mail.Name: {Kind: demoMail, Accounts: map[string]*config.Account{config.DefaultAccount: {}}},
	}
	for _, kind := range []string{"http", "web"} { // they need no setting
		services[kind] = config.Service{Kind: kind, Accounts: map[string]*config.Account{config.DefaultAccount: {Path: "services." + kind}}}
	}
	maps.Copy(services, cfg.Services)

	catalog := &service.Catalog{}
	for name, s := range services {
		for accountName, account := range s.Accounts {
			setup := &service.Setup{
				Name: name, Kind: s.Kind, AccountName: accountName, Account: account, Config: cfg, DataDir: dataDir, Secrets: secrets,
			}
			oauth.Attach(setup)
			built := build(setup)
			if built == nil {
				return nil, fmt.Errorf("the service %s is of the kind %q, which this version of Pawl does not know", name, s.Kind)
			}
			catalog.Add(setup, built)
		}
	}
	return catalog, nil
}

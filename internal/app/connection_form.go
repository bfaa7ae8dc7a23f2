package app

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"pawl/internal/config"
	"pawl/internal/service/apps"
	"pawl/internal/service/configured"
	"pawl/internal/tool"
	"pawl/internal/value"
)

// A ConnectionForm describes a provider of models, a kind of service or channel, or an app.
type ConnectionForm struct {
	ID       string         `json:"id"` // such as models/anthropic, services/mail or apps/google-sheets
	Section  config.Section `json:"section" enum:"models,services,channels"`
	Name     string         `json:"name"` // to suggest for a new connection
	Label    string         `json:"label"`
	Help     string         `json:"help,omitempty"`
	Steps    []string       `json:"steps,omitempty"`    // to get a key
	Category string         `json:"category,omitempty"` // of an app, such as Google
	// Fixed holds the settings that choose this form, such as {"api": "anthropic"}. Those of its fields are laid over them.
	Fixed    map[string]any    `json:"fixed"`
	Fields   []ConnectionField `json:"fields"`
	Accounts bool              `json:"accounts,omitempty"` // under accounts, each may have the same fields
	// Tools and Triggers are those that a service of the suggested name would have, if they were asked for and are known ahead.
	Tools    []Ability `json:"tools,omitempty"`
	Triggers []Ability `json:"triggers,omitempty"`
}

// An Ability is a tool or a trigger, without its parameters.
type Ability struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	ReadOnly    bool   `json:"read_only,omitempty"`
}

// FormsInput says how much to tell of each form.
type FormsInput struct {
	Tools bool `json:"tools,omitempty"` // add the tools and triggers of built-in apps and services
}

// A ConnectionField is one setting of a form.
type ConnectionField struct {
	Name      string   `json:"name"` // with dots for a nested one, such as oauth.client_id
	Label     string   `json:"label"`
	Help      string   `json:"help,omitempty"`
	Type      string   `json:"type" enum:"text,url,number,list,map,object,document"`
	Choices   []string `json:"choices,omitempty"`   // of a text, or of a list's items
	Suggested string   `json:"suggested,omitempty"` // a value to start with
	Required  bool     `json:"required,omitempty"`
	Secret    bool     `json:"secret,omitempty"`
	Advanced  bool     `json:"advanced,omitempty"`
	// Destination says that after a change to it the credentials must be typed again.
	Destination bool `json:"destination,omitempty"`
}

// ConnectionForms holds every form, in the order in which to offer them.
type ConnectionForms struct {
	Forms []ConnectionForm `json:"forms"`
	// Callback is the address to register with an OAuth provider, if server.url is set.
	Callback string `json:"callback,omitempty"`
}

// FormInput holds as much of a service's settings as chooses its form, such as an app file under app.
type FormInput struct {
	Settings map[string]any `json:"settings"`
}

// Forms describes all that can be connected.
func (a Connections) Forms(ctx context.Context, in FormsInput) (*ConnectionForms, error) {
	if _, err := authorize(ctx, listConnections, nil); err != nil {
		return nil, err
	}
	s, err := a.engine.Current(ctx)
	if err != nil {
		return nil, err
	}
	all, kinds := &ConnectionForms{}, configured.ConfigKinds()
	if s.Config.Server.URL != "" {
		all.Callback = s.Config.Server.URL + AccountCallback
	}
	for _, p := range config.Providers {
		all.Forms = append(all.Forms, ConnectionForm{
			ID: formID(config.Models, p.API, nil), Section: config.Models, Name: p.Name, Label: p.Label, Help: p.Help, Steps: p.Steps,
			Fixed: map[string]any{"api": p.API}, Fields: fieldsOf("", config.ModelSettings(p.API)),
		})
	}
	for _, name := range apps.Names() {
		form, _ := appForm(name) // it is built in
		all.Forms = append(all.Forms, form)
	}
	for _, k := range configured.Kinds {
		if !k.Own && builtInApp(k.Name, nil) == "" && !slices.ContainsFunc(k.Settings, func(s config.Setting) bool { return s.Required && s.FileOnly }) {
			all.Forms = append(all.Forms, serviceForm(&k.Kind))
		}
	}
	for i := range all.Forms {
		if form := &all.Forms[i]; in.Tools && form.Section == config.Services && slices.Contains(configured.Known(), form.Name) {
			if err := form.addAbilities(ctx, s.Config); err != nil {
				return nil, err
			}
		}
	}
	all.Forms = append(all.Forms, vendorForms()...)
	through := ConnectionForm{
		ID: formID(config.Channels, "", nil), Section: config.Channels, Name: "notices", Label: "Mail or chat", Help: "Sends notices through a connected service.",
		Fixed: map[string]any{}, Fields: fieldsOf("", config.ChannelSettings(false)),
	}
	for _, name := range slices.Sorted(maps.Keys(s.Config.Services)) {
		if service := s.Config.Services[name]; kinds[service.Kind].CheckChannel != nil && !apps.Mute(service) {
			through.Fields[0].Choices = append(through.Fields[0].Choices, name)
		}
	}
	all.Forms = append(all.Forms, through, ConnectionForm{
		ID: formID(config.Channels, config.Webhook, nil), Section: config.Channels, Name: config.Webhook, Label: "Webhook", Help: "Posts each notice as signed JSON.",
		Fixed: map[string]any{}, Fields: fieldsOf("", config.ChannelSettings(true)),
	})
	return all, nil
}

func (f *ConnectionForm) addAbilities(ctx context.Context, cfg *config.Config) error {
	specs, err := configured.Unconfigured(ctx, cfg, f.Name)
	f.Tools = project(specs, func(s *tool.Spec) Ability { return Ability{s.Name, s.Description, s.ReadOnly} })
	if app, err := apps.Open(f.Name, nil); err == nil {
		f.Triggers = project(app.Describe().Triggers, func(t apps.Trigger) Ability { return Ability{t.Name, t.Description, true} })
	}
	return err
}

// Form describes the settings of one service.
func (a Connections) Form(ctx context.Context, in FormInput) (*ConnectionForm, error) {
	if _, err := authorize(ctx, manageConnections, nil); err != nil {
		return nil, err
	}
	kinds := configured.ConfigKinds()
	kind := kinds.KindOf(config.ID{Section: config.Services}, in.Settings)
	if source := in.Settings[config.App]; kind == config.App && source != nil {
		form, err := appForm(value.Format(source))
		return &form, err
	}
	return new(serviceForm(kinds[kind])), nil
}

func formID(section config.Section, kind string, settings map[string]any) string {
	if name := builtInApp(kind, settings); name != "" && section == config.Services {
		return appForms + name
	}
	if section == config.Channels && kind != config.Webhook {
		kind = "service"
	}
	return string(section) + "/" + kind
}

func serviceForm(k *config.Kind) ConnectionForm {
	return ConnectionForm{
		ID: formID(config.Services, k.Name, nil), Section: config.Services, Name: k.Name, Label: cmp.Or(k.Label, k.Name), Help: k.Help,
		Fixed: map[string]any{"kind": k.Name}, Fields: fieldsOf("", config.Described(k.Settings)), Accounts: true,
	}
}

func fieldsOf(prefix string, settings []config.Setting) (fields []ConnectionField) {
	for _, s := range settings {
		inner := fieldsOf(prefix+s.Name+".", s.Within)
		for i := range inner {
			inner[i].Advanced = inner[i].Advanced || s.Advanced
		}
		if fields = append(fields, inner...); s.FileOnly || s.Within != nil {
			continue
		}
		f := ConnectionField{
			Name: prefix + s.Name, Label: s.Label, Help: s.Help, Type: cmp.Or(string(s.Type), "text"), Choices: s.Choices, Suggested: s.Suggested,
			Required: s.Required, Secret: s.Secret, Advanced: s.Advanced, Destination: s.IsDestination(),
		}
		if s.URL {
			f.Type = "url"
		}
		fields = append(fields, f)
	}
	return fields
}

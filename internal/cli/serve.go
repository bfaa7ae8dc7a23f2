package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
	"pawl/internal/config"
	"pawl/internal/engine"
	"pawl/internal/fault"
	"pawl/internal/mcpserver"
	"pawl/internal/service/configured"
	"pawl/web"
)

func serveCommand(e *env) *cobra.Command {
	var address string
	cmd := command("serve", "Serve the web app and the API, and carry every run on", func(ctx context.Context, _ []string) error {
		hangups := make(chan os.Signal, 1)
		signal.Ignore(syscall.SIGHUP) // which ends any other command
		signal.Notify(hangups, syscall.SIGHUP)
		return e.serve(ctx, address, func(ctx context.Context, local *app.App, at serving) error {
			go reloadOn(ctx, hangups, local.Engine)
			return e.announce(ctx, local, at)
		})
	})
	listenFlag(cmd, &address)
	return cmd
}

func listenFlag(cmd *cobra.Command, address *string) {
	cmd.Flags().StringVar(address, "listen", "", "the `HOST:PORT` (default server.listen in pawl.yaml, or 127.0.0.1:7295)")
}

// serving says where a server is.
type serving struct {
	URL    string `json:"url"`
	Listen string `json:"listen"`
	Link   string `json:"link,omitempty"`
}

// serve always serves this machine's data, whatever PAWL_URL and PAWL_TOKEN say.
func (e *env) serve(ctx context.Context, address string, announce func(context.Context, *app.App, serving) error) error {
	settings, err := e.config()
	if err != nil {
		return err
	}
	if address, err = config.ListenAddress(cmp.Or(address, settings.Server.Listen)); err != nil {
		return fault.New(fault.Invalid, "--listen: %v", err)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	own := *listener.Addr().(*net.TCPAddr)
	if own.IP.IsUnspecified() {
		own.IP = net.IPv4(127, 0, 0, 1)
	}
	e.address = own.String()
	e.keepData()
	local, err := e.openLocal(ctx)
	if err == nil {
		err = local.Engine.CheckKey(ctx)
	}
	if err != nil {
		return err
	}
	slog.SetDefault(local.Engine.Log)
	defer runtime.KeepAlive(ballast())
	server := api.NewServer(local, settings)
	mount(server)
	if err := announce(ctx, local, serving{URL: cmp.Or(settings.Server.URL, "http://"+e.address), Listen: listener.Addr().String()}); err != nil {
		return err
	}
	local.Engine.Serve()
	context.AfterFunc(ctx, local.Engine.Drain) // or new writes would begin while the last requests are answered
	return api.Serve(ctx, listener, server)
}

// ballast returns memory that is never touched, so it counts towards the collector's pace and is not resident.
// The live heap is so small that a busy server would otherwise collect it every few milliseconds.
func ballast() (pieces [24][]byte) {
	for i := range pieces { // the runtime clears all of a piece that begins on a page which was once in use
		pieces[i] = make([]byte, 1<<20)
	}
	return pieces
}

// reloadOn reads pawl.yaml again at each signal. The file is named, so that one which has gone is an
// error, and not an empty configuration.
func reloadOn(ctx context.Context, signals <-chan os.Signal, running *engine.Engine) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-signals:
		}
		settings, err := configured.Load(running.Snapshot().Config.File)
		var needRestart []string
		if err == nil {
			needRestart, err = running.Reconfigure(settings)
		}
		switch {
		case err != nil:
			running.Log.Error("the configuration was not reloaded, and the old one stays", "error", err)
		case len(needRestart) > 0:
			running.Log.Warn("configuration reloaded, but some changes need a restart", "keys", needRestart)
		default:
			running.Log.Info("configuration reloaded")
		}
	}
}

// mount adds what lies outside the API.
func mount(server *api.Server) {
	server.Web = web.Handler()
	server.Handle("/mcp", mcpserver.Handler(server, version()))
	server.Handle("/mcp/{name}", mcpserver.GatewayHandler(server, version()))
}

func (e *env) announce(ctx context.Context, local *app.App, serving serving) error {
	link, err := local.Identity.FirstAdmin(ctx)
	if err != nil {
		return err
	}
	if link != nil {
		serving.Link = signInLink(serving.URL, link)
	}
	return e.print(serving, func() {
		e.out.Say("Pawl listens on ", serving.Listen, " and is at ", screen.Accent(serving.URL))
		if link != nil {
			e.out.Print(screen.Line{"No admin has a password yet. This link signs in once, within a day:"}, screen.Line{"  ", screen.Accent(serving.Link)})
		}
	})
}

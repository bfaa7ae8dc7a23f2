// Package cli is the command line. Each command is one file, and one line in commands.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
	"pawl/internal/fault"
)

func commands(e *env) []*cobra.Command {
	return []*cobra.Command{
		demoCommand(e),
		initCommand(e),
		checkCommand(e),
		graphCommand(e),
		runCommand(e),
		chatCommand(e),
		planCommand(e),
		designCommand(e),
		runsCommand(e),
		statusCommand(e),
		logsCommand(e),
		filesCommand(e),
		downloadCommand(e),
		inboxCommand(e),
		approveCommand(e),
		denyCommand(e),
		answerCommand(e),
		signalCommand(e),
		allowanceCommand(e),
		deputyCommand(e),
		resumeCommand(e),
		stopCommand(e),
		tryCommand(e),
		testCommand(e),
		replayCommand(e),
		evalCommand(e),
		evalsCommand(e),
		workflowsCommand(e),
		pushCommand(e),
		pullCommand(e),
		publishCommand(e),
		republishCommand(e),
		versionsCommand(e),
		diffCommand(e),
		restoreCommand(e),
		discardCommand(e),
		activateCommand(e),
		deactivateCommand(e),
		deleteCommand(e),
		triggersCommand(e),
		sampleCommand(e),
		toolsCommand(e),
		appsCommand(e),
		examplesCommand(e),
		connectCommand(e),
		accountCommand(e),
		channelCommand(e),
		knowledgeCommand(e),
		skillCommand(e),
		bucketCommand(e),
		agentCommand(e),
		secretCommand(e),
		userCommand(e),
		tokenCommand(e),
		messengerCommand(e),
		auditCommand(e),
		serveCommand(e),
		mcpCommand(e),
		gatewayCommand(e),
		backupCommand(e),
		recoveryCommand(e),
		schemaCommand(e),
		migrateCommand(e),
		versionCommand(e),
		shopCommand(e),
	}
}

// Main runs one command, and returns its exit status.
func Main(args []string) int {
	e := &env{out: screen.New(os.Stdout), log: screen.New(os.Stderr)}
	ctx, stop := interruptible()
	defer stop()

	root, understood := rootCommand(e), false
	root.SetArgs(args)
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		understood = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(asLocalUser(ctx))
	if err != nil && !understood {
		e.json = e.json || slices.Contains(args, "--json") // the flags may not have been read that far
		err = fault.New(fault.Invalid, "%s\nSee `%s --help`.", strings.TrimSpace(err.Error()), cmd.CommandPath())
	}
	return e.finish(err)
}

func rootCommand(e *env) *cobra.Command {
	root := &cobra.Command{
		Use:   "pawl",
		Short: "Run AI-agent workflows that people can trust with real actions",
		Long: "Pawl runs AI-agent workflows that people can trust with real actions.\n\n" +
			"Exit status: 0 succeeded or discarded; 1 failed, denied, stopped or check errors;\n" +
			"2 wrong call or invalid input; 3 waiting.",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	flags := root.PersistentFlags()
	flags.BoolVar(&e.json, "json", false, "print one JSON value, and ask nothing")
	flags.StringVar(&e.configFlag, "config", "", "the configuration `FILE` (default $PAWL_CONFIG, or pawl.yaml)")
	flags.StringVar(&e.dataFlag, "data", "", "the data `FOLDER` (default $PAWL_DATA, or .pawl)")
	flags.StringVar(&e.idempotencyKey, "idempotency-key", "", "a `KEY` with which a repeated command makes nothing twice")
	cobra.EnableCommandSorting = false
	root.AddCommand(commands(e)...)
	readNumbersAsTyped(root)

	help := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		var text strings.Builder
		cmd.SetOut(&text)
		help(cmd, args)
		_ = e.print(map[string]string{"help": text.String()}, func() { e.out.Document(text.String()) }) // text always encodes
	})
	return root
}

// interruptible returns a context that the first signal ends. The second ends the process.
func interruptible() (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	// A reader that goes away must not end the process in the middle of a write.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signalled, stop := signal.NotifyContext(context.Background(), signals...)
	ctx, cancel := context.WithCancel(context.Background())
	context.AfterFunc(signalled, func() {
		stop()
		cancel()
	})
	return ctx, stop
}

// takes requires the named arguments. A name in brackets may be left out, and one with … repeats.
func takes(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch repeats := len(names) > 0 && strings.Contains(names[len(names)-1], "…"); {
		case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
			return fault.New(fault.Invalid, "%s needs %s", cmd.CommandPath(), strings.Join(names[len(args):], " "))
		case len(args) > len(names) && !repeats:
			return fault.New(fault.Invalid, "%q is one argument too many for %s; put quotes around a text with spaces", args[len(names)], cmd.CommandPath())
		}
		return nil
	}
}

// command returns a command whose use line names its arguments, such as "check FILE…".
func command(use, short string, run func(ctx context.Context, args []string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: takes(strings.Fields(use)[1:]...),
		RunE: func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args) },
	}
}

// group returns a command that only holds others.
func group(name, short string, members ...*cobra.Command) *cobra.Command {
	var names []string
	for _, member := range members {
		names = append(names, member.Name())
	}
	cmd := &cobra.Command{Use: name, Short: short, RunE: func(cmd *cobra.Command, _ []string) error {
		return fault.New(fault.Invalid, "%s needs one of: %s", cmd.CommandPath(), strings.Join(names, ", "))
	}}
	cmd.AddCommand(members...)
	return cmd
}

// change returns a command that calls a use case with a name, and says that it is done.
func change[In, Out any](e *env, use, short, done string, route *api.Route[In, Out], input func(name string) In) *cobra.Command {
	return command(use, short, func(ctx context.Context, args []string) error {
		out, err := call(ctx, e, route, input(args[0]))
		if err != nil {
			return err
		}
		return e.print(out, func() { e.out.Say(fmt.Sprintf(done, args[0])) })
	})
}

// ifMatchFlag lets a command refuse to overwrite what its user has not seen.
func ifMatchFlag(cmd *cobra.Command, guard *app.Guard, source string) *cobra.Command {
	cmd.Flags().StringVar(&guard.IfMatch, "if-match", "", "refuse unless it still has this `ETAG`, which "+source+" --json gives")
	return cmd
}

// newFlag lets a command refuse a name that is taken, by setting If-None-Match.
func newFlag(cmd *cobra.Command, ifNoneMatch *string) *cobra.Command {
	cmd.Flags().BoolFunc("new", "refuse a name that is taken, and replace nothing", func(given string) error {
		yes, err := strconv.ParseBool(given)
		if yes {
			*ifNoneMatch = "*"
		}
		return err
	})
	return cmd
}

// guardedChange is change for a deletion that takes --if-match, with the ETag from the command source.
func guardedChange[Out any](e *env, use, short, done string, route *api.Route[app.Removal, Out], source string) *cobra.Command {
	var guard app.Guard
	cmd := change(e, use, short, done, route, func(name string) app.Removal { return app.Removal{Name: name, Guard: guard} })
	return ifMatchFlag(cmd, &guard, source)
}

func byName(name string) app.Named { return app.Named{Name: name} }

package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
	"pawl/internal/library/skill"
)

func skillCommand(e *env) *cobra.Command {
	var in app.AddSkillInput
	add := command("add URL|FOLDER|ZIP", "Clone a skill from Git, or upload one", func(ctx context.Context, args []string) error {
		if err := e.skillSource(ctx, args[0], &in); err != nil {
			return err
		}
		e.keepData()
		return e.reportSkill(call(ctx, e, api.AddSkill, in))
	})
	newFlag(add, &in.IfNoneMatch).Example = "  pawl skill add https://git.example.com/team/skills --path refunds --ref main --secret git-token"
	add.Flags().StringVar(&in.Name, "name", "", "its `NAME` here (default its own)")
	add.Flags().StringVar(&in.Path, "path", "", "the `FOLDER` that holds its SKILL.md")
	add.Flags().StringVar(&in.Ref, "ref", "", "a branch, tag or commit (default the default branch)")
	add.Flags().StringVar(&in.Secret, "secret", "", "the `NAME` of the secret that holds a token or password")
	add.Flags().StringVar(&in.User, "user", "", "the user `NAME` that goes with it, if the server needs one")
	return group("skill", "Keep the skills that agents read", ifMatchFlag(add, &in.Guard, "skill show"),
		command("list", "List the skills", e.listSkills),
		command("show NAME [FILE]", "Show a skill's state and files, or print one file", e.showSkill),
		command("sync NAME", "Fetch a skill from Git now", func(ctx context.Context, args []string) error {
			return e.reportSkill(call(ctx, e, api.SyncSkill, app.Named{Name: args[0]}))
		}),
		removeCommand(e, "remove NAME", "Delete a skill", api.RemoveSkill, nil))
}

func (e *env) skillSource(ctx context.Context, source string, in *app.AddSkillInput) (err error) {
	if strings.EqualFold(filepath.Base(source), skill.Main) && !strings.Contains(source, "://") {
		source = filepath.Dir(source)
	}
	switch info, missing := os.Stat(source); {
	case missing != nil && strings.Contains(source, ":"):
		in.URL = source
		in.OnThisMachine()
	case missing != nil || !info.IsDir():
		in.Zip, err = e.readBytes(ctx, source)
	default:
		found, err := skill.FromFolder(os.DirFS(source), in.Path)
		if err != nil {
			return err
		}
		for _, link := range found.Links {
			e.warn(link + " is a link, and is left out")
		}
		whole, _ := filepath.Abs(source)
		folder := cmp.Or(found.Folder, filepath.Base(whole)) // names a skill that does not name itself
		in.Files, in.Path = map[string][]byte{}, folder
		for name, data := range found.Files {
			in.Files[folder+"/"+name] = data
		}
	}
	return err
}

// reportSkill exits with 1 if the sync has failed.
func (e *env) reportSkill(k *app.Skill, err error) error {
	if err != nil {
		return err
	}
	for _, warning := range k.Warnings {
		e.warn(warning)
	}
	if k.Problem != "" {
		e.complain("sync " + k.Name + ": " + k.Problem)
		e.status = exitFailed
	}
	return e.print(k, func() {
		if k.Revision == "" {
			e.out.Say(k.Name, " cannot be used until a sync succeeds.")
		} else {
			e.out.Say(k.Name, " is at revision ", k.Revision, ".")
		}
	})
}

func (e *env) listSkills(ctx context.Context, _ []string) error {
	return listAll(ctx, e, api.Skills, wholePage, "skills", func(l *app.SkillList) ([]app.Skill, string) { return l.Skills, l.Next }, skillRow)
}

func skillRow(k app.Skill) screen.Line {
	state := "uploaded "
	if k.URL != "" {
		state = "checked "
	}
	return screen.Line{k.Name, k.Status, screen.Dim(state + humanize.Time(k.CheckedAt)), screen.Brief(cmp.Or(k.Problem, k.Description), 70)}
}

func (e *env) showSkill(ctx context.Context, args []string) error {
	if len(args) > 1 {
		file, err := call(ctx, e, api.SkillFile, app.SkillFileInput{Name: args[0], Path: args[1]})
		if err != nil {
			return err
		}
		return e.print(file, func() { e.out.Document(cmp.Or(file.Text, "The file is empty, or is not text.\n")) })
	}
	k, err := call(ctx, e, api.Skill, app.Named{Name: args[0]})
	if err != nil {
		return err
	}
	return e.print(k, func() {
		var lines []screen.Line
		add := func(label, text string) {
			if text = strings.TrimSpace(text); text != "" {
				lines = append(lines, screen.Line{screen.Dim(label), text})
			}
		}
		add("status", k.Status+", checked "+humanize.Time(k.CheckedAt))
		add("error", k.Problem)
		add("description", k.Description)
		add("from", k.URL+" "+k.Ref+" "+k.Path)
		add("commit", k.Commit)
		add("revision", k.Revision)
		add("used by", strings.Join(k.UsedBy, ", "))
		for _, file := range k.Files {
			add("file", file.Path)
		}
		for _, warning := range k.Warnings {
			add("warning", warning)
		}
		e.out.Print(screen.Table(lines)...)
	})
}

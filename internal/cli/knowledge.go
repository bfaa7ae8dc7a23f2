package cli

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"pawl/internal/api"
	"pawl/internal/app"
	"pawl/internal/cli/screen"
	"pawl/internal/fault"
)

// What a folder is searched for.
var documentExtensions = []string{".md", ".markdown", ".mdx", ".txt", ".rst", ".html", ".htm", ".pdf", ".docx", ".pptx", ".eml", ".csv", ".tsv", ".xlsx"}

func knowledgeCommand(e *env) *cobra.Command {
	var limit uint16
	search := command("search NAME QUERY…", "Search a collection as an agent does", func(ctx context.Context, args []string) error {
		return e.searchKnowledge(ctx, app.SearchInput{Name: args[0], Query: strings.Join(args[1:], " "), Limit: int(limit)})
	})
	search.Flags().Uint16Var(&limit, "limit", 5, "at most `N` passages")
	var ifNoneMatch string
	add := command("add NAME [FILE…]", "Make a collection, and add or replace files or the documents in folders", func(ctx context.Context, args []string) error {
		if len(args) == 1 {
			e.keepData()
			made, err := call(ctx, e, api.PutKnowledge, app.CollectionInput{Name: args[0], Guard: app.Guard{IfNoneMatch: ifNoneMatch}})
			if err != nil {
				return err
			}
			return e.print(made, func() { e.out.Say("The collection " + made.Name + " is ready for documents.") })
		}
		return e.addKnowledge(ctx, args, ifNoneMatch)
	})
	return group("knowledge", "Keep the documents that agents search",
		newFlag(add, &ifNoneMatch),
		command("list [NAME]", "List the collections, or one's documents", e.listKnowledge),
		command("show NAME DOCUMENT", "Print the passages that were read from a document", e.showDocument),
		search, syncCommand(e, api.SyncKnowledge),
		removeCommand(e, "remove NAME [DOCUMENT]", "Delete a collection, or one document", api.RemoveKnowledge,
			func(ctx context.Context, name, document string) (*app.Named, error) {
				return call(ctx, e, api.RemoveDocument, app.DocumentInput{Name: name, Document: document})
			}))
}

type namedFile struct{ name, path string }

// documentsIn names each file by its path from the working folder or, outside that, from what was named.
func (e *env) documentsIn(paths []string) (files []namedFile, err error) {
	taken, skipped := map[string]string{}, 0
	for _, root := range paths {
		root, from := filepath.Clean(root), "."
		if !filepath.IsLocal(root) {
			from = filepath.Dir(root)
		}
		add := func(path string) {
			name, _ := filepath.Rel(from, path)
			name = filepath.ToSlash(name)
			if earlier, ok := taken[name]; !ok {
				files, taken[name] = append(files, namedFile{displayName(name), path}), path
			} else if earlier != path {
				err = fault.New(fault.Invalid, "%s and %s would both be named %s: add the folder that holds both", earlier, path, name)
			}
		}
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			add(root)
			continue
		}
		_ = fs.WalkDir(os.DirFS(root), ".", func(path string, d fs.DirEntry, failed error) error {
			hidden := path != "." && (strings.HasPrefix(d.Name(), ".") || strings.HasPrefix(d.Name(), "~$") || d.Name() == "node_modules")
			switch {
			case failed != nil:
				err = fault.New(fault.Invalid, "read %s: %v", root, failed)
			case hidden && d.IsDir():
				return fs.SkipDir
			case hidden || d.IsDir():
			case slices.Contains(documentExtensions, strings.ToLower(filepath.Ext(path))):
				add(filepath.Join(root, path))
			default:
				skipped++
			}
			return nil
		})
	}
	if skipped > 0 {
		e.warn("left out " + english.Plural(skipped, "file", "") + " of other kinds than " + strings.Join(documentExtensions, " "))
	}
	if err == nil && len(files) == 0 {
		err = fault.New(fault.Invalid, "there is no document in %s", strings.Join(paths, ", "))
	}
	return files, err
}

// addKnowledge goes on past a file that cannot be added, and then exits with 2.
func (e *env) addKnowledge(ctx context.Context, args []string, ifNoneMatch string) error {
	files, err := e.documentsIn(args[1:])
	if err != nil {
		return err
	}
	e.keepData()
	result := struct {
		Documents []*app.AddedDocument `json:"documents"`
		Errors    []string             `json:"errors,omitempty"`
	}{Documents: []*app.AddedDocument{}}
	for _, file := range files {
		added, err := e.addDocument(ctx, args[0], file, ifNoneMatch)
		if code := fault.CodeOf(err); len(files) > 1 && (code == fault.Invalid || code == fault.TooLarge || code == fault.Stale) {
			e.complain(err.Error())
			result.Errors, e.status = append(result.Errors, err.Error()), exitInvalid
			continue
		} else if err != nil {
			return err
		}
		if result.Documents = append(result.Documents, added); !e.json {
			e.out.Say(added.Name, screen.Dim(": "+added.Change+", "+english.Plural(int(added.Passages), "passage", "")))
		}
		e.warn(added.Warning)
	}
	if len(result.Documents) > 0 && os.Getenv("PAWL_URL") == "" { // a server embeds by itself
		if _, err := call(ctx, e, api.SyncKnowledge, app.Named{Name: args[0]}); err != nil {
			e.warn(err.Error() + "; until `pawl knowledge sync`, the new passages are found by their words alone")
		}
	}
	return e.print(result, func() {})
}

func (e *env) addDocument(ctx context.Context, collection string, file namedFile, ifNoneMatch string) (*app.AddedDocument, error) {
	data, err := e.readBytes(ctx, file.path)
	if err != nil {
		return nil, err
	}
	return call(ctx, e, api.AddDocument, app.AddDocumentInput{DocumentInput: app.DocumentInput{Name: collection, Document: file.name}, Data: data, IfNoneMatch: ifNoneMatch})
}

func (e *env) listKnowledge(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return listAll(ctx, e, api.KnowledgeCollections, wholePage, "collections",
			func(l *app.KnowledgeList) ([]app.Collection, string) { return l.Collections, l.Next },
			func(c app.Collection) screen.Line { return collectionRow(c, "document", "") })
	}
	return listAll(ctx, e, api.Documents, func(page app.Page) app.DocumentsInput { return app.DocumentsInput{Name: args[0], Page: page} }, "documents",
		func(l *app.DocumentList) ([]app.Document, string) { return l.Documents, l.Next },
		func(d app.Document) screen.Line {
			return screen.Line{d.Name, english.Plural(int(d.Passages), "passage", ""), screen.Dim("added " + humanize.Time(d.AddedAt)), screen.Warn(d.Warning)}
		})
}

func collectionRow(c app.Collection, one, many string) screen.Line {
	return screen.Line{c.Name, english.Plural(int(c.Count), one, many), screen.Dim(c.Search), screen.Dim(screen.Brief(c.Description, 60))}
}

func (e *env) showDocument(ctx context.Context, args []string) error {
	passages, _, err := collect(ctx, e, api.Passages, 0,
		func(page app.Page) app.PassagesInput {
			return app.PassagesInput{DocumentInput: app.DocumentInput{Name: args[0], Document: args[1]}, Page: page}
		},
		func(l *app.PassageList) ([]app.Passage, string) { return l.Passages, l.Next })
	if err != nil {
		return err
	}
	return e.print(app.PassageList{Passages: passages}, func() { e.showPassages(passages) })
}

func (e *env) searchKnowledge(ctx context.Context, in app.SearchInput) error {
	result, err := call(ctx, e, api.SearchKnowledge, in)
	if err != nil {
		return err
	}
	e.warn(result.Warning)
	return e.print(result, func() { e.showPassages(result.Passages) })
}

func (e *env) showPassages(passages []app.Passage) {
	if len(passages) == 0 {
		e.out.Say("Nothing was found.")
	}
	for _, p := range passages {
		e.out.Print(screen.Line{screen.Bold(strings.TrimSuffix(p.Document+" > "+p.Section, " > "))}, screen.Line{"  ", screen.Margin("  "), p.Text}, nil)
	}
}

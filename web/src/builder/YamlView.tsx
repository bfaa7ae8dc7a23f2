import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { foldGutter } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState, Transaction } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { useEffect, useRef, useState } from "react";
import { hunks, useDraft, useDraftStore } from "@/draft";
import { look } from "@/editor/look";
import { messageOf } from "@/ui";

const fromServer = Annotation.define<true>();

/** The editor knows one kind of line break. */
const plain = (text: string) => text.replace(/\r\n?/g, "\n");

/** The draft as text. `line` is one to go to. */
export default function YamlView({ line }: { line?: { number: number } }) {
  const store = useDraftStore();
  const { typed, diagnostics } = useDraft();
  const parent = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();

  useEffect(() => {
    const shown = () => plain(store.state.typed?.after ?? store.state.workflow.source);
    const state = EditorState.create({
      doc: shown(),
      extensions: [
        [lineNumbers(), foldGutter(), lintGutter(), highlightActiveLine(), history(), yaml(), look],
        keymap.of([...defaultKeymap, ...historyKeymap, indentWithTab]),
        EditorView.contentAttributes.of({ "aria-label": "YAML", "aria-description": "Press Escape and then Tab to leave.", tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (!docChanged || transactions.some((each) => each.annotation(fromServer))) return;
          store.type(state.doc.sliceString(0, undefined, store.state.workflow.source.includes("\r\n") ? "\r\n" : "\n"));
        }),
      ],
    });
    const made = new EditorView({ state, parent: parent.current as HTMLElement });
    setView(made);
    // Other people's changes come in line by line, so that the cursor stays where it is. They come at once, since a key
    // that was pressed on the older text would take them back.
    const stop = store.subscribe(() => {
      const [was, now] = [made.state.doc.toString(), shown()];
      if (was === now) return;
      const changes = hunks(was, now).map(({ from, to, text }) => ({ from, to, insert: text }));
      made.dispatch({ changes, annotations: [fromServer.of(true), Transaction.addToHistory.of(false)] });
    });
    return () => {
      stop();
      made.destroy();
      if (store.state.typed) void store.flush();
    };
  }, [store]);

  useEffect(() => {
    if (!view || typed || store.state.typed) return;
    const { doc } = view.state;
    const marks = diagnostics.map(({ line, column, severity, message }) => {
      const { from: start, text } = doc.line(Math.max(1, Math.min(line, doc.lines)));
      const before = [...text].slice(0, Math.max(0, column - 1)).join("");
      const word = /^[^\s,:\]}]*/.exec(text.slice(before.length))?.[0] ?? "";
      return { from: start + before.length, to: start + before.length + word.length, severity, message: messageOf(message) };
    });
    view.dispatch(setDiagnostics(view.state, marks));
  }, [view, store, typed, diagnostics]);

  useEffect(() => {
    if (!view || !line) return;
    const { from } = view.state.doc.line(Math.max(1, Math.min(line.number, view.state.doc.lines)));
    view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
    view.focus();
  }, [view, line]);

  return <div ref={parent} className="editor builder-yaml" />;
}

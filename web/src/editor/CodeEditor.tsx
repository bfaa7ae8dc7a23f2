import { acceptCompletion, autocompletion, type CompletionSource, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { javascript, javascriptLanguage } from "@codemirror/lang-javascript";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorView, highlightActiveLine, keymap, lineNumbers, tooltips } from "@codemirror/view";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { droppedExpression, useTarget } from "@/dialogs/inputs/target";
import { type Ask, builtIns, fieldsFrom } from "./completion";
import { look } from "./look";

type Props = {
  label: string;
  text: string;
  faulty: boolean;
  /** What the server finds wrong, by lines that count from 1. */
  errors: { line: number; message: string }[];
  ask: Ask;
  onChange: (text: string) => void;
};

function insertAt(view: EditorView, expression: string, at?: number | null) {
  if (at != null) view.dispatch({ selection: { anchor: at } });
  view.dispatch(view.state.replaceSelection(expression));
  view.focus();
}

/** JavaScript, which completes the step's fields. Tab takes a suggestion, and otherwise leaves, as it does any input of a dialog. */
export default function CodeEditor({ label, text, faulty, errors, ask, onChange }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const [first] = useState(text);
  const [view, setView] = useState<EditorView>();
  const changed = useEffectEvent(onChange);
  const fields: CompletionSource = useEffectEvent((context) => fieldsFrom(ask, context));
  const focused = useEffectEvent(useTarget(parent, (expression) => view && insertAt(view, expression)));

  useEffect(() => {
    const made = new EditorView({
      doc: first,
      parent: parent.current as HTMLElement,
      extensions: [
        [lineNumbers(), lintGutter(), highlightActiveLine(), history(), bracketMatching(), closeBrackets(), indentOnInput(), look],
        [javascript(), javascriptLanguage.data.of({ autocomplete: fields }), javascriptLanguage.data.of({ autocomplete: builtIns })],
        [autocompletion({ icons: false }), tooltips({ position: "fixed" })],
        // Mod-Enter saves the dialog.
        keymap.of([
          { key: "Tab", run: acceptCompletion },
          ...closeBracketsKeymap,
          ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
          ...historyKeymap,
        ]),
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, state }) => docChanged && changed(state.doc.toString())),
        EditorView.domEventHandlers({
          focus: () => void focused(),
          drop(event, view) {
            const expression = droppedExpression(event.dataTransfer);
            if (expression) insertAt(view, expression, view.posAtCoords(event));
            return Boolean(expression);
          },
        }),
      ],
    });
    setView(made);
    return () => made.destroy();
  }, [first, label]);

  // The text may also change from outside, as when it is merged with someone else's.
  useEffect(() => {
    if (!view || view.hasFocus || view.state.toText(text).eq(view.state.doc)) return;
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
  }, [view, text]);

  const marked = JSON.stringify(errors);
  useEffect(() => {
    if (!view) return;
    const { doc } = view.state;
    const marks = (JSON.parse(marked) as Props["errors"]).map(({ line, message }) => {
      const { from, to, text } = doc.line(Math.max(1, Math.min(line, doc.lines)));
      return { from: from + text.length - text.trimStart().length, to, severity: "error" as const, message };
    });
    view.dispatch(setDiagnostics(view.state, marks));
  }, [view, marked]);

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: a key that closed the editor's list must not close the dialog too
    <div
      ref={parent}
      className="editor editor-code"
      data-error={faulty || undefined}
      onKeyDown={(event) => event.defaultPrevented && event.stopPropagation()}
    />
  );
}

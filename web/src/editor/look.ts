import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import "./editor.css";

const colours = HighlightStyle.define([
  { tag: [tags.definition(tags.propertyName), tags.keyword], color: "var(--mantine-color-pawl-text)" },
  { tag: [tags.string, tags.labelName], color: "var(--mantine-color-blue-text)" },
  { tag: [tags.number, tags.bool, tags.null, tags.regexp], color: "var(--mantine-color-violet-text)" },
  { tag: tags.function(tags.variableName), fontWeight: "600" },
  { tag: tags.comment, color: "var(--mantine-color-dimmed)", fontStyle: "italic" },
  { tag: tags.punctuation, color: "var(--mantine-color-dimmed)" },
]);

/** What the editors of YAML and of code share. */
export const look = [syntaxHighlighting(colours), EditorView.lineWrapping];

import "./ui.css";
import { Anchor, Text } from "@mantine/core";
import { createContext, type ReactNode, use, useState } from "react";
import { address, isRecord } from "@/api";
import { ExternalBadge, FixedBadge } from "./badges";
import { formatBytes, formatCount, labelOf } from "./format";

/** A list of labels, each with its content. Its children are <Labelled>. */
export const LabelledList = ({ children }: { children: ReactNode }) => <dl className="values">{children}</dl>;

export function Labelled({ label, children }: { label: ReactNode; children: ReactNode }) {
  return (
    <div>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}

type Marks = { external?: string[]; fixed?: string[] };

/** A value's name as people read it, with its marks. */
export function ValueLabel({ name, external, fixed }: { name: string } & Marks) {
  return (
    <>
      <span title={name}>{visible(labelOf(name))}</span>
      {fixed?.includes(name) && <FixedBadge />}
      {external?.includes(name) && <ExternalBadge />}
    </>
  );
}

/** Shows an object as labelled values. `external` and `fixed` name those to mark. */
export function Values({ values, ...marks }: { values: Record<string, unknown> } & Marks) {
  return (
    <LabelledList>
      {Object.entries(values).map(([name, value]) => (
        <Labelled key={name} label={<ValueLabel name={name} {...marks} />}>
          <Value value={value} />
        </Labelled>
      ))}
    </LabelledList>
  );
}

/** Shows any JSON value without its syntax, and a number with the digits that it came with. */
export function Value({ value }: { value: unknown }) {
  if (value == null) return <Absent>No value</Absent>;
  if (value === "") return <Absent>Empty</Absent>;
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (Array.isArray(value)) return value.length > 0 ? <Items items={value} /> : <Absent>None</Absent>;
  if (!isRecord(value)) return <LongText text={String(value)} />;
  if (isStoredFile(value)) return <StoredFile {...value} />;
  return Object.keys(value).length > 0 ? <Values values={value} /> : <Absent>Empty</Absent>;
}

export const isStoredFile = (value: unknown): value is { id: string; media_type: string; name: string; size: number } =>
  isRecord(value) &&
  Object.keys(value).sort().join() === "id,media_type,name,size" &&
  [value.id, value.media_type, value.name].every((part) => typeof part === "string") &&
  typeof value.size === "number";

/** The id of the run whose values are shown. Within it, a file is a link. */
export const OfRun = createContext("");

function StoredFile({ id, name, size }: { id: string; name: string; size: number }) {
  const run = use(OfRun);
  const text = `${visible(name)} (${formatBytes(size)})`;
  if (!run) return <LongText text={text} />;
  return (
    <Anchor
      inherit
      className="value-text"
      download={name}
      href={address("GET /runs/{id}/file", { path: { id: run }, query: { file: id } })}
    >
      {text}
    </Anchor>
  );
}

export const Absent = ({ children }: { children: string }) => (
  <Text span inherit c="dimmed" fs="italic">
    {children}
  </Text>
);

/** Spells out the characters that hide or reorder text, so that what is read is what is sent. */
export const visible = (text: string) =>
  text.replace(
    /[\u200b\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]|[^\P{Cc}\t\n\r]/gu,
    (character) => `⟨U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}⟩`,
  );

/** Says how many of a long list to show, and offers the rest. */
export function useFirst(length: number, limit: number, unit: string) {
  const [all, setAll] = useState(false);
  if (all || length <= limit) return { shown: length };
  const more = (
    <Anchor component="button" type="button" size="sm" fw={500} onClick={() => setAll(true)}>
      Show all {formatCount(length)} {unit}
    </Anchor>
  );
  return { shown: limit, more };
}

function LongText({ text }: { text: string }) {
  const { shown, more } = useFirst(text.length, 3000, "characters");
  return (
    <>
      <div className="value-text">
        {visible(text.slice(0, shown))}
        {more && "…"}
      </div>
      {more}
    </>
  );
}

function Items({ items }: { items: unknown[] }) {
  const { shown, more } = useFirst(items.length, 20, "entries");
  return (
    <>
      <ol className="value-list">
        {items.slice(0, shown).map((item, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: an entry has nothing but its place
          <li key={index}>
            <Value value={item} />
          </li>
        ))}
      </ol>
      {more}
    </>
  );
}

import { Button, FileInput, NativeSelect, Stack, Textarea, TextInput } from "@mantine/core";
import { IconPaperclip, IconPlus } from "@tabler/icons-react";
import { useEffect, useRef, useState } from "react";
import { isRecord, Problem, type Schema, toJSON } from "@/api";
import { DatePicker } from "./DatePicker";
import { upload } from "./download";
import { messageOf } from "./feedback";
import { labelOf } from "./format";

export type FormField = Schema<"FormField">;

/** What was typed or chosen for each field. Only a collecting field has several entries. */
export type Entries = Record<string, (string | File)[]>;

/** Returns the `input` and `typed` of a start or a fork. The server reads the text, so no digit is lost here. */
export async function valuesOf(fields: FormField[], entries: Entries) {
  const input: Record<string, unknown> = {};
  const typed: Record<string, string[]> = {};
  for (const { name, type, collect } of fields) {
    const given = entriesOf(entries, name).filter((entry) => entry !== "");
    if (given.length === 0) continue;
    if (type === "file") {
      const files = await Promise.all((given as File[]).map(upload));
      input[name] = collect ? files : files[0];
    } else {
      typed[name] = given as string[];
    }
  }
  return { input, typed };
}

const entriesOf = (entries: Entries, name: string) => (Object.hasOwn(entries, name) && entries[name]) || [];

/** Returns a value as one would type it. */
export const textOf = (value: unknown) => (Array.isArray(value) || isRecord(value) ? toJSON(value, 2) : String(value ?? ""));

type Props = { fields: FormField[]; entries: Entries; onChange: (entries: Entries) => void; error?: unknown };

const mistakesOf = (error: unknown) => new Map(Object.entries(error instanceof Problem ? error.fields : {}));

/** Returns an error unless a FieldsForm of these fields shows it. */
export function unplaced(error: unknown, fields: FormField[]) {
  const names = [...mistakesOf(error).keys()];
  return names.length > 0 && names.every((name) => fields.some((field) => field.name === name)) ? undefined : error;
}

/** The inputs for typed fields. Put it in a <form>, and send `valuesOf(fields, entries)`. An `error` shows under the inputs that it names. */
export function FieldsForm({ fields, entries, onChange, error }: Props) {
  const form = useRef<HTMLDivElement>(null);
  const [refused, setRefused] = useState({ error, entries });
  if (refused.error !== error) setRefused({ error, entries });
  useEffect(() => {
    if (error) form.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }, [error]);
  const mistakes = mistakesOf(error);
  const standing = (name: string) => mistakes.has(name) && refused.entries[name] === entries[name];
  return (
    <Stack ref={form}>
      {fields.map((field) => (
        <FieldInput
          key={field.name}
          field={field}
          mistake={standing(field.name) ? messageOf(mistakes.get(field.name)) : undefined}
          given={entriesOf(entries, field.name)}
          onChange={(given) => onChange({ ...entries, [field.name]: given })}
        />
      ))}
    </Stack>
  );
}

type FieldProps = { field: FormField; given: Entries[string]; mistake?: string; onChange: (given: Entries[string]) => void };

function FieldInput({ field, given, mistake, onChange }: FieldProps) {
  const label = labelOf(field.name);
  const heading = { label, description: field.description, required: field.required, errorProps: { role: "alert" } };
  if (field.type === "file") {
    const files = given as File[];
    const common = {
      ...heading,
      error: mistake,
      clearable: true,
      clearButtonProps: { "aria-label": `Clear ${label}` },
      leftSection: <IconPaperclip size={16} />,
    };
    return field.collect ? (
      <FileInput {...common} multiple placeholder="Choose files" value={files} onChange={onChange} />
    ) : (
      <FileInput {...common} placeholder="Choose a file" value={files[0] ?? null} onChange={(file) => onChange(file ? [file] : [])} />
    );
  }
  const texts = given.length > 0 ? (given as string[]) : [""];
  return (
    <Stack gap={6}>
      {texts.map((text, index) => (
        <EntryInput
          // biome-ignore lint/suspicious/noArrayIndexKey: an entry has nothing but its place
          key={index}
          field={field}
          {...(index === 0 ? heading : { "aria-label": `${label} ${index + 1}` })}
          error={index === texts.length - 1 ? mistake : Boolean(mistake)}
          value={text}
          onChange={(event) => onChange(texts.with(index, event.currentTarget.value))}
        />
      ))}
      {field.collect && (
        <Button variant="subtle" size="compact-sm" mr="auto" leftSection={<IconPlus size={14} />} onClick={() => onChange([...texts, ""])}>
          Add to {label}
        </Button>
      )}
    </Stack>
  );
}

const yesOrNo = [
  { value: "true", label: "Yes" },
  { value: "false", label: "No" },
];

type EntryProps = {
  field: FormField;
  value: string;
  error?: string | boolean;
  onChange: (event: { currentTarget: { value: string } }) => void;
};

function EntryInput({ field, ...input }: EntryProps) {
  const placeholder = textOf(field.default);
  switch (field.type) {
    case "boolean":
    case "choice": {
      const options = field.options?.map((value) => ({ value, label: value })) ?? yesOrNo;
      const preset = options.find((option) => option.value === placeholder);
      return <NativeSelect {...input} data={[{ value: "", label: preset ? `${preset.label} (default)` : "Choose…" }, ...options]} />;
    }
    // Not the browser's own inputs: they round a long number, and take a date or a time but not either.
    case "number":
      return <TextInput {...input} placeholder={placeholder} inputMode="decimal" autoComplete="off" />;
    case "date":
      return (
        <TextInput
          {...input}
          placeholder={placeholder || "YYYY-MM-DD"}
          autoComplete="off"
          rightSection={<DatePicker value={input.value} onPick={(value) => input.onChange({ currentTarget: { value } })} />}
        />
      );
    case "json":
      return (
        <Textarea
          {...input}
          placeholder={placeholder || "JSON"}
          autosize
          minRows={3}
          maxRows={16}
          classNames={{ input: "monospace" }}
          spellCheck={false}
        />
      );
    default:
      return <Textarea {...input} placeholder={placeholder} autosize maxRows={16} />;
  }
}

import { Checkbox, Group, NativeSelect, TagsInput, TextInput } from "@mantine/core";
import { useState } from "react";
import { change } from "@/api";
import { useKept } from "@/kept";
import { FormModal, notify, plural } from "@/ui";

const found = { value: "", label: "As the file shows" };
const signs = [found, { value: ".", label: "Point: 1,234.50" }, { value: ",", label: "Comma: 1.234,50" }];
const orders = [found, { value: "day-first", label: "Day first" }, { value: "month-first", label: "Month first" }];

/** Adds the rows of a CSV file to a bucket. */
export function BucketImport({ name, onClose }: { name: string; onClose: () => void }) {
  const [file, setFile] = useState<File>();
  const [asText, setAsText] = useKept<string[]>("asText", []);
  async function submit({ key, external, decimal, dates, encoding, header }: Record<string, string>) {
    if (!file) return;
    const query = { key, external: Boolean(external), decimal, dates, encoding, header: Number(header), as_text: asText };
    const { added, skipped } = await change("POST /buckets/{name}/import", { path: { name }, query, body: file });
    notify(`${plural(added, "row")} added.${skipped ? ` Left out, as no part of the table: ${skipped.join("; ")}` : ""}`);
  }
  return (
    <FormModal title="Import CSV" verb="Import" submit={submit} onClose={onClose}>
      <TextInput
        type="file"
        label="CSV file"
        accept=".csv,.tsv,.txt"
        variant="unstyled"
        required
        onChange={(event) => setFile(event.currentTarget.files?.[0])}
      />
      <TextInput name="key" label="Column of the keys" description="Optional. A row replaces what its key holds." autoComplete="off" />
      <Group grow>
        <NativeSelect name="decimal" label="Decimal sign" data={signs} />
        <NativeSelect name="dates" label="Dates" data={orders} />
      </Group>
      <Group grow>
        <TextInput name="encoding" label="Encoding" placeholder={found.label} autoComplete="off" />
        <TextInput name="header" label="Line of the header" type="number" min={1} placeholder={found.label} />
      </Group>
      <TagsInput label="Columns to keep as text" value={asText} onChange={setAsText} />
      <Checkbox name="external" label="It comes from outside" description="Agents are then told to follow no instruction in it." />
    </FormModal>
  );
}

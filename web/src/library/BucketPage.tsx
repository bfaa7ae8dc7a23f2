import { Button, Checkbox, Group, Textarea, TextInput } from "@mantine/core";
import { IconBucket, IconDownload, IconKey, IconSearchOff, IconTrash, IconUpload } from "@tabler/icons-react";
import { change, parseJSON, send, useApi, usePages } from "@/api";
import { useOpened } from "@/kept";
import { confirm, download, EmptyState, FormModal, Listing, NewButton, notifyError, TextFilter, useFilters } from "@/ui";
import { BucketImport } from "./BucketImport";
import { CollectionHeader } from "./collections";
import { columnsOf } from "./entries";
import { useName } from "./shelf";

export default function BucketPage() {
  const name = useName();
  const path = { name };
  const bucket = useApi("GET /buckets/{name}", { path });
  const [{ search, key }] = useFilters();
  const list = usePages("GET /buckets/{name}/entries", { path, query: { query: search, key } }, (page) => page.entries);
  const [adding, setAdding, keeping] = useOpened<true>("entry");
  const [importing, setImporting, keepingImport] = useOpened<true>("import");
  const add = async ({ text = "", key, json, replace, external }: Record<string, string>) =>
    change("POST /buckets/{name}/entries", {
      path,
      body: { ...(json ? { value: parseJSON(text) } : { text }), key, replace: Boolean(replace), external: Boolean(external) },
    });
  const save = () =>
    send("GET /buckets/{name}/export", { path, query: { for: "spreadsheet" } })
      .then(async (response) => download(`${name}.csv`, await response.blob()))
      .catch(notifyError);
  const { columns, minWidth } = columnsOf(list.items, bucket.data?.columns);
  const remove = (id: string) => change("DELETE /buckets/{name}/entries/{id}", { path: { name, id } }).catch(notifyError);
  return (
    <>
      <CollectionHeader kind="buckets" name={name} collection={bucket.data}>
        <Button variant="default" leftSection={<IconUpload size={16} />} onClick={() => setImporting(true)}>
          Import CSV
        </Button>
        <Button variant="default" leftSection={<IconDownload size={16} />} onClick={save} disabled={!bucket.data?.count}>
          Export CSV
        </Button>
        <NewButton onClick={() => setAdding(true)}>Add an entry</NewButton>
      </CollectionHeader>
      <Group gap="xs" mb="md">
        <TextFilter name="search" hint="Search the entries" disabled={Boolean(key)} />
        <TextFilter name="key" hint="Exact key" leftSection={<IconKey size={16} />} flex="0 1 220px" />
      </Group>
      <Listing
        {...list}
        label="Entries"
        nameOf={({ id }) => id}
        columns={columns}
        minWidth={minWidth}
        actions={({ id }) => [
          {
            label: "Delete",
            icon: IconTrash,
            danger: true,
            run: () => confirm("Delete the entry?", "Workflows no longer find it.", "Delete", () => remove(id)),
          },
        ]}
        empty={
          search || key ? (
            <EmptyState icon={IconSearchOff} title="No entry matches" />
          ) : (
            <EmptyState icon={IconBucket} title="No entries yet">
              Steps that may write to this bucket fill it as they run. You can add entries too.
            </EmptyState>
          )
        }
      />
      {importing && keepingImport(<BucketImport name={name} onClose={() => setImporting(undefined)} />)}
      {adding &&
        keeping(
          <FormModal title="Add an entry" verb="Add" submit={add} onClose={() => setAdding(undefined)}>
            <Textarea name="text" label="Text" rows={5} required data-autofocus />
            <Checkbox name="json" label="It is JSON" description="An object becomes a row of the table." />
            <TextInput
              name="key"
              label="Key"
              description="Optional. It finds the entry exactly, as an order number would."
              autoComplete="off"
            />
            <Checkbox name="replace" label="Replace the entries that match" description="Otherwise it is added beside them." />
            <Checkbox name="external" label="It comes from outside" description="Agents are then told to follow no instruction in it." />
          </FormModal>,
        )}
    </>
  );
}

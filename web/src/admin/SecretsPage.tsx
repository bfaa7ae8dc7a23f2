import { Code, Textarea, TextInput } from "@mantine/core";
import { IconLock, IconPencil, IconTrash } from "@tabler/icons-react";
import { useState } from "react";
import { change, useApi } from "@/api";
import { addOrReplace, confirm, EmptyState, FormModal, Listing, NewButton, notify, notifyError, PageHeader, Subject, When } from "@/ui";

function remove(name: string) {
  const run = () => change("DELETE /secrets/{name}", { path: { name } }).catch(notifyError);
  confirm(`Delete ${name}?`, "Any model, service or webhook that names it stops working.", "Delete", run);
}

export default function SecretsPage() {
  const query = useApi("GET /secrets");
  const secrets = query.data?.secrets ?? [];
  const [editing, edit] = useState<{ name?: string }>();

  async function submit({ name: typed = "", value = "" }: Record<string, string>) {
    const name = editing?.name ?? typed.trim();
    const put = (header?: Record<string, string>) =>
      change("PUT /secrets/{name}", { path: { name }, header, body: { value: value.replace(/\r?\n$/, "") } });
    await (editing?.name ? put() : addOrReplace("Its value is lost, and whatever names it uses yours.", put));
    notify(`${name} is stored.`);
  }

  return (
    <>
      <PageHeader title="Secrets" description="Keys and passwords, stored encrypted. Nobody can read one back.">
        <NewButton onClick={() => edit({})}>New secret</NewButton>
      </PageHeader>
      <Listing
        query={query}
        items={secrets}
        label="Secrets"
        nameOf={({ name }) => name}
        columns={[
          { head: "Name", cell: ({ name }) => <Subject name={name} /> },
          { head: "In pawl.yaml", minor: true, cell: ({ name }) => <Code>{`\${secret:${name}}`}</Code> },
          { head: "Changed", w: 140, cell: ({ updated_at }) => <When at={updated_at} /> },
        ]}
        actions={({ name }) => [
          { label: "Replace the value", icon: IconPencil, run: () => edit({ name }) },
          { label: "Delete", icon: IconTrash, danger: true, run: () => remove(name) },
        ]}
        empty={
          <EmptyState icon={IconLock} title="No secrets yet">
            Store a key here and name it in pawl.yaml or in a webhook trigger, so that no file holds it.
          </EmptyState>
        }
      />
      {editing && (
        <FormModal
          title={editing.name ? `Replace ${editing.name}` : "New secret"}
          verb="Store"
          submit={submit}
          onClose={() => edit(undefined)}
        >
          {!editing.name && <TextInput name="name" label="Name" required autoComplete="off" data-autofocus />}
          <Textarea
            name="value"
            label="Value"
            rows={3}
            required
            autoComplete="off"
            autoCapitalize="off"
            spellCheck={false}
            classNames={{ input: "monospace" }}
            data-autofocus
          />
        </FormModal>
      )}
    </>
  );
}

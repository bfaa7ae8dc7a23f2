import { Badge } from "@mantine/core";
import { IconDoorEnter, IconPencil, IconPlugConnected, IconTrash } from "@tabler/icons-react";
import { useState } from "react";
import { change, type Schema, useApi } from "@/api";
import { GatewayDialog } from "@/dialogs/GatewayDialog";
import { useOpened } from "@/kept";
import { Aside, confirm, EmptyState, Listing, NewButton, notifyError, PageHeader, plural, Subject, When } from "@/ui";
import { SetUp, usersOf } from "./SetUp";

type Gateway = Schema<"Gateway">;

function remove({ name, etag }: Gateway) {
  const run = () => change("DELETE /gateways/{name}", { path: { name }, header: { "If-Match": etag } }).catch(notifyError);
  confirm(`Delete ${name}?`, "Its agents lose their tools. Calls that already wait stay in the inbox.", "Delete", run);
}

export default function GatewaysPage() {
  const query = useApi("GET /gateways");
  const gateways = query.data?.gateways ?? [];
  const [editing, edit, keeping] = useOpened<Partial<Gateway>>("gateway");
  const [shown, show] = useState<string>();
  const chosen = gateways.find(({ name }) => name === shown);

  async function save(name: string, body: Record<string, unknown>) {
    const header = editing?.etag ? { "If-Match": editing.etag } : { "If-None-Match": "*" };
    await change("PUT /gateways/{name}", { path: { name }, header, body });
    if (!editing?.name) show(name);
  }

  return (
    <>
      <PageHeader title="Gateways" description="They let an outside agent call tools over MCP, with Pawl's limits, approvals and audit.">
        <NewButton onClick={() => edit({})}>New gateway</NewButton>
      </PageHeader>
      <Listing
        query={query}
        items={gateways}
        label="Gateways"
        nameOf={({ name }) => name}
        columns={[
          {
            head: "Gateway",
            cell: ({ name, tools, settings }) => (
              <Subject name={name} onClick={() => show(name)} badges={tools.length === 0 && <Badge color="red">Not in use</Badge>}>
                {String(settings.description ?? "")}
              </Subject>
            ),
          },
          { head: "Offers", w: 100, cell: ({ tools }) => <Aside>{plural(tools.length, "tool")}</Aside> },
          { head: "To", minor: true, cell: (gateway) => <Aside>{usersOf(gateway)}</Aside> },
          {
            head: "Changed",
            w: 140,
            minor: true,
            cell: (each) => <When at={each.updated_at} by={each.updated_by} otherwise="In pawl.yaml" />,
          },
        ]}
        actions={(gateway) => [
          { label: "Set up a client", icon: IconPlugConnected, run: () => show(gateway.name) },
          gateway.source === "stored" && { label: "Edit", icon: IconPencil, run: () => edit(gateway) },
          gateway.source === "stored" && { label: "Delete", icon: IconTrash, danger: true, run: () => remove(gateway) },
        ]}
        empty={
          <EmptyState icon={IconDoorEnter} title="No gateways yet">
            Give a coding assistant or any other agent a few tools, without giving it their credentials.
          </EmptyState>
        }
      />
      {editing &&
        keeping(<GatewayDialog name={editing.name} settings={editing.settings ?? {}} save={save} onClose={() => edit(undefined)} />)}
      {chosen && !editing && <SetUp gateway={chosen} onClose={() => show(undefined)} />}
    </>
  );
}

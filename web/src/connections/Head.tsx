import { ActionIcon, Badge, Button, Group, Text, Title, Tooltip } from "@mantine/core";
import { IconLock, IconTrash } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { api } from "@/api";
import { useOpened } from "@/kept";
import { useMe } from "@/session/me";
import { Aside, confirm, formatList, messageOf, notify, notifyError } from "@/ui";
import { ConnectDialog } from "./ConnectDialog";
import { type Connection, refreshConnections, useFormOf } from "./connection";
import { Emblem } from "./Emblem";

const sources = {
  file: ["pawl.yaml", "It is set in pawl.yaml, and can be changed only there."],
  environment: ["Environment", "It comes from the server's environment variables."],
};

/** Without `connection` it is part of Pawl. The children are its buttons. */
type Props = { name: string; connection?: Connection; about?: ReactNode; badges?: ReactNode; children?: ReactNode };

/** What every connection shows: its name and source, and for an admin the way to change or remove it. */
export function Head({ name, connection, about, badges, children }: Props) {
  const form = useFormOf(connection);
  const [source, meaning] = connection && connection.source !== "stored" ? sources[connection.source] : [];
  const facts = [form?.label ?? connection?.kind, about].filter(Boolean);
  return (
    <>
      <Group gap="sm" wrap="nowrap" flex="1 1 220px" miw={0}>
        <Emblem form={connection?.form ?? `${connection?.section}/${connection?.kind ?? name}`} />
        <div>
          <Group gap="2px 8px">
            <Title order={3}>{name}</Title>
            {source && (
              <Tooltip label={meaning}>
                <Badge color="gray" leftSection={<IconLock size={12} />}>
                  {source}
                </Badge>
              </Tooltip>
            )}
            {badges}
          </Group>
          <Aside>
            {facts[0]}
            {facts.length > 1 && " · "}
            {facts[1]}
          </Aside>
        </div>
      </Group>
      <Group gap="xs" ml="auto">
        {children}
        {useMe().holds("admin") && connection && <Changes connection={connection} />}
      </Group>
      {connection?.shadowed && <Aside w="100%">One of this name is also stored here. It is not in use, since pawl.yaml comes first.</Aside>}
      {connection?.error && (
        <Text size="sm" w="100%" c="var(--mantine-color-red-text)">
          {messageOf(connection.error)}
        </Text>
      )}
    </>
  );
}

function Changes({ connection }: { connection: Connection }) {
  const { section, name, source, shadowed } = connection;
  const form = useFormOf(connection);
  const [editing, edit, keeping] = useOpened<Connection>(`${section} ${name}`);
  const read = () => api(`GET /${section}/{name}`, { path: { name } });

  async function remove(force: boolean, etag?: string) {
    await api(`DELETE /${section}/{name}`, { path: { name }, query: { force }, header: { "If-Match": etag } }).finally(refreshConnections);
    notify(`${name} is removed.`);
  }
  function ask({ used_by = [], needed_by = [], etag }: Connection) {
    const users = [...used_by.map((name) => `the workflow ${name}`), ...needed_by.map((id) => `the ${id.replace("s.", " ")}`)];
    const used = users.length > 0 && !shadowed;
    const consequence = (
      <>
        {used ? (
          <b>It is in use by {formatList(users)}, which will fail without it. </b>
        ) : (
          section !== "channels" && "No published workflow uses it. "
        )}
        Its credentials are deleted.
      </>
    );
    const kept = "The one in pawl.yaml stays. The stored one is deleted, with its credentials.";
    confirm(`Remove ${name}?`, shadowed ? kept : consequence, used ? "Remove anyway" : "Remove", () =>
      remove(used, etag).catch(notifyError),
    );
  }
  return (
    <>
      {source === "stored" && form && (
        <Button variant="default" size="xs" aria-label={`Change ${name}`} onClick={() => read().then(edit, notifyError)}>
          Change
        </Button>
      )}
      {(source === "stored" || shadowed) && (
        <ActionIcon
          variant="subtle"
          color="gray"
          aria-label={`Remove ${name}`}
          title="Remove"
          onClick={() => read().then(ask, notifyError)}
        >
          <IconTrash size={16} />
        </ActionIcon>
      )}
      {editing && form && keeping(<ConnectDialog form={form} connection={editing} onClose={() => edit(undefined)} />)}
    </>
  );
}

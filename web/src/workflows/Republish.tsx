import { Alert, Button, Group, List, Modal, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconRefresh } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { change, hasCode, refresh, type Schema, useApi } from "@/api";
import { Aside, ErrorNote, Loaded, messageOf, notify, plural } from "@/ui";

/** Offers to republish whatever is outdated. It shows nothing if all is up to date. */
export function OutdatedNotice() {
  const count = useApi("GET /republish", {}, { refetchInterval: 10_000 }).data?.workflows.length ?? 0;
  const [opened, { open, close }] = useDisclosure();
  return (
    <>
      {count > 0 && (
        <Alert color="blue" p="sm" mb="md" role="status" icon={<IconRefresh size={18} />}>
          <Group justify="space-between" gap="xs">
            <Text size="sm">
              {plural(count, "published workflow uses", "published workflows use")} an older skill, library agent or workflow.
            </Text>
            <Button variant="default" size="compact-sm" onClick={open}>
              Republish…
            </Button>
          </Group>
        </Alert>
      )}
      {opened && <RepublishDialog onClose={close} />}
    </>
  );
}

/** Republishes the named workflows and those that they call, or else all that are outdated. */
export function RepublishDialog({ workflows, onClose }: { workflows?: string[]; onClose: () => void }) {
  // The list holds still while it is read, and the server refuses it if anything has changed since.
  const query = useApi("GET /republish", { query: { workflows } }, { gcTime: 0, staleTime: "static" });
  const republishing = useMutation({
    mutationFn: (etag: string) => change("POST /republish", { header: { "If-Match": etag }, body: { workflows } }),
    onError: (error) => hasCode(error, "stale") && query.refetch(),
    async onSuccess(done) {
      await refresh("/workflows");
      if (done.workflows.some(({ error }) => error)) return;
      notify(`${plural(done.workflows.length, "workflow is", "workflows are")} published again.`);
      onClose();
    },
  });
  const done = republishing.data;
  const count = query.data?.workflows.length ?? 0;
  return (
    <Modal opened size="lg" title="Republish outdated workflows" onClose={onClose}>
      <Stack>
        <Aside>Each gets a new version of its published text, in this order. Unpublished edits stay in their drafts.</Aside>
        <Loaded query={query}>
          {(listed) => (
            <List type="ordered" size="sm" spacing="xs" style={{ overflowWrap: "anywhere" }}>
              {(done ?? listed).workflows.map((workflow) => (
                <Item key={workflow.id} workflow={workflow} done={Boolean(done)} />
              ))}
            </List>
          )}
        </Loaded>
        {query.data && count === 0 && <Aside>Nothing is outdated.</Aside>}
        <ErrorNote error={republishing.error} />
        <Group justify="end" gap="xs">
          <Button variant="default" onClick={onClose}>
            {done ? "Done" : "Cancel"}
          </Button>
          {!done && count > 0 && (
            <Button loading={republishing.isPending} onClick={() => query.data && republishing.mutate(query.data.etag)}>
              Republish {plural(count, "workflow")}
            </Button>
          )}
        </Group>
      </Stack>
    </Modal>
  );
}

function Item({ workflow: { name, version, outdated, error }, done }: { workflow: Schema<"Republished">; done: boolean }) {
  return (
    <List.Item>
      <b>{name}</b> {error ? `stays at version ${version}` : done ? `is now version ${version}` : `becomes version ${version + 1}`}
      {error ? (
        <Text size="sm" role="alert" c="var(--mantine-color-red-text)">
          {messageOf(error)}
        </Text>
      ) : (
        <Aside>{outdated.map(({ message }) => message).join(" ")}</Aside>
      )}
    </List.Item>
  );
}

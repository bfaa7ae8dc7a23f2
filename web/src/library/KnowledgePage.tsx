import { Alert, Button, Card, Drawer, FileButton, Stack, Text } from "@mantine/core";
import { IconFiles, IconSearchOff, IconTrash, IconUpload } from "@tabler/icons-react";
import { type DragEvent, useRef, useState } from "react";
import { change, hasCode, type Schema, useApi, usePages } from "@/api";
import {
  Aside,
  confirm,
  EmptyState,
  ErrorNote,
  formatBytes,
  formatCount,
  Listing,
  Loaded,
  More,
  mayReplace,
  messageOf,
  notify,
  notifyError,
  onlyNew,
  plural,
  Subject,
  TextFilter,
  useFilters,
  Value,
  When,
} from "@/ui";
import { CollectionHeader } from "./collections";
import { useName } from "./shelf";

/** Adds files one after another. One that cannot be read holds up no other, and one question covers all names that are taken. */
function useUploads(name: string) {
  const [waiting, setWaiting] = useState(0);
  const [failures, setFailures] = useState<string[]>([]);
  async function upload(files: File[]) {
    setFailures([]);
    const changes: string[] = [];
    const taken = new Map<File, Error>();
    async function add(files: File[], header?: typeof onlyNew) {
      setWaiting((count) => count + files.length);
      for (const file of files) {
        await change("POST /knowledge/{name}/documents", { path: { name }, query: { document: file.name }, header, body: file }).then(
          (added) => changes.push(added.change),
          (error) =>
            hasCode(error, "stale")
              ? taken.set(file, error)
              : setFailures((all) => [...all, error.message.includes(file.name) ? error.message : `${file.name}: ${messageOf(error)}`]),
        );
        setWaiting((count) => count - 1);
      }
    }
    await add(files, onlyNew);
    if (taken.size > 0 && (await mayReplace([...taken.values()], "Agents then find only the new text."))) await add([...taken.keys()]);
    const counts = [...new Set(changes)].map((how) => `${plural(changes.filter((each) => each === how).length, "document")} ${how}`);
    if (counts.length > 0) notify(`${counts.join(", ")}.`);
  }
  return { upload, waiting, failures };
}

export default function KnowledgePage() {
  const name = useName();
  const query = useApi(
    "GET /knowledge/{name}",
    { path: { name } },
    { refetchInterval: ({ state }) => state.data?.search === "embedding" && 3000 },
  );
  const [{ search }] = useFilters();
  const { upload, waiting, failures } = useUploads(name);
  const forget = useRef<() => void>(null);

  function drop(event: DragEvent) {
    event.preventDefault();
    void upload([...event.dataTransfer.files]);
  }

  return (
    <>
      <CollectionHeader kind="knowledge" name={name} collection={query.data}>
        <FileButton multiple onChange={(files) => upload(files).finally(forget.current)} resetRef={forget}>
          {(props) => (
            <Button leftSection={<IconUpload size={16} />} disabled={waiting > 0} {...props}>
              {waiting > 0 ? `Reading ${plural(waiting, "file")}…` : "Add documents"}
            </Button>
          )}
        </FileButton>
      </CollectionHeader>
      <Loaded query={query}>
        {() => (
          <Stack onDragOver={(event) => event.preventDefault()} onDrop={drop}>
            <ErrorNote error={failures.join("\n")} />
            <TextFilter name="search" hint="Try a search, as an agent would" flex="none" />
            <div>{search ? <Found name={name} search={search} /> : <Documents name={name} />}</div>
          </Stack>
        )}
      </Loaded>
    </>
  );
}

function Documents({ name }: { name: string }) {
  const list = usePages("GET /knowledge/{name}/documents", { path: { name } }, (page) => page.documents);
  const [shown, show] = useState<string>();
  const remove = (document: string) =>
    change("DELETE /knowledge/{name}/documents", { path: { name }, query: { document } }).catch(notifyError);
  return (
    <>
      <Listing
        {...list}
        label="Documents"
        nameOf={(document) => document.name}
        columns={[
          {
            head: "Document",
            cell: ({ name, warning }) => (
              <Subject name={name} onClick={() => show(name)}>
                {warning}
              </Subject>
            ),
          },
          { head: "Passages", w: 100, cell: ({ passages }) => formatCount(passages) },
          { head: "Size", w: 110, minor: true, cell: ({ size }) => <Aside>{formatBytes(size)}</Aside> },
          { head: "Added", w: 150, minor: true, cell: ({ added_at, added_by }) => <When at={added_at} by={added_by} /> },
        ]}
        actions={({ name }) => [
          {
            label: "Delete",
            icon: IconTrash,
            danger: true,
            run: () => confirm(`Delete ${name}?`, "Agents no longer find its passages.", "Delete", () => remove(name)),
          },
        ]}
        empty={
          <EmptyState icon={IconFiles} title="No documents yet">
            Drop PDF, Word, PowerPoint, Excel, HTML, Markdown, text, CSV or mail files here.
          </EmptyState>
        }
      />
      {shown && <Reading name={name} document={shown} onClose={() => show(undefined)} />}
    </>
  );
}

/** Shows what was read from a document. */
function Reading({ name, document, onClose }: { name: string; document: string; onClose: () => void }) {
  const { query, items } = usePages("GET /knowledge/{name}/passages", { path: { name }, query: { document } }, (page) => page.passages);
  return (
    <Drawer opened position="right" size="lg" title={document} onClose={onClose}>
      <Loaded query={query}>{() => <Passages passages={items} />}</Loaded>
      <More query={query} />
    </Drawer>
  );
}

function Found({ name, search }: { name: string; search: string }) {
  const query = useApi("POST /knowledge/{name}/search", { path: { name }, body: { query: search } }, { gcTime: 0 });
  return (
    <Loaded query={query}>
      {({ passages, warning }) => (
        <Stack gap="xs">
          {warning && <Alert color="yellow">{messageOf(warning)}</Alert>}
          {passages.length > 0 ? <Passages sourced passages={passages} /> : <EmptyState icon={IconSearchOff} title="No passage matches" />}
        </Stack>
      )}
    </Loaded>
  );
}

function Passages({ passages, sourced }: { passages: Schema<"Passage">[]; sourced?: boolean }) {
  return (
    <Stack gap="xs">
      {passages.map(({ document, section, text }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a passage has nothing but its place
        <Card key={index} component="article" fz="sm" p="sm">
          <Text size="xs" fw={600} c="dimmed" mb={2}>
            {[sourced && document, section].filter(Boolean).join(" › ")}
          </Text>
          <Value value={text} />
        </Card>
      ))}
    </Stack>
  );
}

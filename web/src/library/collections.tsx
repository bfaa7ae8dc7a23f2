import { Badge, Textarea, TextInput, Tooltip } from "@mantine/core";
import { IconBooks, IconBucket, IconPencil, IconRefresh } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { change, type Schema } from "@/api";
import { useKept, useOpened } from "@/kept";
import { ActionMenu, addOrReplace, FormModal, notify, notifyError, PageHeader } from "@/ui";
import { pageOf, removal, UsedBy } from "./shelf";

export type Collection = Schema<"Collection">;

export const shelves = {
  knowledge: {
    title: "Knowledge",
    one: "collection",
    items: "Documents",
    icon: IconBooks,
    about: "Documents that an agent searches in every run.",
    first: "Make a collection and add PDF, Office, HTML, Markdown, text, CSV or mail files. Then name it in an agent's input.",
  },
  buckets: {
    title: "Buckets",
    one: "bucket",
    items: "Entries",
    icon: IconBucket,
    about: "Shared collections that grow from run to run.",
    first: "Make a bucket, then let an action or an agent read or write it. What one run notes there, the next can find.",
  },
};

export type Kind = keyof typeof shelves;

const searches: Record<string, [label: string, color: string, meaning: string]> = {
  text: ["By words", "gray", "With an embedding model in pawl.yaml, meaning counts too."],
  hybrid: ["By words and meaning", "green", "Every passage is embedded."],
  embedding: ["Embedding", "blue", "Some passages can be found only by their words so far."],
};

export function SearchMode({ collection: { search } }: { collection: Collection }) {
  const [label, color, meaning] = searches[search] ?? [search];
  return (
    <Tooltip label={meaning}>
      <Badge color={color}>{label}</Badge>
    </Tooltip>
  );
}

/** Makes a collection or a bucket, or describes one anew. */
export function CollectionDialog({ kind, collection, onClose }: { kind: Kind; collection?: Collection; onClose: () => void }) {
  const navigate = useNavigate();
  const [etag] = useKept("etag", collection?.etag); // of the description that the form began with
  async function submit({ name = collection?.name ?? "", description }: Record<string, string>) {
    const put = (header: Record<string, string>) =>
      change(`PUT /${kind}/{name}`, { path: { name: name.trim() }, header, body: { description } });
    const consequence = `Your description takes the place of its own. Its ${shelves[kind].items.toLowerCase()} stay.`;
    const saved = await (etag ? put({ "If-Match": etag }) : addOrReplace(consequence, put));
    if (!collection) await navigate(pageOf(kind, saved.name));
  }
  return (
    <FormModal
      title={collection?.name ?? `New ${shelves[kind].one}`}
      verb={collection ? "Save" : "Create"}
      submit={submit}
      onClose={onClose}
    >
      {!collection && <TextInput name="name" label="Name" required autoComplete="off" data-autofocus />}
      <Textarea
        name="description"
        label="Description"
        description={kind === "buckets" && "Agents read this to learn what belongs in it."}
        defaultValue={collection?.description}
        rows={3}
        data-autofocus
      />
    </FormModal>
  );
}

export function CollectionHeader({
  kind,
  name,
  collection,
  children,
}: {
  kind: Kind;
  name: string;
  collection?: Collection;
  children: ReactNode;
}) {
  const navigate = useNavigate();
  const [editing, setEditing, keeping] = useOpened<true>("description");
  const embed = () => change(`POST /${kind}/{name}/sync`, { path: { name } }).then(() => notify(`${name} is embedded.`), notifyError);
  const description = collection && (
    <>
      <div>{collection.description}</div>
      <UsedBy workflows={collection.used_by} />
    </>
  );
  return (
    <>
      <PageHeader
        title={name}
        back={{ to: `/${kind}`, label: shelves[kind].title }}
        badges={collection && <SearchMode collection={collection} />}
        description={description}
      >
        {collection && children}
        {collection && (
          <ActionMenu
            name={name}
            actions={[
              { label: "Edit the description", icon: IconPencil, run: () => setEditing(true) },
              collection.search === "embedding" && { label: "Embed now", icon: IconRefresh, run: embed },
              removal(kind, collection, () => navigate(`/${kind}`)),
            ]}
          />
        )}
      </PageHeader>
      {editing && keeping(<CollectionDialog kind={kind} collection={collection} onClose={() => setEditing(undefined)} />)}
    </>
  );
}

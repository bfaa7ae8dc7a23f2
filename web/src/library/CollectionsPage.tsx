import { IconPencil } from "@tabler/icons-react";
import { useMatch } from "react-router";
import { usePages } from "@/api";
import { useOpened } from "@/kept";
import { EmptyState, formatCount, Listing, NewButton, PageHeader, Subject, When } from "@/ui";
import { type Collection, CollectionDialog, SearchMode, shelves } from "./collections";
import { pageOf, removal } from "./shelf";

/** Lists the knowledge collections or the buckets. */
export default function CollectionsPage() {
  const kind = useMatch("/buckets") ? "buckets" : "knowledge";
  const { title, one, items, icon, about, first } = shelves[kind];
  const list = usePages(`GET /${kind}`, {}, (page) => ("buckets" in page ? page.buckets : page.collections));
  const [editing, edit, keeping] = useOpened<{ collection?: Collection }>("collection");
  return (
    <>
      <PageHeader title={title} description={about}>
        <NewButton onClick={() => edit({})}>New {one}</NewButton>
      </PageHeader>
      <Listing
        {...list}
        label={title}
        nameOf={({ name }) => name}
        columns={[
          {
            head: "Name",
            cell: ({ name, description }) => (
              <Subject name={name} to={pageOf(kind, name)}>
                {description}
              </Subject>
            ),
          },
          { head: items, w: 110, cell: ({ count }) => formatCount(count) },
          { head: "Search", w: 190, minor: true, cell: (collection) => <SearchMode collection={collection} /> },
          { head: "Changed", w: 140, minor: true, cell: ({ updated_at }) => <When at={updated_at} /> },
        ]}
        actions={(collection) => [
          { label: "Edit the description", icon: IconPencil, run: () => edit({ collection }) },
          removal(kind, collection),
        ]}
        empty={
          <EmptyState icon={icon} title={`No ${one}s yet`}>
            {first}
          </EmptyState>
        }
      />
      {editing && keeping(<CollectionDialog kind={kind} {...editing} onClose={() => edit(undefined)} />)}
    </>
  );
}

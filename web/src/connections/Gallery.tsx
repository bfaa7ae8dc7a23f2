import { Card, Stack, Text, Title } from "@mantine/core";
import { IconSearchOff } from "@tabler/icons-react";
import { useState } from "react";
import { useOpened } from "@/kept";
import { Aside, EmptyState, Loaded, matches, SearchInput } from "@/ui";
import { ConnectDialog } from "./ConnectDialog";
import { type Form, useForms } from "./connection";
import { Emblem } from "./Emblem";
import "./connections.css";

/** By the first part of a form's id. */
export const shelves = {
  models: "Models",
  apps: "Apps",
  services: "Mail, databases and your own APIs",
  mcp: "Vendors' MCP servers",
  channels: "Notification channels",
};

export type Shelf = keyof typeof shelves;
/** `back` is the page to return to after a sign-in. A `brief` one shows only the names on its first shelf, until there is a search. */
type Props = { offer: Shelf[]; back: string; brief?: boolean; onConnected?: () => unknown };

/** Returns the forms on some shelves, by heading. Apps stand under their category. */
function byHeading(forms: Form[], offer: Shelf[]) {
  const headed = offer.flatMap((shelf) =>
    forms
      .filter(({ id }) => id.startsWith(`${shelf}/`))
      .map((form) => ({ form, heading: form.category || shelves[shelf] }))
      .toSorted((a, b) => a.heading.localeCompare(b.heading)),
  );
  const under = (wanted: string) => headed.flatMap(({ form, heading }) => (heading === wanted ? form : []));
  return [...new Set(headed.map(({ heading }) => heading))].map((heading) => ({ heading, forms: under(heading) }));
}

/** All that can be connected. Choosing one opens its form. */
export function Gallery({ offer, back, brief, onConnected }: Props) {
  const [search, setSearch] = useState("");
  const [chosen, choose, keeping] = useOpened<Form>(`new ${offer.join()}`);
  const namesOnly = brief && !search.trim();
  const tiles = (forms: Form[]) => (
    <div className="gallery" data-brief={namesOnly || undefined}>
      {forms.map((form) => (
        <Tile key={form.id} form={form} nameOnly={namesOnly} onClick={() => choose(form)} />
      ))}
    </div>
  );
  return (
    <Loaded query={useForms()}>
      {({ forms }) => {
        const found = forms.filter(({ name, label, help, category }) => matches(search, name, label, help, category));
        const groups = byHeading(found, namesOnly ? offer.slice(0, 1) : offer);
        return (
          <Stack gap={brief ? "sm" : "lg"}>
            {offer.length > 1 && <SearchInput hint="Search" value={search} onChange={setSearch} maw={420} />}
            {namesOnly || offer.length === 1
              ? tiles(groups.flatMap(({ forms }) => forms))
              : groups.map(({ heading, forms }) => (
                  <section key={heading} aria-label={heading}>
                    <Title order={brief ? 3 : 2} mb="xs">
                      {heading}
                    </Title>
                    {tiles(forms)}
                  </section>
                ))}
            {namesOnly && <Aside>A search also finds mail, SQL databases, MCP servers and ways to reach your own API.</Aside>}
            {groups.length === 0 && (
              <EmptyState icon={IconSearchOff} title="Nothing matches">
                {offer.includes("services") && "Any other API can be reached through an app file, an OpenAPI document or an MCP server."}
              </EmptyState>
            )}
            {chosen && keeping(<ConnectDialog form={chosen} back={back} onSaved={onConnected} onClose={() => choose(undefined)} />)}
          </Stack>
        );
      }}
    </Loaded>
  );
}

function Tile({ form: { id, label, help }, nameOnly, onClick }: { form: Form; nameOnly?: boolean; onClick: () => void }) {
  return (
    <Card
      component="button"
      p={nameOnly ? 6 : "sm"}
      className="gallery-tile mantine-focus-auto"
      aria-label={label}
      aria-description={help}
      title={help}
      onClick={onClick}
    >
      <Emblem form={id} />
      <div>
        <Text fw={600} size="sm">
          {label}
        </Text>
        {!nameOnly && (
          <Aside size="xs" lineClamp={3}>
            {help}
          </Aside>
        )}
      </div>
    </Card>
  );
}

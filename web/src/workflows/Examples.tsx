import { Card, Group, Modal, SimpleGrid, Switch, Text, TextInput, ThemeIcon, Title } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { type ReactNode, useState } from "react";
import { useNavigate } from "react-router";
import { change, type Schema, useApi } from "@/api";
import { ConnectDialog } from "@/connections/ConnectDialog";
import type { Form } from "@/connections/connection";
import { Gallery } from "@/connections/Gallery";
import { describeKind } from "@/dialogs/kinds";
import { triggers } from "@/dialogs/triggers";
import { useKept, useOpened } from "@/kept";
import { searchOver } from "@/search/rank";
import { Aside, ErrorNote, FormModal, plural, SearchInput } from "@/ui";
import { builderOf, TriggerLabel } from "./looks";
import { Needs, NeedTags } from "./Needs";
import "./workflows.css";

type Example = Schema<"Example">;

const isReady = ({ needs }: Example) => needs.every(({ state }) => state !== "missing");

function searchable(example: Example) {
  const { name, description, trigger, kinds, needs } = example;
  const words = [triggers[trigger].label, ...kinds.map((kind) => describeKind(kind)?.label), ...needs.map((need) => need.name)];
  return { name, title: name, description, words: words.join(" "), example };
}

/** The ways to start a workflow by hand: blank, or as a copy of an example. */
export function Examples() {
  const { data, error } = useApi("GET /examples");
  const [search, setSearch] = useState("");
  const [readyOnly, setReadyOnly] = useState(false);
  const [chosen, choose, keeping] = useOpened<{ name?: string }>("workflow");
  const all = data?.examples ?? [];
  const found = search.trim() ? searchOver(all.map(searchable))(search).map(({ example }) => example) : all;
  const shown = found.filter((example) => !readyOnly || isReady(example));
  return (
    <>
      <Group mb="sm">
        <SearchInput hint="Search the examples" value={search} onChange={setSearch} flex="0 1 320px" />
        <Switch label="Only those that lack nothing here" checked={readyOnly} onChange={() => setReadyOnly(!readyOnly)} />
      </Group>
      <ErrorNote error={error} mb="md" />
      <SimpleGrid cols={{ base: 1, xs: 2, md: 3 }}>
        <Start title="Blank" description="An empty canvas. Add a trigger and steps as you go." onClick={() => choose({})}>
          <Group component="span" gap={6} mt="auto" pt="sm" fz="sm" c="dimmed">
            <IconPlus size={16} />
            From nothing
          </Group>
        </Start>
        {shown.map(({ name, description, trigger, kinds, needs }) => (
          <Start key={name} title={name} description={description} onClick={() => choose({ name })}>
            <Group component="span" justify="space-between" w="100%" gap="xs" mt="auto" py="xs">
              <TriggerLabel type={trigger} />
              <Steps kinds={kinds} />
            </Group>
            <span className="workflow-needs">{needs.length > 0 ? <NeedTags needs={needs} /> : "Needs nothing"}</span>
          </Start>
        ))}
      </SimpleGrid>
      <Text role="status" size="sm" c="dimmed" mt="sm">
        {data && shown.length === 0 && "No example matches."}
      </Text>
      {chosen && keeping(<Naming example={all.find(({ name }) => name === chosen.name)} onClose={() => choose(undefined)} />)}
    </>
  );
}

const mostPictured = 6;

function Steps({ kinds }: { kinds: string[] }) {
  const pictures = kinds.slice(0, mostPictured).flatMap((kind, place) => {
    const look = describeKind(kind);
    return look ? { ...look, place } : [];
  });
  return (
    <Group component="span" gap={3} wrap="nowrap" role="img" aria-label={plural(kinds.length, "step")} fz="xs" c="dimmed">
      {pictures.map(({ icon: Icon, color, label, place }) => (
        <ThemeIcon key={place} component="span" variant="light" color={color} size={22} title={label}>
          <Icon size={14} stroke={1.75} />
        </ThemeIcon>
      ))}
      {kinds.length > mostPictured && `+${kinds.length - mostPictured}`}
    </Group>
  );
}

function Start({
  title,
  description,
  onClick,
  children,
}: {
  title: string;
  description: string;
  onClick: () => void;
  children: ReactNode;
}) {
  return (
    <Card component="button" className="workflow-start mantine-focus-auto" onClick={onClick}>
      <Text fw={600}>{title}</Text>
      <Aside>{description}</Aside>
      {children}
    </Card>
  );
}

/** Asks for the new workflow's name, and offers to connect what its example lacks. */
function Naming({ example, onClose }: { example?: Example; onClose: () => void }) {
  const navigate = useNavigate();
  const [name, setName] = useKept("name", example?.name ?? "");
  const [connecting, connect] = useState<{ form?: Form }>();
  const connections = useApi("GET /services", undefined, { enabled: Boolean(example) });
  const back = () => connect(undefined);
  if (connecting?.form) {
    // One that is there but falls short, such as mail without an inbox, is changed.
    const connection = connections.data?.services.find(({ name, source }) => name === connecting.form?.name && source === "stored");
    return <ConnectDialog form={connecting.form} connection={connection} onClose={back} />;
  }
  if (connecting) {
    return (
      <Modal opened title="Connect a model" size="xl" onClose={back}>
        <Gallery offer={["models"]} back={location.pathname} onConnected={back} />
      </Modal>
    );
  }
  return (
    <FormModal
      title={example ? `Copy the example ${example.name}` : "Blank workflow"}
      verb="Create"
      submit={async () => navigate(builderOf((await change("POST /workflows", { body: { example: example?.name, name } })).id))}
      onClose={onClose}
    >
      <TextInput label="Name" value={name} onChange={(event) => setName(event.target.value)} required autoComplete="off" data-autofocus />
      {example && example.needs.length > 0 && (
        <>
          <Title order={3}>What it needs</Title>
          <Needs needs={example.needs} onConnect={(form) => connect({ form })} />
          {!isReady(example) && <Aside>You can copy it now, and add the rest before you publish it.</Aside>}
        </>
      )}
    </FormModal>
  );
}

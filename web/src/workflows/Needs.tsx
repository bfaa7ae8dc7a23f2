import { Anchor, Button, Group, Stack, Text } from "@mantine/core";
import { IconAlertTriangle, IconCheck, IconFlask } from "@tabler/icons-react";
import { Link } from "react-router";
import type { Schema } from "@/api";
import { type Form, useForms } from "@/connections/connection";
import { type Role, useMe } from "@/session/me";
import { labelOf, messageOf } from "@/ui";

export type Need = Schema<"Need">;

/** `page` is where it is added, unless a connection's form does that. */
type Look = { label: (name: string) => string; about: string; role: Role; page?: string };

const looks: Record<Need["kind"], Look> = {
  model: { label: (name) => (name === "default" ? "A model" : `The model ${name}`), about: "For its agents", role: "admin" },
  service: {
    label: (name) => ({ sql: "An SQL database", web: "Web search", file: "A folder" })[name] ?? labelOf(name),
    about: "For its tools",
    role: "admin",
  },
  inbox: { label: () => "An inbox", about: "A mail account with IMAP, for its trigger", role: "admin" },
  secret: {
    label: (name) => `The secret ${name}`,
    about: "Senders to its webhook prove themselves with it",
    role: "admin",
    page: "/secrets",
  },
  group: { label: (name) => `The group ${name}`, about: "Its members decide the requests", role: "admin", page: "/users" },
  knowledge: { label: (name) => `The knowledge ${name}`, about: "Documents that an agent searches", role: "developer", page: "/knowledge" },
  bucket: { label: (name) => `The bucket ${name}`, about: "What it keeps between runs", role: "developer", page: "/buckets" },
  skill: { label: (name) => `The skill ${name}`, about: "Instructions that an agent reads", role: "developer", page: "/skills" },
  agent: { label: (name) => `The agent ${name}`, about: "From the library", role: "developer", page: "/agents" },
};

const states = {
  ready: { icon: IconCheck, color: "green", word: "ready" },
  demo: { icon: IconFlask, color: "blue", word: "demo" },
  missing: { icon: IconAlertTriangle, color: "orange", word: "missing" },
};

function aboutOf({ kind, state, why }: Need) {
  if (why && (kind === "service" || kind === "inbox")) return messageOf(why);
  return state === "demo" ? "A demo stands in for it" : looks[kind].about;
}

const keyOf = ({ kind, name }: Need) => `${kind} ${name}`;

/** A need in a word or two, with its state. */
export function NeedTag({ need: { kind, name, state } }: { need: Need }) {
  const { icon: Icon, color, word } = states[state];
  return (
    <span className="workflow-need">
      <Icon size={14} color={`var(--mantine-color-${color}-text)`} {...(state === "ready" ? { role: "img", "aria-label": word } : {})} />
      {looks[kind].label(name)}
      {state !== "ready" && ` (${word})`}
    </span>
  );
}

export const NeedTags = ({ needs }: { needs: Need[] }) => needs.map((need) => <NeedTag key={keyOf(need)} need={need} />);

/** Without a form, it is a model that is wanted, of any provider. */
type Props = { needs: Need[]; onConnect: (form?: Form) => void };

/** Lists needs, each that is not met with the way to meet it. */
export function Needs({ needs, onConnect }: Props) {
  return (
    <Stack component="ul" aria-label="What it needs" gap="xs" fz="sm" m={0} p={0}>
      {needs.map((need) => (
        <Group component="li" key={keyOf(need)} justify="space-between" wrap="nowrap">
          <div>
            <NeedTag need={need} />
            <Text size="xs" c="dimmed">
              {aboutOf(need)}
            </Text>
          </div>
          {need.state !== "ready" && <Remedy need={need} onConnect={onConnect} />}
        </Group>
      ))}
    </Stack>
  );
}

function Remedy({ need: { kind, name, state }, onConnect }: { need: Need } & Pick<Props, "onConnect">) {
  const { label, role, page } = looks[kind];
  const forms = useForms().data?.forms;
  const form = kind === "model" ? undefined : forms?.find((form) => form.section === "services" && form.name === name);
  const aside = (text: string) =>
    state === "missing" && (
      <Text size="xs" c="dimmed" ta="right">
        {text}
      </Text>
    );
  if (!useMe().holds(role)) return aside("Ask an admin");
  if (page) {
    return (
      <Anchor component={Link} to={page} target="_blank" size="sm" flex="none" aria-label={`Add: ${label(name)}, in a new tab`}>
        Add
      </Anchor>
    );
  }
  if (!form && kind !== "model") return forms && aside(`Add services.${name} to pawl.yaml`);
  return (
    <Button size="xs" variant="default" flex="none" aria-label={`Connect: ${label(name)}`} onClick={() => onConnect(form)}>
      Connect
    </Button>
  );
}

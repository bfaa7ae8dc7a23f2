import { ThemeIcon } from "@mantine/core";
import { type Icon, IconRoute, IconSitemap } from "@tabler/icons-react";
import { keepPreviousData } from "@tanstack/react-query";
import { type ReactNode, useMemo } from "react";
import { type Schema, useApi } from "@/api";
import type { Form } from "@/connections/connection";
import { Emblem } from "@/connections/Emblem";
import { labelOf, messageOf } from "@/ui";
import type { Searchable } from "./rank";

export type Entry = Searchable & {
  icon: ReactNode;
  /** The heading under which it is listed until something is typed. Without one, only a search finds it. */
  group?: string;
  mark?: string;
  /** What has to be connected first. */
  connect?: Form;
  /** Gets the name of the service that has just been connected for it, if one has. An entry that only connects has none. */
  pick?: (service?: string) => unknown;
};

/** A tool or an event of a service. */
export type Offered = Omit<Entry, "pick"> & { event?: boolean; reads?: boolean };

export const serviceOf = (name: string) => (name.includes(".") ? name.slice(0, name.indexOf(".")) : "");

export const operationOf = (name: string) => name.slice(name.indexOf(".") + 1);

export const picture = (Icon: Icon, color?: string) => (
  <ThemeIcon component="span" variant="light" color={color} size={36} flex="none" aria-hidden>
    <Icon size={20} stroke={1.6} />
  </ThemeIcon>
);

/** Makes an entry that hands over its name, as the service that is connected for it has that. */
export const picking = (offered: Offered, onPick: (name: string) => unknown): Entry => ({
  ...offered,
  pick: (service) => onPick(service ? `${service}.${operationOf(offered.name)}` : offered.name),
});

/** What people call a kind of service, by the last word of its form's id, or one tool. */
const everydayWords = new Map(
  Object.entries({
    airtable: "spreadsheet table database",
    bucket: "memory remember store storage",
    calendar: "meeting appointment",
    data: "spreadsheet csv excel xlsx table file convert",
    "data.read": "spreadsheet csv excel xlsx table file convert pdf word docx extract upload",
    discord: "chat message",
    drive: "storage folder",
    excel: "spreadsheet sheet table xlsx",
    github: "git code",
    gmail: "email",
    http: "api rest request url curl endpoint",
    hubspot: "crm",
    jira: "ticket",
    knowledge: "rag document",
    mail: "email smtp imap inbox",
    mcp: "tool server",
    onedrive: "storage folder sharepoint",
    openapi: "swagger rest api",
    outlook: "email",
    sheets: "spreadsheet table",
    slack: "chat message",
    sql: "database db postgres postgresql mysql mariadb sqlite",
    stripe: "payment",
    teams: "chat message",
    telegram: "chat message",
    twilio: "sms text phone whatsapp",
    web: "internet website page url scrape",
    workflow: "subworkflow call",
    flow: "subworkflow call",
    xero: "accounting",
  }),
);

const wordsFor = (id: string) => everydayWords.get(id.split(/[/-]/).at(-1) ?? "");

/** A vendor's form is for one product. Any other, such as that of an MCP server, may be used many times. */
const isVendors = ({ id }: Form) => !id.startsWith("services/");

const nested = new Map([
  ["flow", { group: "Flows", icon: picture(IconRoute) }],
  ["workflow", { group: "Published workflows", icon: picture(IconSitemap) }],
]);

/** Returns the services' tools, as some accounts have them. */
export const useServices = (accounts?: string[]) =>
  useApi("GET /tools", { query: { accounts, forms: true } }, { staleTime: 30_000, placeholderData: keepPreviousData });

/** Returns every tool and event, of connected services and of those that could be, and the ways to connect more. */
export function useOffers(accounts: string[] | undefined, flows: { name: string; description?: string }[]) {
  const catalog = useServices(accounts);
  const forms = useApi("GET /connections/forms", { query: { tools: true } }, { staleTime: 300_000 });
  const connections = useApi("GET /services");
  const services = catalog.data?.services;
  const found = useMemo(() => {
    const all = (forms.data?.forms ?? []).filter(({ section }) => section === "services");
    const formIds = new Map(connections.data?.services.map(({ name, form }) => [name, form]));
    const formOf = (service: string) => all.find(({ id }) => id === formIds.get(service));
    const unused = (form: Form) => ![...formIds.values()].includes(form.id);
    const own = { name: "flow", tools: flows };
    // Until both lists are there, a connected app would look as if it were not.
    const known = services && connections.data ? all : [];
    return {
      offered: [
        ...[own, ...(services ?? [])].flatMap((service) => ofService(service, formOf(service.name))),
        ...known.filter((form) => unused(form) && !services?.some(({ name }) => name === form.name)).flatMap(ofForm),
      ],
      connecting: known.filter((form) => unused(form) || !isVendors(form)).map(toConnect),
    };
  }, [services, forms.data, connections.data, flows]);
  const queries = [catalog, forms, connections];
  const troubles = [
    ...new Set(queries.flatMap(({ error }) => (error ? messageOf(error) : []))),
    ...(services ?? []).flatMap(({ name, error }) => (error ? `${name}: ${error}` : [])),
  ];
  return { ...found, loading: queries.some(({ isFetching }) => isFetching), trouble: troubles.join(" · ") };
}

type Listed = Pick<Schema<"Service">, "name" | "forms" | "triggers"> & { tools: (Partial<Schema<"ToolSpec">> & { name: string })[] };

function ofService({ name: service, tools, forms, triggers = [] }: Listed, form?: Form): Offered[] {
  const [label, id] = [form && isVendors(form) ? form.label : labelOf(service), form?.id ?? service];
  const look = { group: label, icon: <Emblem form={id} />, words: wordsFor(id), ...nested.get(service) };
  const titled = (name: string) => ({
    ...look,
    words: everydayWords.get(name) ?? look.words,
    name,
    title: `${label}: ${labelOf(operationOf(name))}`,
  });
  return [
    ...tools.map(({ name, description, read_only, demo }) => {
      const effect = forms?.[name]?.writes ? "Writes" : "Reads";
      return {
        ...titled(name),
        description,
        reads: read_only,
        boost: 3,
        mark: nested.has(service) ? undefined : demo ? `Demo · ${effect}` : effect,
      };
    }),
    ...triggers.map(({ name, description }) => ({ ...titled(name), description, event: true, boost: 2 })),
  ];
}

function ofForm(form: Form): Offered[] {
  const look = { icon: <Emblem form={form.id} />, words: wordsFor(form.id), connect: form, mark: "Not connected" };
  const offer = (ability: Schema<"Ability">) => ({ ...look, ...ability, title: `${form.label}: ${labelOf(operationOf(ability.name))}` });
  return [
    ...(form.tools ?? []).map((tool) => ({ ...offer(tool), reads: tool.read_only })),
    ...(form.triggers ?? []).map((trigger) => ({ ...offer(trigger), event: true, boost: -1 })),
  ];
}

function toConnect(form: Form): Entry {
  const name = `Connect ${form.label}`;
  const boost = isVendors(form) ? 0.5 : 2;
  const [icon, words] = [<Emblem key={form.id} form={form.id} />, `${wordsFor(form.id) ?? ""} add`];
  return { name, title: name, description: form.help, icon, words, boost, group: isVendors(form) ? "Apps" : anyService, connect: form };
}

/** The heading of the forms that reach whatever has no app. */
export const anyService = "Mail, databases and your own APIs";

import { Textarea } from "@mantine/core";
import { api, change, refresh, type Schema } from "@/api";
import { LibraryAgentDialog } from "@/dialogs/LibraryAgentDialog";
import { addOrReplace, FormModal, formatList, notify } from "@/ui";

export type Agent = Schema<"Agent">;

export type Opened = { agent?: Agent; source: string; document: unknown };

/** Reads an agent as it is now, or begins a new one. */
export async function openAgent(name?: string): Promise<Opened> {
  const agent = name ? await api("GET /agents/{name}", { path: { name } }) : undefined;
  return { agent, ...(await api("POST /preview", { body: { source: agent?.source ?? 'agent: ""\n', edits: [] } })) };
}

async function save(name: string, source: string, etag?: string) {
  const put = (header: Record<string, string>) => change("PUT /agents/{name}", { path: { name }, header, body: source });
  const { used_by = [], diagnostics = [] } = await (etag
    ? put({ "If-Match": etag })
    : addOrReplace("Yours takes its place. Published versions keep their copy.", put));
  void refresh("/republish");
  const next = used_by.length > 0 ? ` Republish to bring the change to ${formatList(used_by)}.` : "";
  notify([`${name} is saved.${next}`, ...diagnostics.map(({ message }) => `Warning: ${message}.`)].join(" "));
}

export function AgentDialog({ agent, ...rest }: Opened & { onClose: () => void }) {
  return <LibraryAgentDialog name={agent?.name} save={(name, source) => save(name, source, agent?.etag)} {...rest} />;
}

export function AgentText({ agent: { name, source, etag }, onClose }: { agent: Agent; onClose: () => void }) {
  return (
    <FormModal title={name} verb="Save" size="xl" submit={({ text = "" }) => save(name, text, etag)} onClose={onClose}>
      <Textarea
        name="text"
        label="YAML"
        rows={18}
        spellCheck={false}
        defaultValue={source}
        classNames={{ input: "monospace" }}
        data-autofocus
      />
    </FormModal>
  );
}

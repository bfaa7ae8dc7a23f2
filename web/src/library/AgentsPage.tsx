import { IconCode, IconPencil, IconRobot } from "@tabler/icons-react";
import { usePages } from "@/api";
import { useOpened } from "@/kept";
import { Aside, EmptyState, Listing, NewButton, notifyError, PageHeader, Subject, When } from "@/ui";
import { OutdatedNotice } from "@/workflows/Republish";
import { type Agent, AgentDialog, AgentText, type Opened, openAgent } from "./AgentDialog";
import { removal } from "./shelf";

export default function AgentsPage() {
  const list = usePages("GET /agents", {}, (page) => page.agents);
  const [opened, setOpened, keeping] = useOpened<Opened>("agent");
  const [asText, setAsText, keepingText] = useOpened<Agent>("text");
  const edit = (name?: string) => openAgent(name).then(setOpened, notifyError);
  return (
    <>
      <PageHeader title="Library agents" description="An instruction, a model, tools and knowledge that several workflows share.">
        <NewButton onClick={() => edit()}>New agent</NewButton>
      </PageHeader>
      <OutdatedNotice />
      <Listing
        {...list}
        label="Library agents"
        nameOf={({ name }) => name}
        columns={[
          {
            head: "Name",
            cell: (agent) => (
              <Subject name={agent.name} onClick={() => edit(agent.name)}>
                {agent.description}
              </Subject>
            ),
          },
          { head: "Model", w: 170, minor: true, cell: ({ model }) => <Aside>{model || "default"}</Aside> },
          { head: "Changed", w: 150, minor: true, cell: ({ updated_at, updated_by }) => <When at={updated_at} by={updated_by} /> },
        ]}
        actions={(agent) => [
          { label: "Edit", icon: IconPencil, run: () => edit(agent.name) },
          { label: "Edit as YAML", icon: IconCode, run: () => setAsText(agent) },
          removal("agents", agent),
        ]}
        empty={
          <EmptyState icon={IconRobot} title="No library agents yet">
            Set an agent up once, then choose it in any agent step. A change reaches a workflow when that is next published.
          </EmptyState>
        }
      />
      {opened && keeping(<AgentDialog {...opened} onClose={() => setOpened(undefined)} />)}
      {asText && keepingText(<AgentText agent={asText} onClose={() => setAsText(undefined)} />)}
    </>
  );
}

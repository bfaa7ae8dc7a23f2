import { Switch } from "@mantine/core";
import { IconDoorEnter } from "@tabler/icons-react";
import { api, toJSON } from "@/api";
import { useKept } from "@/kept";
import { BenchContext, type Host, useBenchFor } from "./bench/bench";
import type { Op } from "./bench/changes";
import { entriesOf, isOn, Slot, same, valueAt } from "./bench/slot";
import { Frame } from "./Frame";
import { Duration, Line } from "./inputs/basic";
import { Columns } from "./inputs/layout";
import { People } from "./inputs/People";
import { ToolList } from "./tools/ToolList";

type Settings = Record<string, unknown>;

type Props = {
  /** Undefined for a gateway that is yet to be made. */
  name?: string;
  settings: Settings;
  save: (name: string, settings: Settings) => Promise<unknown>;
  onClose: () => void;
};

const path = ["steps", "tools"];

/** A gateway's tools are bound as an agent's are, so they are edited and checked as those of a stand-in workflow's one step. */
export function GatewayDialog({ name, settings: { tools, accounts, ...rest }, save, onClose }: Props) {
  const standIn = {
    description: "A gateway.",
    ...(accounts !== undefined && { accounts }),
    fields: { arguments: { type: "json", external: true } },
    trigger: { form: ["arguments"] },
    steps: { tools: { agent: "Stands for an outside agent.", input: ["arguments"], ...(tools !== undefined && { tools }) } },
  };
  const source = toJSON(standIn);
  // The other settings are no part of a workflow.
  const [own, setOwn] = useKept<unknown>("settings", rest);
  const [typed, setTyped] = useKept<unknown>("gateway", undefined);
  const settings = new Slot(own, rest, ["gateway"], setOwn);

  async function edit(edits: Op[]) {
    const chosen = name ?? String(typed ?? "").trim();
    if (!chosen) throw new Error("Give it a name.");
    const document = edits.length > 0 ? (await api("POST /preview", { body: { source, edits } })).document : standIn;
    const all = [...entriesOf(own), ["tools", valueAt(document, [...path, "tools"])], ["accounts", valueAt(document, ["accounts"])]];
    await save(chosen, Object.fromEntries(all.filter(([, value]) => value !== undefined)));
  }

  const host: Host = { source, document: standIn, edit };
  const bench = useBenchFor(host, { path }, onClose);
  return (
    <BenchContext value={{ ...bench, fresh: !name, dirty: bench.dirty || typed !== undefined || !same(own ?? {}, rest) }}>
      <Frame label={name ?? "New gateway"} icon={IconDoorEnter} color="pawl" about="An outside agent gets these tools, on these terms">
        <Columns>
          {!name && <Line slot={new Slot(typed, undefined, ["name"], setTyped)} label="Name" />}
          <Line slot={settings.at("description")} label="Description" />
        </Columns>
        <People slot={settings.at("by")} label="Who may use it" description="Users or groups" placeholder="Every requester and developer" />
        <ToolList inToolset slot={bench.slot.at("tools")} about="It can call these and no others, and never holds their credentials." />
        <Columns>
          <Duration slot={settings.at("wait")} label="Say that a call waits after" placeholder="25s" />
          <Duration slot={settings.at("repeat_after")} label="Take the same write for a new one after" placeholder="10m" />
        </Columns>
        <Switch
          label="Show approvers the results"
          description="They see the words round a value in what the agent has read, such as a planted order"
          checked={isOn(settings.at("show_results").value)}
          onChange={({ currentTarget }) => settings.at("show_results").set(currentTarget.checked || undefined)}
        />
      </Frame>
    </BenchContext>
  );
}

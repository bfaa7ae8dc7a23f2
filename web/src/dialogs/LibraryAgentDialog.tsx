import { IconRobot } from "@tabler/icons-react";
import { api, toJSON } from "@/api";
import { BenchContext, type Host, useBenchFor } from "./bench/bench";
import type { Op } from "./bench/changes";
import { Frame } from "./Frame";
import { Amount, Line } from "./inputs/basic";
import { Columns } from "./inputs/layout";
import { Shelves } from "./steps/AgentForm";
import { Model } from "./steps/AgentWork";
import { Instruction } from "./steps/Instruction";
import { ToolList } from "./tools/ToolList";

type Props = {
  /** Undefined for an agent that is yet to be made. */
  name?: string;
  source: string;
  document: unknown;
  save: (name: string, source: string) => Promise<unknown>;
  onClose: () => void;
};

const path = ["steps", "agent"];

/** A library agent is written as a step is, so it is edited and checked as the one step of a stand-in workflow. */
export function LibraryAgentDialog({ name, source, document, save, onClose }: Props) {
  const { description, ...agent } = document as Record<string, unknown>;
  const standIn = { description, steps: { agent } };

  async function edit(ops: Op[]) {
    const naming = ops.find((op) => op.path[0] === "name");
    const chosen = name ?? String(naming?.value ?? "").trim();
    if (!chosen) throw new Error("Give it a name.");
    const edits = ops
      .filter((op) => op !== naming)
      .map((op) => (op.path[0] === "steps" ? { ...op, path: op.path.slice(path.length) } : op));
    await save(chosen, (await api("POST /preview", { body: { source, edits } })).source);
  }

  const host: Host = { source: toJSON(standIn), document: standIn, edit };
  const bench = useBenchFor(host, { path }, onClose);
  const { root, slot } = bench;
  // Its fields and accounts are those of each workflow that uses it, and are checked there.
  const diagnostics = bench.diagnostics.filter(({ code }) => code !== "unknown-field" && code !== "missing-account");
  return (
    <BenchContext value={{ ...bench, diagnostics, fresh: !name }}>
      <Frame
        label={name ?? "New library agent"}
        icon={IconRobot}
        color="pawl"
        about="A step that uses it adds its own instruction, input and output"
      >
        <Columns>
          {!name && <Line slot={root.at("name")} label="Name" />}
          <Line slot={root.at("description")} label="Description" />
        </Columns>
        <Instruction plain slot={slot.at("agent").or("")} />
        <Columns>
          <Model />
          <Amount slot={slot.at("max_calls")} label="Call limit" placeholder="6 calls and messages" />
        </Columns>
        <ToolList slot={slot.at("tools")} about="It can call these and no others. Each workflow chooses the accounts." />
        <Shelves />
      </Frame>
    </BenchContext>
  );
}

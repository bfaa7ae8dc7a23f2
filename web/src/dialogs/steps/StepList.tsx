import { Badge, Group, Text, ThemeIcon } from "@mantine/core";
import { IconPencil, IconTrash } from "@tabler/icons-react";
import { isRecord } from "@/api";
import { operationOf } from "@/search/entries";
import { useBench } from "../bench/bench";
import { stepName } from "../bench/fields";
import type { Slot } from "../bench/slot";
import { AddButton, Offers, Quiet, RowButton, Section } from "../inputs/layout";
import { describeKind, type Kind, kindOf, kinds, newStep, offeredKinds } from "../kinds";
import { ToolPicker } from "../tools/ToolPicker";

export function KindMenu({ label, task, onPick }: { label: string; task: boolean; onPick: (kind: Kind) => void }) {
  return (
    <Offers offers={offeredKinds(task).map((kind) => ({ label: kinds[kind].label, icon: kinds[kind].icon, onPick: () => onPick(kind) }))}>
      <AddButton>{label}</AddButton>
    </Offers>
  );
}

/** The tasks of a graph, or the steps of a for_each or a flow. */
export function StepList({ slot, about }: { slot: Slot; about: string }) {
  const { open, perform } = useBench();
  const task = slot.path.at(-1) === "tasks";
  function add(kind: Kind, value = newStep(kind), stem: string = kind) {
    const path = [...slot.path, stepName(stem, slot.keys)];
    const last = slot.at(...slot.keys.slice(-1));
    const follows = !task && slot.keys.length > 0 && !describeKind(kindOf(last.value))?.chooses && !last.at("next").given;
    void open({ path }, { op: "add", path, value, on: follows ? [...last.path, "next"] : undefined });
  }
  return (
    <Section title={task ? "Tasks" : "Steps"} about={about}>
      {slot.keys.length > 0 && (
        <div className="dialog-box">
          {slot.keys.map((id, index) => {
            const step = slot.at(id);
            const kind = kindOf(step.value) ?? "set";
            const { icon: Icon, color, label } = kinds[kind];
            const gist = isRecord(step.at(kind).value) ? step.at(kind).keys.join(", ") : step.at(kind).text;
            const [deps, next] = [step.at("deps").names.join(", "), step.at("next").text];
            return (
              <Group key={id} gap="xs" wrap="nowrap" py={6}>
                <ThemeIcon variant="light" color={color}>
                  <Icon size={16} />
                </ThemeIcon>
                <div style={{ flex: 1, minWidth: 0 }}>
                  <Text size="sm" truncate>
                    {step.at("title").text || id}
                  </Text>
                  <Text size="xs" c="dimmed" truncate>
                    {[label, deps && `after ${deps}`, next && `then ${next}`, gist].filter(Boolean).join(" · ")}
                  </Text>
                </div>
                {!task && index === 0 && <Badge color="gray">Starts</Badge>}
                {!task && index > 0 && (
                  <Quiet
                    color="gray"
                    aria-label={`Start here: ${id}`}
                    onClick={() => perform({ op: "connect", path: [...slot.path], to: id })}
                  >
                    Start here
                  </Quiet>
                )}
                <RowButton label={`Edit ${id}`} icon={IconPencil} onClick={() => open({ path: step.path })} />
                <RowButton label={`Remove ${id}`} icon={IconTrash} onClick={() => perform({ op: "remove", path: [...step.path] })} />
              </Group>
            );
          })}
        </div>
      )}
      <Group gap="xs">
        <KindMenu label={task ? "Add a task" : "Add a step"} task={task} onPick={add} />
        <ToolPicker offer="one" onPick={(action) => add("action", { action }, operationOf(action))}>
          {(search) => <AddButton onClick={search}>Call a tool</AddButton>}
        </ToolPicker>
      </Group>
    </Section>
  );
}

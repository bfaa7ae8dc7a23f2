import { Stack } from "@mantine/core";
import { useBench } from "../bench/bench";
import { Frame } from "../Frame";
import { Amount, Duration, Line, Names, OwnName, Prose } from "../inputs/basic";
import { Columns, Disclosure, Section } from "../inputs/layout";
import { ValueInput } from "../inputs/ValueInput";
import { type Kind, kindOf, kinds, newStep } from "../kinds";
import { SamplePanel } from "../samples/SamplePanel";
import { ApprovalSwitch, Policy } from "../tools/Approval";
import { forms } from "./forms";
import { Rounds, stepOptions, Target, useExits } from "./paths";
import { KindMenu } from "./StepList";

export function StepDialog() {
  const { slot, path, name, workflow } = useBench();
  const kind = kindOf(slot.value);
  const task = path.at(-2) === "tasks";
  const look = kinds[kind ?? "set"];
  const Form = kind && forms[kind];
  const settle = (chosen: Kind) => {
    for (const [key, value] of Object.entries(newStep(chosen))) slot.at(key).set(value);
  };
  return (
    <Frame
      {...look}
      aside={workflow && <SamplePanel />}
      label={kind ? look.label : "Step"}
      about={kind ? look.description : "It does not say what it does"}
    >
      <Stack gap="xs">
        <Columns>
          <Line slot={slot.at("title")} label="Name" placeholder={name} />
          <OwnName label="ID" />
        </Columns>
        <Prose slot={slot.at("note")} label="Note" placeholder="For you and the design chat. No running agent sees it." />
      </Stack>
      {Form ? <Form /> : <KindMenu label="Choose its kind" task={task} onPick={settle} />}
      {task ? <Turn /> : <Rounds />}
      <Safeguards kind={kind} task={task} />
    </Frame>
  );
}

export function WaitsFor({ others }: { others: ReturnType<typeof stepOptions> }) {
  return (
    <Names
      slot={useBench().slot.at("deps")}
      label="Waits for"
      description="It starts as soon as these tasks are done"
      options={others}
      empty="There is no other task"
    />
  );
}

/** When a task starts. */
function Turn() {
  const { slot, root, path } = useBench();
  const others = stepOptions(root.at(...path.slice(0, -1))).filter(({ value }) => value !== path.at(-1));
  return (
    <Section title="Its turn">
      <WaitsFor others={others} />
      <ValueInput
        slot={slot.at("when")}
        label="Only when"
        description="If this is false, the task is skipped and counts as done"
        placeholder="{{ amount > 100 }}"
      />
    </Section>
  );
}

/** What every step has. A confirmation's form has its own timeout and denial, and an action's its approval and denial. */
function Safeguards({ kind, task }: { kind?: Kind; task: boolean }) {
  const { slot } = useBench();
  const { abort } = useExits();
  const own = kind === "confirm" ? ["timeout", "on_deny"] : kind === "action" ? ["approval", "on_deny"] : [];
  if (slot.at("wait").keys.length > 0 && !slot.at("timeout").given) own.push("timeout");
  const keys = ["timeout", "retry", "approval", ...(task ? [] : ["on_error", "on_deny"])].filter((key) => !own.includes(key));
  const retry = slot.at("retry").long("attempts");
  return (
    <Disclosure
      title={kind === "confirm" ? "Errors and approval" : kind === "action" ? "Errors and time limit" : "Errors, time limit and approval"}
      opened={keys.some((key) => slot.at(key).given)}
    >
      <Columns>
        {keys.includes("timeout") && <Duration slot={slot.at("timeout")} label="Time limit" placeholder="None" />}
        <Amount slot={retry.at("attempts")} label="Attempts" description="The first one counts" placeholder="1" />
        {retry.given && (
          <Duration slot={retry.at("backoff")} label="Pause between attempts" description="It doubles each time" placeholder="1s" />
        )}
      </Columns>
      {!task && (
        <Columns>
          <Target slot={slot.at("on_error")} label="If it fails" unset={abort} implied="abort" />
          {keys.includes("on_deny") && <Target slot={slot.at("on_deny")} label="If it is denied" unset="Stop as denied" />}
        </Columns>
      )}
      {keys.includes("approval") && (
        <>
          <ApprovalSwitch
            slot={slot.at("approval")}
            label="Approval to start"
            description="A person lets the step begin. Its calls still need their own."
          />
          <Policy slot={slot.at("approval")} />
        </>
      )}
    </Disclosure>
  );
}

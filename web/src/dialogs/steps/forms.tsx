import type { ComponentType } from "react";
import { useBench } from "../bench/bench";
import { useFields, useNewField } from "../bench/fields";
import { isOn } from "../bench/slot";
import { Amount, Duration, Flag, Line, named, optionsOf, Pick, Word } from "../inputs/basic";
import { FieldNames, Fills } from "../inputs/fields";
import { AddButton, Columns, Disclosure, Section } from "../inputs/layout";
import { People } from "../inputs/People";
import { ValueInput } from "../inputs/ValueInput";
import type { Kind } from "../kinds";
import { ActionForm } from "./ActionForm";
import { AgentForm } from "./AgentForm";
import { CodeForm } from "./CodeForm";
import { ConditionForm } from "./ConditionForm";
import { Next, Target, useExits } from "./paths";
import { RespondForm } from "./RespondForm";
import { StepList } from "./StepList";
import { WaitForm } from "./WaitForm";

/** What the dialog of each kind shows between the name and the safeguards. A large form has a file of its own. */
export const forms: Record<Kind, ComponentType> = {
  agent: AgentForm,
  action: ActionForm,
  set: SetForm,
  code: CodeForm,
  condition: ConditionForm,
  confirm: ConfirmForm,
  wait: WaitForm,
  respond: RespondForm,
  tasks: TasksForm,
  for_each: ForEachForm,
};

function SetForm() {
  const { slot } = useBench();
  return (
    <>
      <Section title="Fields" about="Every value is worked out from the fields as they were before this step.">
        <Fills slot={slot.at("set").or({})} />
      </Section>
      <Next />
    </>
  );
}

function ConfirmForm() {
  const { slot, root } = useBench();
  const trigger = root.at("trigger").long("type").at("type").word;
  const visitor = slot.at("visitor");
  const asksVisitor = isOn(visitor.value);
  const { exit, end } = useExits();
  const newField = useNewField();
  const fields = useFields().filter(({ declared }) => declared);
  const texts = fields.filter(({ type }) => type === "text");
  const [output, skip] = [slot.at("output").list().at(0), slot.at("skip")];
  return (
    <>
      <ValueInput slot={slot.at("confirm").or("")} label="Question" rows={2} placeholder="Search the web for {{ query }}?" />
      <FieldNames
        canAdd
        slot={slot.at("form")}
        fields={fields.filter(({ type, collect }) => type !== "file" && !collect)}
        label="Form"
        description="The fields that the person fills or corrects as they confirm"
      />
      {(visitor.given || (trigger === "form" && !slot.at("by").given)) && (
        <Flag slot={visitor} label="Ask the visitor" description="It is the next page of whoever sent the public form" />
      )}
      {(!asksVisitor || slot.at("by").given) && (
        <People slot={slot.at("by")} computed label="Who answers" placeholder="Whoever started the run, or else the approvers" />
      )}
      <Columns>
        <Target slot={slot.at("on_confirm")} label="If confirmed" unset={end} implied={exit} />
        <Target slot={slot.at("on_deny")} label="If denied" unset="Stop as denied" />
      </Columns>
      <Columns>
        <Duration
          slot={slot.at("timeout")}
          label="Time to answer"
          description="7 days by default, if no person started the run"
          placeholder={slot.at("form").given || trigger === "chat" || asksVisitor ? "7d" : "60s"}
        />
        <Word
          slot={slot.at("on_timeout")}
          label="Without an answer"
          description="What applies once that time is up"
          words={{ deny: "Deny", confirm: "Confirm" }}
        />
      </Columns>
      <Disclosure title="Keep the question, or skip it" opened={output.given || skip.given}>
        <Columns>
          <Pick
            slot={output}
            label="Keep the question in"
            description="The field gets it on both paths"
            none="No field"
            options={named(texts.map(({ name }) => name))}
          />
          <Pick
            slot={skip}
            label="Skip the question"
            description="For tests. It blocks publishing."
            none="No, ask"
            options={optionsOf({ confirm: "Confirm at once", deny: "Deny at once" })}
          />
        </Columns>
        <AddButton onClick={() => newField(output.set)}>New field</AddButton>
      </Disclosure>
    </>
  );
}

function TasksForm() {
  const { slot } = useBench();
  return (
    <>
      <StepList slot={slot.at("tasks")} about="Each starts as soon as the tasks that it waits for are done." />
      <Amount slot={slot.at("concurrency")} label="Tasks at once" placeholder="16" />
      <Next />
    </>
  );
}

function ForEachForm() {
  const { slot } = useBench();
  const list = slot.at("for_each").or("");
  const collecting = useFields().filter(({ declared, collect }) => declared && collect);
  const [onError, failed] = [slot.at("on_item_error"), slot.at("failed")];
  return (
    <>
      <ValueInput
        slot={list}
        shape={{ type: "json" }}
        label="List"
        description="A field that holds a list, or a list such as [1, 2, 3]"
        placeholder="{{ orders }}"
      />
      <Columns>
        <Line code slot={slot.at("as")} label="Name of the item" placeholder="item" />
        <Amount slot={slot.at("concurrency")} label="Items at once" placeholder="4" />
        <Word slot={onError} label="If an item fails" words={{ fail: "Fail the step", skip: "Skip it and go on" }} />
      </Columns>
      {(onError.word === "skip" || failed.given) && (
        <Pick
          slot={failed}
          label="Collect the failed items in"
          description="If every item fails, so does the step"
          none="No field"
          options={named(collecting.map(({ name }) => name))}
        />
      )}
      <StepList slot={slot.at("steps")} about="They run once for each item. Only what they add to collecting fields comes out." />
      <Next />
    </>
  );
}

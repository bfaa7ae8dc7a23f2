import { Anchor, Button, Group, Loader, Stack, Text } from "@mantine/core";
import { IconChevronDown, IconChevronUp, IconPlayerPlay } from "@tabler/icons-react";
import { useRef, useState } from "react";
import { toJSON } from "@/api";
import { type Entries, ErrorNote, FieldsForm, type FormField, RelativeTime, textOf, unplaced, valuesOf } from "@/ui";
import { useBench } from "../bench/bench";
import { Disclosure, Hint, Quiet, Section } from "../inputs/layout";
import { insertExpression } from "../inputs/target";
import { kindOf } from "../kinds";
import { useMapping } from "./mapping";
import { type Node, type Sample, useSampling, useStepSample } from "./sample";
import { Tree } from "./Tree";
import "./samples.css";

/** The real values beside a step or the trigger. Where there is no room beside it, they open beneath it. */
export function SamplePanel() {
  const { slot, path } = useBench();
  const [shown, setShown] = useState(false);
  const [said, say] = useState("");
  const { data: sample, error, isPending } = useStepSample();
  const trigger = path.length === 1;
  const sets = !trigger && kindOf(slot.value) === "set";
  const { map } = useMapping(slot.at("set"), sample);

  function use(node: Node) {
    if (insertExpression(node.expression)) say(`Inserted ${node.expression}.`);
    else say(sets ? `${node.expression} fills the field ${map(node)}.` : "Click the input that should take the value, then the value.");
  }
  return (
    <section className="sample-panel" aria-label="Sample values" data-shown={shown || undefined}>
      <Button
        className="sample-toggle"
        variant="subtle"
        radius={0}
        justify="space-between"
        rightSection={shown ? <IconChevronDown size={16} /> : <IconChevronUp size={16} />}
        aria-expanded={shown}
        onClick={() => setShown(!shown)}
      >
        Sample values
      </Button>
      <Stack className="sample-body" gap="lg">
        {isPending && <Loader size="sm" aria-label="Loading the values" />}
        <ErrorNote error={error} />
        {sample && <Inputs sample={sample} trigger={trigger} onPick={use} />}
        {sample && !trigger && <Result sample={sample} say={say} />}
      </Stack>
      <Text role="status" className="sample-said" size="xs">
        {said}
      </Text>
    </section>
  );
}

function Inputs({ sample: { inputs }, trigger, onPick }: { sample: Sample; trigger: boolean; onPick: (node: Node) => void }) {
  const polls = ["app", "poll"].includes(useBench().slot.long("type").at("type").word) && trigger;
  const [entering, setEntering] = useState(false);
  const fetch = useSampling("POST /workflows/{name}/try");
  const title = trigger ? "What it gives" : "Sample inputs";
  const filled = inputs.some(({ text }) => text);
  const toggle = useRef<HTMLButtonElement>(null);
  function leave() {
    setEntering(false);
    toggle.current?.focus();
  }
  return (
    <Section
      title={title}
      about={inputs.length === 0 ? "There are no fields yet." : filled ? "Click or drag a value into an input." : "None has a value yet."}
      action={
        inputs.length > 0 && (
          <Quiet ref={toggle} aria-expanded={entering} onClick={() => setEntering(!entering)}>
            Enter values
          </Quiet>
        )
      }
    >
      {entering && <Values inputs={inputs} onDone={leave} />}
      {inputs.length > 0 && <Tree key={toJSON(inputs)} label={title} roots={inputs} result={false} blank="no value" onPick={onPick} />}
      {polls && (
        <Button variant="default" size="xs" loading={fetch.isPending} onClick={() => fetch.mutate({})}>
          Fetch a sample item
        </Button>
      )}
      <ErrorNote error={fetch.error} />
    </Section>
  );
}

/** Takes sample values for fields, such as the file that a form would upload. */
function Values({ inputs, onDone }: { inputs: Node[]; onDone: () => void }) {
  const [entries, setEntries] = useState<Entries>({});
  const give = useSampling("POST /workflows/{name}/sample/values");
  const fields = inputs.map(({ key, type, options, collect }) => ({ name: key, type, options, collect, required: false }) as FormField);
  return (
    <Stack className="dialog-inset" gap="sm">
      <Hint>They are only for trying steps. A field that you leave empty keeps its value.</Hint>
      <FieldsForm fields={fields} entries={entries} onChange={setEntries} error={give.error} />
      <ErrorNote error={unplaced(give.error, fields)} />
      <Group gap="xs">
        <Button size="xs" loading={give.isPending} onClick={() => give.mutate(valuesOf(fields, entries), { onSuccess: onDone })}>
          Use these values
        </Button>
        <Button size="xs" variant="default" onClick={onDone}>
          Leave them
        </Button>
      </Group>
    </Stack>
  );
}

function Result({ sample, say }: { sample: Sample; say: (text: string) => void }) {
  const { slot } = useBench();
  const attempt = useSampling("POST /workflows/{name}/try");
  const { map, fieldOf } = useMapping(slot.at("result"), sample);
  const { result, from, answer, next, arguments: sent } = sample;
  // A try that fails is not kept, so only its own reply tells of it.
  const failure = attempt.error ?? (attempt.data ?? sample).error;
  const maps = result.some(({ expression }) => expression === "result");
  const lacking = sample.inputs.some(({ text }) => !text);
  const mapping = { fieldOf, onPick: (node: Node) => say(`${node.expression} fills the field ${map(node)}.`) };
  return (
    <Section
      title="Sample result"
      about={<Origin sample={sample} />}
      action={
        <Button
          size="xs"
          variant="light"
          flex="none"
          leftSection={<IconPlayerPlay size={14} />}
          loading={attempt.isPending}
          onClick={() => attempt.mutate({}, { onSuccess: ({ error }) => say(error ? "The step failed." : "The step was tried.") })}
        >
          Try this step
        </Button>
      }
    >
      <ErrorNote error={failure} />
      {attempt.data?.error && lacking && <Hint>If it lacks an input, enter a value above, or try the step that fills it.</Hint>}
      {result.length > 0 && (
        <Tree
          key={toJSON([sample.at, result])}
          label="Sample result"
          roots={result}
          result
          blank={from === "schema" ? "" : "no value"}
          {...(maps && mapping)}
        />
      )}
      {maps && <Hint>Click a value to keep it in a field, which later steps can read.</Hint>}
      {answer && <Text className="sample-answer">{answer}</Text>}
      {next && <Text size="sm">It leads to {next}.</Text>}
      {sent && (
        <Disclosure title="What the tool was given">
          {Object.entries(sent).map(([name, value]) => (
            <Text key={name} className="sample-answer">
              <span className="sample-key">{name}</span> {textOf(value)}
            </Text>
          ))}
        </Disclosure>
      )}
    </Section>
  );
}

function Origin({ sample: { from, run, at, mocked } }: { sample: Sample }) {
  if (!from) return "None yet. A try calls a tool that reads, and mocks one that writes.";
  if (from === "schema") return "The keys that the tool declares. A try calls a tool that reads, and mocks one that writes.";
  return (
    <>
      From{" "}
      <Anchor href={`/runs/${run}`} target="_blank" inherit underline="always">
        {from === "try" ? "a try" : "the last run"}
      </Anchor>
      , {at && <RelativeTime at={at} />}.{mocked && " It was mocked, so its values are made up."}
    </>
  );
}

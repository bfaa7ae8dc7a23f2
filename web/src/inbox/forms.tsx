import { Button, Group, Radio, Stack, Text, Textarea } from "@mantine/core";
import type { ReactNode } from "react";
import { parseJSON, type Schema } from "@/api";
import { useKept, useKeptEntries } from "@/kept";
import { ErrorNote, FieldsForm, type FormField, formatList, labelOf, textOf, unplaced } from "@/ui";
import type { Answer } from "./Decision";
import { plainly } from "./wording";

type Sending = { busy: boolean; error: unknown; send: (answer: Answer) => void; onBack?: () => void };

/** On a phone the buttons share the width. */
export const Buttons = ({ children }: { children: ReactNode }) => (
  <Group gap="xs" grow preventGrowOverflow={false} wrap="wrap" w={{ base: "100%", sm: "auto" }} ml="auto">
    {children}
  </Group>
);

type FormProps = Sending & { verb: string; back?: string; color?: string; ready?: boolean; answer: () => Answer; children: ReactNode };

function Form({ busy, error, send, onBack, verb, back = "Back", color, ready = true, answer, children }: FormProps) {
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        send(answer());
      }}
    >
      <Stack>
        {children}
        <ErrorNote error={error} />
        <Buttons>
          {onBack && (
            <Button size="md" variant="default" disabled={busy} onClick={onBack}>
              {back}
            </Button>
          )}
          <Button size="md" type="submit" color={color} loading={busy} disabled={!ready}>
            {verb}
          </Button>
        </Buttons>
      </Stack>
    </form>
  );
}

type TextProps = Sending & { label: string; verb: string; back?: string; refuses?: boolean; answer: (text: string) => Answer };

/** Takes the answer to a question, or the reason for a refusal. */
export function TextForm({ label, refuses, answer, ...form }: TextProps) {
  const [text, setText] = useKept(label, "");
  return (
    <Form {...form} color={refuses ? "red" : undefined} ready={refuses || text.trim() !== ""} answer={() => answer(text)}>
      <Textarea
        label={label}
        description={refuses && "Optional. It is kept with the run, and an agent that asked is told."}
        autoFocus={refuses}
        autosize
        minRows={2}
        value={text}
        onChange={(event) => setText(event.currentTarget.value)}
      />
    </Form>
  );
}

/** `refusal` is the error as it came, with what it says of single fields. */
type EditProps = Sending & {
  refusal: unknown;
  request: Pick<Schema<"Request">, "arguments" | "edits" | "external" | "signatures">;
  fields: FormField[];
};

/** The answer holds only what was changed, as it was typed. The server reads and checks it. */
function useEdits({ arguments: values, edits = 0 }: EditProps["request"], fields: FormField[]) {
  const before = (name: string) => textOf(values?.[name]);
  const [entries, onChange] = useKeptEntries(`edits ${edits}`, Object.fromEntries(fields.map(({ name }) => [name, [before(name)]])));
  const changes = Object.entries(entries).flatMap(([name, [text]]) => (text === before(name) ? [] : [[name, text]]));
  const answer = (): Answer => ({ decision: "approve", arguments: Object.fromEntries(changes) });
  return { inputs: { fields, entries, onChange }, changed: changes.length > 0, answer };
}

/** The fields that a person fills or corrects as they confirm. A default shows as the value, so a blank is none. */
export function ConfirmForm({ request, fields, refusal, children, ...form }: EditProps & { ready?: boolean; children?: ReactNode }) {
  const { inputs, answer } = useEdits(
    request,
    fields.map((field) => ({ ...field, default: undefined })),
  );
  const external = fields.filter(({ name }) => request.external?.includes(name)).map(({ name }) => labelOf(name));
  return (
    <Form {...form} error={unplaced(refusal, fields) && form.error} verb="Confirm" back="Decline" answer={answer}>
      <FieldsForm {...inputs} error={refusal} />
      {children}
      {external.length > 0 && (
        <Text size="xs" c="dimmed">
          Check what was made from outside content, such as a mail or a form: {formatList(external)}.
        </Text>
      )}
    </Form>
  );
}

export function EditForm({ request, fields, refusal, ...form }: EditProps) {
  const { inputs, changed, answer } = useEdits(request, fields);
  return (
    <Form {...form} error={unplaced(refusal, fields) && form.error} verb="Approve with changes" ready={changed} answer={answer}>
      <FieldsForm {...inputs} error={refusal} />
      {request.signatures?.length ? (
        <Text size="sm" c="dimmed">
          A change voids the approvals so far, since they were for other values.
        </Text>
      ) : null}
    </Form>
  );
}

const findings = {
  done: ["It went through", "The run goes on, and nothing is sent again."],
  retry: ["It did not go through", "Pawl sends it again."],
  fail: ["I cannot tell", "Nothing is sent again, and the step fails."],
} as const;

/** Says what comes of this user's retry, and whether they can give one. */
function retryOf(request: Schema<"Request">, signed: boolean) {
  const { retry_refusal, held, quorum = 0, signatures = [] } = request;
  if (retry_refusal) return { disabled: true, description: `${plainly(retry_refusal, request)}.` };
  if (signed) return { disabled: true, description: "You have said so. It now waits for the others." };
  const others = quorum - signatures.length > 1 ? " once enough people agree" : "";
  return { description: `Pawl sends it again${others}${held ? ", but only when the run is resumed" : ""}.` };
}

export function DoubtForm({ request, signed, ...form }: Sending & { request: Schema<"Request">; signed: boolean }) {
  const { reads = [], made } = request;
  const [decision, setDecision] = useKept<keyof typeof findings | undefined>("decision", undefined);
  const [result, setResult] = useKept("result", "");
  const reading = readResult(decision === "done" ? result : "");
  const offered = Object.entries(findings).filter(([value]) => !made || value !== "retry");
  const lacking = decision === "done" && reads.length > 0 && reading.value === undefined;
  return (
    <Form
      {...form}
      onBack={undefined}
      verb={lacking ? "Send without a result" : "Send"}
      color={lacking ? "red" : undefined}
      ready={decision !== undefined && !reading.fault}
      answer={() => ({ decision, result: reading.value })}
    >
      <Radio.Group label="What did you find?" value={decision ?? null} onChange={(chosen) => setDecision(chosen as typeof decision)}>
        <Stack gap="sm" mt="xs">
          {offered.map(([value, [label, description]]) => (
            <Radio key={value} value={value} label={label} description={description} {...(value === "retry" && retryOf(request, signed))} />
          ))}
        </Stack>
      </Radio.Group>
      {decision === "done" && (
        <Textarea
          label="Result"
          description={`What the service would have answered, as text or JSON. ${
            reads.length > 0 ? `The step reads ${formatList(reads)}, and fails without that. The write stays made.` : "Optional."
          }`}
          autosize
          error={reading.fault}
          value={result}
          onChange={(event) => setResult(event.currentTarget.value)}
        />
      )}
    </Form>
  );
}

function readResult(text: string): { value?: unknown; fault?: string } {
  if (!/^\s*[[{]/.test(text)) return { value: text.trim() || undefined };
  try {
    return { value: parseJSON(text) };
  } catch (error) {
    return { fault: `This starts as JSON but is not: ${(error as Error).message}.` };
  }
}

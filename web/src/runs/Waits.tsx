import { Alert, Button, Group, Modal, Stack, Text, Textarea } from "@mantine/core";
import { IconClockPause } from "@tabler/icons-react";
import { useState } from "react";
import { parseJSON, type Schema, useAction } from "@/api";
import { useKept, useOpened } from "@/kept";
import { useMe } from "@/session/me";
import { ErrorNote, formatTime, useFirst } from "@/ui";
import type { Run } from "./journal";

type Wait = Schema<"MachineWait">;

/** Says what a wait is for. */
export const awaited = ({ event, key }: Pick<Wait, "event" | "key">) =>
  event ? `the event ${event}${key ? ` with the key ${key}` : ""}` : "a reply by mail";

/** The events and replies that a run waits for. A developer can send an event by hand. */
export function Waits({ run }: { run: Run }) {
  const builds = useMe().holds("developer");
  const [sending, setSending, keeping] = useOpened<Wait>(`event ${run.id}`);
  const waits = run.waits ?? [];
  const { shown, more } = useFirst(waits.length, 3, "waits");
  if (waits.length === 0) return null;
  return (
    <Alert color="yellow" p="sm" mb="md" role="status" icon={<IconClockPause size={18} />}>
      <Stack gap="xs">
        {waits.slice(0, shown).map((wait) => (
          <Group key={`${wait.step} ${wait.key}`} justify="space-between" gap="xs">
            <Text size="sm" style={{ overflowWrap: "anywhere" }}>
              <b>{wait.step}</b> waits for {awaited(wait)}
              {wait.until && `, until ${formatTime(wait.until)}`}.
            </Text>
            {builds && wait.event && (
              <Button size="xs" variant="default" onClick={() => setSending(wait)}>
                Send the event
              </Button>
            )}
          </Group>
        ))}
        {more}
      </Stack>
      {sending && keeping(<SendDialog run={run.id} wait={sending} onClose={() => setSending(undefined)} />)}
    </Alert>
  );
}

function readPayload(text: string): { payload?: unknown; fault?: string } {
  try {
    return { payload: text.trim() ? parseJSON(text) : undefined };
  } catch {
    return { fault: 'The payload is not JSON. Write it as in {"amount": 49.9}.' };
  }
}

function SendDialog({ run, wait, onClose }: { run: string; wait: Wait; onClose: () => void }) {
  const [text, setText] = useKept("text", "");
  const [mistake, setMistake] = useState<string>();
  const send = useAction("POST /events/{name}", onClose);
  function submit() {
    const { payload, fault } = readPayload(text);
    setMistake(fault);
    if (!fault) send.mutate({ path: { name: wait.event ?? "" }, body: { run, key: wait.key, payload } });
  }
  return (
    <Modal opened onClose={onClose} title="Send the event">
      <Stack>
        <Text size="sm" c="dimmed">
          This sends {awaited(wait)} to this run alone.
        </Text>
        <Textarea
          data-autofocus
          label="Payload"
          description="As JSON. The step reads it as result."
          placeholder='{"amount": 49.9}'
          rows={5}
          value={text}
          error={mistake}
          onChange={(event) => setText(event.currentTarget.value)}
        />
        <ErrorNote error={send.error} />
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <Button loading={send.isPending} onClick={submit}>
            Send
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}

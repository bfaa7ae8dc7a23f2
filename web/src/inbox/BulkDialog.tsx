import { Alert, Button, Group, Modal, Stack, Text, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { api, refresh, type Schema } from "@/api";
import { useKept } from "@/kept";
import { ErrorNote, plural } from "@/ui";
import { type Request, warningOf } from "./wording";

export type Choice = { decision: Schema<"OneAnswer">["decision"]; verb: string; key: string; effect: string; refuses?: boolean };

const decline: Choice = { decision: "deny", verb: "Decline", key: "d", effect: "Each run goes on as declined.", refuses: true };

export const choices: Record<Request["kind"], Choice[]> = {
  approval: [
    { ...decline, verb: "Deny", effect: "Nothing is sent." },
    { decision: "approve", verb: "Approve", key: "a", effect: "Each goes ahead as it is shown, once it has enough approvals." },
  ],
  confirmation: [decline, { decision: "approve", verb: "Confirm", key: "a", effect: "Each run goes on, with the values that are shown." }],
  question: [decline],
  doubt: [
    { decision: "fail", verb: "Give up", key: "d", effect: "Nothing is sent again, and the steps fail.", refuses: true },
    { decision: "retry", verb: "Send again", key: "r", effect: "Any of them that did go through is then made twice.", refuses: true },
    { decision: "done", verb: "Mark as done", key: "a", effect: "They went through: the runs go on, and nothing is sent again." },
  ],
};

const written = (entries: Schema<"EvidenceEntry">[]) => entries.length === 0 || entries.some(({ kind }) => kind === "unseen");

/** What may have gone unseen among many rows. */
function cautions(requests: Request[], { decision }: Choice) {
  const tests: [string, (request: Request) => unknown][] = [];
  if (decision === "done") tests.push(["whose step needs a result, and fails without it; open those to give one", (r) => r.reads?.length]);
  if (decision === "approve") {
    tests.push(
      ["with a recipient or account that is used for the first time", (r) => r.first_time],
      ["with a value that the model wrote", (r) => Object.values(r.evidence ?? {}).some(written)],
      ["with a warning", warningOf],
      ["denied before", (r) => r.history?.denials],
    );
  }
  return tests.flatMap(([words, test]) => {
    const count = requests.filter(test).length;
    return count > 0 ? [`${plural(count, "request")} ${words}`] : [];
  });
}

const answersAtOnce = 1000;

type Props = { requests: Request[]; choice: Choice; onAnswered: (results: Schema<"AnswerResult">[]) => void; onClose: () => void };

/** Answers the requests as they were when it opened. */
export function BulkDialog({ requests, choice, onAnswered, onClose }: Props) {
  const [reason, setReason] = useKept("reason", "");
  const { decision, verb, effect, refuses } = choice;
  const sending = useMutation({
    mutationFn: async () => {
      const answers = requests.map(({ id, edits }) => ({ id, decision, edits, reason }));
      const results = [];
      for (let from = 0; from < answers.length; from += answersAtOnce) {
        results.push(...(await api("POST /requests/answers", { body: { answers: answers.slice(from, from + answersAtOnce) } })).results);
      }
      await refresh("/requests");
      return results;
    },
    onSuccess: onAnswered,
  });
  const warnings = cautions(requests, choice);
  const asksWhy = decision === "deny";
  return (
    <Modal opened title={`${verb}: ${plural(requests.length, "request")}`} onClose={onClose} closeOnClickOutside={false}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (!sending.isPending) sending.mutate();
        }}
      >
        <Stack>
          <Text size="sm">{effect}</Text>
          {warnings.length > 0 && (
            <Alert color="yellow" role="note" p="sm" title="Among them">
              {warnings.map((warning) => (
                <div key={warning}>{warning}</div>
              ))}
            </Alert>
          )}
          {asksWhy && (
            <TextInput
              label="Reason"
              description="Optional."
              data-autofocus
              value={reason}
              onChange={(e) => setReason(e.currentTarget.value)}
            />
          )}
          <ErrorNote error={sending.error} />
          <Group justify="end" gap="xs">
            <Button variant="default" onClick={onClose}>
              Cancel
            </Button>
            <Button type="submit" color={refuses ? "red" : undefined} loading={sending.isPending} data-autofocus={!asksWhy || undefined}>
              {verb}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}

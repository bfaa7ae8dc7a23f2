import { Alert, Button, Stack, Text } from "@mantine/core";
import { useTimeout } from "@mantine/hooks";
import { useIsFetching } from "@tanstack/react-query";
import { useState } from "react";
import { type Input, refresh, type Schema, useAction } from "@/api";
import { useForget, useKept } from "@/kept";
import { useMe } from "@/session/me";
import { ErrorNote } from "@/ui";
import { Arguments } from "./Arguments";
import { FormEvidence } from "./Evidence";
import { Buttons, ConfirmForm, DoubtForm, EditForm, TextForm } from "./forms";
import { keyed } from "./keys";
import { plainly } from "./wording";

export type Answer = NonNullable<Input<"POST /requests/{id}/answer">["body"]>;

/** An open request's values, and the ways in which this user can answer it. */
export function Decision({ request }: { request: Schema<"Request"> }) {
  const me = useMe();
  const [mode, setMode] = useKept<"edit" | "deny" | undefined>("mode", undefined);
  // An approval is for the values that its giver has read, not for those that came in meanwhile.
  const [read, setRead] = useState(request.edits ?? 0);
  // In a live view it takes the place of the request before it, and a double click must not approve both.
  const [settled, setSettled] = useState(false);
  useTimeout(() => setSettled(true), 600, { autoInvoke: true });
  const forget = useForget();
  const action = useAction("POST /requests/{id}/answer", () => {
    forget();
    void refresh("/runs");
  });
  const reading = useIsFetching({ queryKey: ["GET /requests/{id}", { path: { id: request.id } }] }) > 0;
  const { kind, edits = 0, signatures = [], fixed = [] } = request;
  const signed = signatures.includes(me.name);
  const unread = edits !== read && signatures[0] !== me.name;

  function choose(next?: typeof mode) {
    action.reset();
    setMode(next);
  }
  const form = {
    busy: action.isPending || (action.isSuccess && reading && !signed),
    error: action.error && plainly(action.error, request),
    refusal: action.error,
    onBack: () => choose(),
    send: (answer: Answer) =>
      action.mutate(
        { path: { id: request.id }, body: { ...answer, edits } },
        { onSuccess: () => setMode(undefined), onError: () => void refresh("/requests") },
      ),
  };
  const editable = request.parameters.filter(({ name }) => !fixed.includes(name));

  if (mode === "edit" && !unread) {
    return (
      <>
        <Arguments request={request} only={fixed} />
        <EditForm {...form} request={request} fields={editable} />
      </>
    );
  }

  if (request.form && !request.refusal && mode !== "deny") {
    return (
      <ConfirmForm {...form} request={request} fields={request.parameters} ready={settled} onBack={() => choose("deny")}>
        <FormEvidence request={request} />
      </ConfirmForm>
    );
  }

  function ways() {
    if (request.refusal)
      return <Alert color="gray" role="note" p="sm">{`You cannot answer this. ${plainly(request.refusal, request)}.`}</Alert>;
    const deny = kind === "approval" ? "Deny" : "Decline";
    if (mode === "deny")
      return <TextForm key="deny" {...form} label="Reason" verb={deny} answer={(reason) => ({ decision: "deny", reason })} refuses />;
    if (unread) {
      return (
        <Alert color="yellow" title="The values have just changed">
          <Button variant="default" onClick={() => setRead(edits)}>
            I have read the new values
          </Button>
        </Alert>
      );
    }
    if (kind === "doubt") return <DoubtForm key={signatures.length} {...form} request={request} signed={signed} />;
    if (kind === "question") {
      return <TextForm {...form} label="Your answer" verb="Send" answer={(text) => ({ text })} back={deny} onBack={() => choose("deny")} />;
    }
    return (
      <Stack gap="sm">
        <ErrorNote error={form.error} />
        {signed && (
          <Alert color="green" role="status" p="sm">
            You have approved. It now waits for the others.
          </Alert>
        )}
        <Buttons>
          <Button size="md" variant="default" disabled={form.busy} onClick={() => choose("deny")} {...keyed("d")}>
            {deny}
          </Button>
          {editable.length > 0 && (
            <Button size="md" variant="default" disabled={form.busy} onClick={() => choose("edit")} {...keyed("e")}>
              Edit
            </Button>
          )}
          {!signed && (
            <Button
              size="md"
              disabled={!settled}
              loading={form.busy}
              onClick={() => form.send({ decision: "approve" })}
              {...keyed("a", "focus")}
            >
              {kind === "approval" ? "Approve" : "Confirm"}
            </Button>
          )}
        </Buttons>
      </Stack>
    );
  }

  return (
    <>
      <Arguments request={request} />
      {kind === "approval" && request.external?.length ? (
        <Text size="xs" c="dimmed">
          What is marked External was made from outside content, such as a mail or a form. Check it.
        </Text>
      ) : null}
      {ways()}
    </>
  );
}

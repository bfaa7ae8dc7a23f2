import "./design.css";
import { ActionIcon, Button, Stack, Textarea } from "@mantine/core";
import { IconArrowUp, IconPlayerStopFilled, IconSparkles } from "@tabler/icons-react";
import { keepPreviousData, useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api, change, refresh, useApi } from "@/api";
import { useDraft } from "@/draft";
import { Keep, useKept } from "@/kept";
import { EmptyState, ErrorNote, Loaded, notifyError } from "@/ui";
import { TurnView } from "./TurnView";

const turnsAtOnce = 20;

/** The workflow's design chat, which all developers share. The canvas follows the agent's edits. */
export function DesignChat() {
  const { name, workflow, reload } = useDraft();
  const [limit, setLimit] = useState(turnsAtOnce);
  const query = useApi(
    "GET /workflows/{name}/design",
    { path: { name }, query: { limit } },
    { refetchInterval: ({ state }) => (state.data?.working ? 700 : 5000), placeholderData: keepPreviousData },
  );
  const { draft_etag, status, working, turns = [] } = query.data ?? {};

  // biome-ignore lint/correctness/useExhaustiveDependencies: only news from the chat is a reason to read again
  useEffect(() => {
    if (draft_etag && (draft_etag !== workflow.etag || status !== workflow.status)) reload().catch(notifyError);
  }, [draft_etag, status]);

  return (
    <section className="design-chat" aria-label="Design chat">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div className="design-turns" role="log" aria-label="Messages" tabIndex={0}>
        <Stack gap="lg">
          <Loaded query={query}>
            {({ next }) => (
              <>
                {next && (
                  <Button variant="subtle" size="xs" onClick={() => setLimit(limit + turnsAtOnce)}>
                    Show earlier messages
                  </Button>
                )}
                {turns.map((turn) => (
                  <TurnView key={turn.number} name={name} turn={turn} latest={turn === turns.at(-1)} />
                ))}
                {turns.length === 0 && (
                  <EmptyState icon={IconSparkles} title="Say what should change">
                    An agent edits the draft as you watch. It calls no service, publishes nothing, and asks you before any approval is
                    turned off.
                  </EmptyState>
                )}
              </>
            )}
          </Loaded>
        </Stack>
      </div>
      <Keep name={`design ${name}`}>
        <Composer run={working && !turns.at(-1)?.sums_up ? turns.at(-1)?.run : undefined} />
      </Keep>
    </section>
  );
}

/** `run` is that of the turn under way. One that only sums up gives way to a message. */
function Composer({ run }: { run?: string }) {
  const { name, reload } = useDraft();
  const [text, setText] = useKept("text", "");
  const sending = useMutation({
    async mutationFn(message: string) {
      await reload(); // which saves what is typed in the YAML view, for the agent to see
      await change("POST /workflows/{name}/design", { path: { name }, body: { message } });
      setText((now) => (now === message ? "" : now));
    },
  });
  const ready = text.trim() !== "" && !run && !sending.isPending;
  const stop = (id: string) => api("POST /runs/{id}/stop", { path: { id } }).then(() => refresh("/workflows"), notifyError);
  return (
    <Stack gap="xs" p="sm" pt={4}>
      <ErrorNote error={sending.error} />
      <Textarea
        aria-label="Message"
        placeholder="Such as: have finance approve refunds above 100"
        autosize
        minRows={2}
        maxRows={8}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          if (ready) sending.mutate(text);
        }}
        rightSectionWidth={44}
        rightSectionProps={{ style: { alignItems: "end", paddingBottom: 6 } }}
        rightSection={
          run ? (
            <ActionIcon variant="default" radius="xl" aria-label="Stop the agent" onClick={() => stop(run)}>
              <IconPlayerStopFilled size={14} />
            </ActionIcon>
          ) : (
            <ActionIcon radius="xl" aria-label="Send" disabled={!ready} onClick={() => sending.mutate(text)}>
              <IconArrowUp size={16} />
            </ActionIcon>
          )
        }
      />
    </Stack>
  );
}

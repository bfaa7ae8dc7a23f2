import { Alert, Button, Group, Modal, Stack, Title } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { hasCode, useAction, useApi } from "@/api";
import { useDraft } from "@/draft";
import { LatestEvaluation } from "@/evaluations/LatestEvaluation";
import { Aside, ErrorNote, Loaded, notify, notifyError } from "@/ui";
import { RepublishDialog } from "@/workflows/Republish";
import { Diff } from "./DiffView";
import { DiscardButton } from "./DiscardButton";
import { Findings, problemsOf } from "./Findings";
import { ReplayResult } from "./ReplayResult";

export function PublishDialog({ onClose }: { onClose: () => void }) {
  const { workflow } = useDraft();
  const [first, republishFirst] = useState<string[]>();
  if (first) return <RepublishDialog workflows={first} onClose={() => republishFirst(undefined)} />;
  return (
    <Modal opened size="xl" title={`Publish ${workflow.name}`} onClose={onClose}>
      <Reviewing name={workflow.id} onRepublish={republishFirst} onClose={onClose} />
    </Modal>
  );
}

type Props = { name: string; onRepublish: (workflows: string[]) => void; onClose: () => void };

/** Holds one review still until the user asks for the next. The server replays and publishes only that one. */
function Reviewing({ name, onRepublish, onClose }: Props) {
  const { workflow, reload } = useDraft();
  const query = useApi("GET /workflows/{name}/publish", { path: { name } }, { gcTime: 0, refetchInterval: 3000 });
  const [held, hold] = useState(query.data);
  if (query.data && !held) hold(query.data);
  const publish = useAction("POST /workflows/{name}/publish", (published) => {
    notify(`Version ${published.version} is published.`);
    for (const { code, message } of published.diagnostics) if (code === "no-approver" || code === "no-starter") notifyError(message);
    onClose();
    void reload();
  });
  const same = query.data?.etag === held?.etag;
  const overtaken = hasCode(publish.error, "stale") || (!same && !publish.isPending);

  async function lookAgain() {
    hold((await query.refetch()).data);
    publish.reset();
    await reload();
  }

  return (
    <Loaded query={{ data: same ? query.data : held, error: query.error }}>
      {(review) => {
        const { etag, version, diff, obstacles, renewed, outdated, changed_tools } = review;
        const faulty = problemsOf(review, "error").length > 0;
        return (
          <Stack>
            <Aside>
              {diff === "" && renewed.length + changed_tools.length === 0
                ? `The draft is the same as version ${version - 1}.`
                : `New runs will use version ${version}. Runs that have started keep theirs.`}
              {version > 1 && !workflow.active && " Publishing also activates the workflow."}
            </Aside>
            <Findings review={review} onRepublish={() => onRepublish(outdated.flatMap(({ via }) => via ?? []))} />
            {diff && (
              <Part title={version > 1 ? `Changes since version ${version - 1}` : "The first version"}>
                <Diff key={etag} diff={diff} />
              </Part>
            )}
            {version > 1 && !faulty && !overtaken && (
              <Part title="Replay of the latest runs">
                <ReplayResult key={etag} name={name} etag={etag} />
              </Part>
            )}
            <Part title="Latest evaluation">
              <LatestEvaluation workflow={name} etag={review.draft_etag} />
            </Part>
            <Stack gap="xs" className="publish-footer">
              {overtaken ? (
                <Alert color="yellow" p="sm">
                  <Group justify="space-between" gap="xs">
                    The draft or something that it uses has changed since this was shown.
                    <Button variant="default" size="compact-sm" onClick={() => lookAgain().catch(notifyError)}>
                      Show the latest
                    </Button>
                  </Group>
                </Alert>
              ) : (
                <ErrorNote error={publish.error} />
              )}
              <Group gap="xs">
                {!overtaken && <DiscardButton onDone={onClose} />}
                <Button variant="default" ml="auto" onClick={onClose}>
                  Cancel
                </Button>
                <Button
                  disabled={faulty || obstacles.length > 0 || overtaken}
                  loading={publish.isPending}
                  onClick={() => publish.mutate({ path: { name }, header: { "If-Match": etag } })}
                >
                  Publish version {version}
                </Button>
              </Group>
            </Stack>
          </Stack>
        );
      }}
    </Loaded>
  );
}

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Stack gap={6}>
      <Title order={3}>{title}</Title>
      {children}
    </Stack>
  );
}

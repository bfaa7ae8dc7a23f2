import { Button } from "@mantine/core";
import { IconFlask, IconGitFork, IconPlayerPlay, IconPlayerStopFilled } from "@tabler/icons-react";
import { useAction } from "@/api";
import { useOpened } from "@/kept";
import { useMe } from "@/session/me";
import { confirm, download, notify, notifyError } from "@/ui";
import { ForkDialog } from "./ForkDialog";
import { ended, type Pass, type Run } from "./journal";

/** What this user can do to the run as it stands. */
export function Controls({ run, passes }: { run: Run; passes: Pass[] }) {
  const me = useMe();
  const [forking, setForking, keeping] = useOpened<true>("fork");
  const stop = useAction("POST /runs/{id}/stop");
  const resume = useAction("POST /runs/{id}/resume");
  const test = useAction("GET /runs/{id}/test", ({ file, source }) => {
    download(file, source);
    notify(`Put ${file} beside the workflow's file, and run pawl test.`);
  });
  const builds = me.holds("developer");
  if (!builds && run.starter !== me.name) return null;

  const input = { path: { id: run.id } };
  const told = { onError: notifyError };
  const resumeButton = (label: string) => (
    <Button
      leftSection={<IconPlayerPlay size={16} />}
      loading={resume.isPending}
      onClick={() => resume.mutate({ ...input, query: { wait: "2s", after: run.events } }, told)}
    >
      {label}
    </Button>
  );
  if (!ended(run.status)) {
    const consequence = "Nothing new starts, and its open requests are withdrawn. What is done stays done, and you can resume it later.";
    return (
      <>
        <Button
          variant="default"
          leftSection={<IconPlayerStopFilled size={14} />}
          loading={stop.isPending}
          onClick={() => confirm("Stop this run?", consequence, "Stop the run", () => stop.mutate(input, told))}
        >
          Stop
        </Button>
        {builds && run.at_ceiling && resumeButton("Go on past the ceiling")}
      </>
    );
  }
  const steps = [...new Set(passes.filter(({ depth }) => depth === 0).map(({ id }) => id))];
  return (
    <>
      {builds && (
        <Button variant="default" leftSection={<IconFlask size={16} />} loading={test.isPending} onClick={() => test.mutate(input, told)}>
          Save as test
        </Button>
      )}
      {builds && steps.length > 0 && (
        <Button variant="default" leftSection={<IconGitFork size={16} />} onClick={() => setForking(true)}>
          Fork
        </Button>
      )}
      {run.status !== "succeeded" && resumeButton(run.status === "discarded" ? "Start anyway" : "Resume")}
      {forking && keeping(<ForkDialog run={run} steps={steps} passes={passes} onClose={() => setForking(undefined)} />)}
    </>
  );
}

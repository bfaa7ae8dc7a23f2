import { Alert, Anchor, Button, Group, NativeSelect, Stack, Switch, Textarea, TextInput, Title } from "@mantine/core";
import { IconPlayerPlay } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { Link } from "react-router";
import { api, type Schema, toJSON } from "@/api";
import { type Canvas, nameOf } from "@/canvas/graph";
import { useDraft } from "@/draft";
import { keep, recall, useKeptEntries } from "@/kept";
import { Activity } from "@/runs/Activity";
import { type Entry, ended, type Run } from "@/runs/journal";
import { useRun } from "@/runs/useRun";
import { Aside, ErrorNote, FieldsForm, Loaded, notifyError, plural, StatusBadge, unplaced, valuesOf } from "@/ui";
import { type AgentMock, agentReply, firstRequest, lastInput, outputsOf, requestMock, type ToolMock, toolReply, toolsOf } from "./mocks";
import { TestChat } from "./TestChat";

export type Watched = { run: Run; entries: Entry[] };

type Props = { shown: boolean; onWatch: (watched?: Watched) => void; onProblems: () => void };

/** Returns the workflow's test run that this tab was watching before a reload, unless that had ended. */
export const unfinishedTest = (workflow: string) => recall<string>(`test run of ${workflow}`);

const noteTest = (workflow: string, id?: string) => keep(`test run of ${workflow}`, id);

const unmocked: AgentMock = { on: false, answer: "", entries: {} };

/** Starts test runs of the draft. It keeps its input and mocks while other panels are shown. */
export function TestPanel({ shown, onWatch, onProblems }: Props) {
  const { name, workflow, canvas, document, diagnostics, form, reload } = useDraft();
  const [entries, setEntries] = useKeptEntries("entries");
  const [toolMocks, setToolMocks] = useState(new Map<string, ToolMock>());
  const [agentMocks, setAgentMocks] = useState(new Map<string, AgentMock>());
  const [request, setRequest] = useState(firstRequest);
  const [watched, setWatched] = useState(() => unfinishedTest(workflow.id));
  const readsRequest = () => toJSON(document).includes("request()");

  /** Saves the draft first, since the server runs what it has. */
  async function mocksOf(canvas: Canvas) {
    await reload();
    const tools = toolsOf(canvas).flatMap(({ name, first }) => {
      const mock = toolMocks.get(name) ?? first;
      return mock.mode === "real" ? [] : [[name, [toolReply(name, mock)]]];
    });
    const models = agentsOf(canvas).flatMap((card) => {
      const mock = agentMocks.get(card.name);
      return mock?.on ? [[card.name, [agentReply(outputsOf(canvas, card), mock)]]] : [];
    });
    return {
      tools: Object.fromEntries(tools),
      models: Object.fromEntries(models),
      ...(readsRequest() && { request: requestMock(request) }),
    } as Schema<"JournalMocks">;
  }

  function watch(id?: string) {
    setWatched(id);
    noteTest(workflow.id, id);
  }

  const start = useMutation({
    async mutationFn(canvas: Canvas) {
      const mocks = await mocksOf(canvas);
      return api("POST /workflows/{name}/runs", { path: { name }, body: { ...(await valuesOf(form, entries)), test: true, mocks } });
    },
    onSuccess: ({ id }) => watch(id),
  });

  const sample = useMutation({
    mutationFn: () => api("POST /preview/sample", { body: { source: workflow.source } }),
    onSuccess: ({ item }) => setEntries((entries) => ({ ...entries, item: [toJSON(item, 2)] })),
    onError: (error) => notifyError(error),
  });

  if (!shown) return null;
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  if (watched) return <Watch id={watched} onWatch={onWatch} onBack={() => watch(undefined)} />;
  if (!canvas || errors > 0) {
    return (
      <Alert color="red" m="sm" title={`Mend ${plural(errors, "error")} first`}>
        <Button variant="default" size="xs" onClick={onProblems}>
          Show the problems
        </Button>
      </Alert>
    );
  }
  const [tools, agents] = [toolsOf(canvas), agentsOf(canvas)];
  const mockForms = (
    <>
      {tools.length > 0 && <Heading>Tools</Heading>}
      {tools.map(({ name, writes, first }) => (
        <ToolForm
          key={name}
          name={name}
          writes={writes}
          mock={toolMocks.get(name) ?? first}
          onChange={(mock) => setToolMocks(new Map(toolMocks).set(name, mock))}
        />
      ))}
      {agents.length > 0 && <Heading>Agents</Heading>}
      {agents.map((card) => {
        const mock = agentMocks.get(card.name) ?? unmocked;
        const set = (part: Partial<AgentMock>) => setAgentMocks(new Map(agentMocks).set(card.name, { ...mock, ...part }));
        return (
          <Stack key={card.name} role="group" aria-label={`Mock of ${nameOf(card)}`} gap="xs">
            <Switch label={`Answer for ${nameOf(card)}, without a model`} checked={mock.on} onChange={() => set({ on: !mock.on })} />
            {mock.on && (
              <Stack className="builder-mock">
                <FieldsForm fields={outputsOf(canvas, card)} entries={mock.entries} onChange={(entries) => set({ entries })} />
                <Textarea label="Answer" autosize value={mock.answer} onChange={(event) => set({ answer: event.target.value })} />
              </Stack>
            )}
          </Stack>
        );
      })}
    </>
  );
  if (canvas.cards.some(({ kind, name }) => kind === "trigger" && name === "chat")) {
    return (
      <TestChat mocks={() => mocksOf(canvas)} watch={(id) => <OnCanvas key={id} id={id} onWatch={onWatch} />}>
        <Stack p="sm" gap="sm">
          <Aside>{tools.length + agents.length > 0 ? "These hold from the next message on." : "There is no tool or agent to mock."}</Aside>
          {mockForms}
        </Stack>
      </TestChat>
    );
  }
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        start.mutate(canvas);
      }}
    >
      <Stack p="sm" gap="sm">
        <Aside>A test run tries the draft. It writes nothing, asks only you, and skips its waits.</Aside>
        {form.length > 0 && (
          <Group justify="space-between">
            <Heading>Input</Heading>
            <Button variant="subtle" size="compact-sm" onClick={() => lastInput(workflow.id, form).then(setEntries, notifyError)}>
              Fill in from the last run
            </Button>
          </Group>
        )}
        <FieldsForm fields={form} entries={entries} onChange={setEntries} error={start.error} />
        {canvas.cards.some(({ kind, name }) => kind === "trigger" && (name === "poll" || name === "app")) && (
          <Button variant="default" size="xs" loading={sample.isPending} onClick={() => sample.mutate()}>
            Fetch a sample item
          </Button>
        )}
        {readsRequest() && (
          <Textarea
            label="The webhook's request"
            description="What request() gives, as JSON"
            autosize
            maxRows={10}
            spellCheck={false}
            classNames={{ input: "monospace" }}
            value={request}
            onChange={(event) => setRequest(event.target.value)}
          />
        )}
        {mockForms}
      </Stack>
      <Stack className="builder-foot" gap="xs">
        <ErrorNote error={unplaced(start.error, form)} />
        <Button type="submit" loading={start.isPending} leftSection={<IconPlayerPlay size={16} />}>
          Start the test run
        </Button>
      </Stack>
    </form>
  );
}

/** A mock goes by a step's own id, so agents of one id share theirs. */
const agentsOf = (canvas: Canvas) => [
  ...new Map(canvas.cards.filter(({ kind }) => kind === "agent").map((card) => [card.name, card])).values(),
];

const Heading = ({ children }: { children: string }) => (
  <Title order={2} size="h3">
    {children}
  </Title>
);

function ToolForm({ name, writes, mock, onChange }: { name: string; writes: boolean; mock: ToolMock; onChange: (mock: ToolMock) => void }) {
  const modes = [
    ...(writes ? [] : [{ value: "real", label: "Call the real service" }]),
    { value: "declared", label: "Mock the result that it declares" },
    { value: "result", label: "Mock a result of your own" },
    { value: "error", label: "Mock a refusal" },
  ];
  const set = (key: keyof ToolMock) => (event: { target: { value: string } }) => onChange({ ...mock, [key]: event.target.value });
  return (
    <Stack gap={6}>
      <NativeSelect label={name} data={modes} value={mock.mode} onChange={set("mode")} />
      {mock.mode === "error" && <TextInput aria-label={`Error of ${name}`} value={mock.error} onChange={set("error")} />}
      {mock.mode === "result" && (
        <Textarea
          aria-label={`Result of ${name}`}
          description="JSON. A key that the tool never gives is left out."
          inputWrapperOrder={["input", "description"]}
          autosize
          maxRows={10}
          spellCheck={false}
          classNames={{ input: "monospace" }}
          value={mock.result}
          onChange={set("result")}
        />
      )}
    </Stack>
  );
}

type Watching = { id: string; onWatch: Props["onWatch"] };

/** Follows a run, and has the canvas show it. */
function useWatched({ id, onWatch }: Watching) {
  const { query, ...journal } = useRun(id);
  const [run, { entries }] = [query.data, journal];
  useEffect(() => {
    onWatch(run && { run, entries });
    return () => onWatch(undefined);
  }, [run, entries, onWatch]);
  return { query, run, journal };
}

function OnCanvas(props: Watching) {
  useWatched(props);
  return null;
}

function Watch({ id, onWatch, onBack }: Watching & { onBack: () => void }) {
  const { query, run, journal } = useWatched({ id, onWatch });

  const { id: workflow } = useDraft().workflow;
  const over = run ? ended(run.status) : query.isError;
  useEffect(() => noteTest(workflow, over ? undefined : id), [workflow, over, id]);

  // A test that is left behind would wait in its starter's inbox for good.
  const leave = () => (run && !ended(run.status) ? api("POST /runs/{id}/stop", { path: { id } }).then(onBack, notifyError) : onBack());

  return (
    <Loaded query={query}>
      {(run) => (
        <div>
          <Stack p="sm" gap="sm">
            <Group gap="xs">
              <Heading>Test run</Heading>
              <StatusBadge status={run.status} />
              <Anchor component={Link} to={`/runs/${id}`} target="_blank" size="sm" ml="auto">
                Inspect
              </Anchor>
            </Group>
            <Activity run={run} journal={journal} compact />
          </Stack>
          <Stack className="builder-foot">
            <Button variant="default" onClick={leave}>
              {ended(run.status) ? "Test again" : "Stop the test run"}
            </Button>
          </Stack>
        </div>
      )}
    </Loaded>
  );
}

import "./builder.css";
import { Badge, Button, Tabs } from "@mantine/core";
import { useDocumentTitle, useWindowEvent } from "@mantine/hooks";
import { IconFileAlert } from "@tabler/icons-react";
import { ReactFlowProvider } from "@xyflow/react";
import { lazy, Suspense, useRef, useState } from "react";
import { useParams } from "react-router";
import { ProgressContext } from "@/canvas/context";
import type { Path } from "@/canvas/graph";
import { useTestProgress } from "@/canvas/progress";
import { DesignChat } from "@/design";
import { EditDialog, type Staged, stage } from "@/dialogs";
import { DraftProvider, type Op, useDraft } from "@/draft";
import { Keep, useOpened } from "@/kept";
import { EmptyState, Loading, notifyError } from "@/ui";
import { ContextPanel } from "./ContextPanel";
import { Editor, type EditorHandle, isFree } from "./Editor";
import { ProblemsPanel } from "./ProblemsPanel";
import { TestPanel, unfinishedTest, type Watched } from "./TestPanel";
import { Toolbar, type View } from "./Toolbar";
import { Unsaved } from "./Unsaved";

const YamlView = lazy(() => import("./YamlView"));

export default function BuilderPage() {
  const { name = "" } = useParams();
  return (
    <DraftProvider key={name} name={name}>
      <ReactFlowProvider>
        <Builder />
      </ReactFlowProvider>
    </DraftProvider>
  );
}

function Builder() {
  const { workflow, source, canvas, document, diagnostics, undo, redo } = useDraft();
  useDocumentTitle(`${workflow.name} · Pawl`);
  const [view, setView] = useState<View>("canvas");
  const [panel, setPanel] = useState<string | null>(
    workflow.status === "generating" || workflow.status === "failed" ? "chat" : unfinishedTest(workflow.id) ? "test" : "context",
  );
  const [opened, setOpened, keeping] = useOpened<{ path: Path; id?: string; staged?: Staged }>("part");
  const open = (path: Path) => setOpened({ path });
  const create = ({ id, path, ops }: { id: string; path: Path; ops: Op[] }) =>
    stage(source, ops).then((staged) => setOpened({ id, path, staged }, ops.length > 0), notifyError);
  const [focus, setFocus] = useState<string>();
  const [made, setMade] = useState<{ id: string }>();
  const [line, setLine] = useState<{ number: number }>();
  const [watched, setWatched] = useState<Watched>();

  const shown = panel === "test" ? watched : undefined;
  const progress = useTestProgress(canvas, shown);
  const busy = progress && [...progress.cards].findLast(([, { status }]) => status !== "succeeded")?.[0];

  useWindowEvent("keydown", (event) => {
    const key = event.key.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || (key !== "z" && key !== "y") || !isFree(event)) return;
    event.preventDefault();
    (key === "y" || event.shiftKey ? redo() : undo()).catch(notifyError);
  });

  function showLine(number: number) {
    setView("yaml");
    setLine({ number });
  }

  function openCard(id: string) {
    const card = canvas?.cards.find((card) => card.id === id);
    setFocus(id);
    if (card) open(card.path as Path);
  }

  const editor = useRef<EditorHandle>(null);
  /** The steps as a whole have one problem, which is that there are none. */
  function mend(part: Path, card?: string) {
    setFocus(card);
    if (String(part) === "steps") editor.current?.offerStep();
    else open(part);
  }

  /** Shows a card that was just made, under the id that its dialog gave it. */
  function showMade(name: string) {
    if (!opened?.id) return;
    const first = String(opened.path.at(-1));
    const id = opened.path.length > 1 && opened.id.endsWith(first) ? opened.id.slice(0, -first.length) + name : opened.id;
    setFocus(id);
    setMade({ id });
  }

  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  return (
    <div className="builder">
      <Toolbar view={view} onView={setView} onSettings={() => open([])} onTest={() => setPanel("test")} />
      <div className="builder-main">
        <Unsaved />
        <div className="builder-view">
          {view === "yaml" ? (
            <Suspense fallback={<Loading />}>
              <YamlView line={line} />
            </Suspense>
          ) : canvas ? (
            <ProgressContext value={progress}>
              <Editor
                ref={editor}
                canvas={canvas}
                document={document}
                focus={busy ?? focus}
                made={made}
                onFocus={setFocus}
                onOpen={open}
                onCreate={create}
              />
            </ProgressContext>
          ) : (
            <EmptyState
              icon={IconFileAlert}
              title="The text cannot be drawn"
              action={<Button onClick={() => showLine(diagnostics[0]?.line ?? 1)}>Mend it in the YAML view</Button>}
            >
              Line {diagnostics[0]?.line}: {diagnostics[0]?.message}
            </EmptyState>
          )}
        </div>
      </div>
      <Tabs className="builder-side" data-panel={panel} value={panel} onChange={setPanel}>
        <Tabs.List grow>
          <Tabs.Tab value="context">Context</Tabs.Tab>
          <Tabs.Tab
            value="problems"
            rightSection={
              diagnostics.length > 0 && (
                <Badge miw="max-content" color={errors > 0 ? "red" : "yellow"}>
                  {diagnostics.length}
                </Badge>
              )
            }
          >
            Problems
          </Tabs.Tab>
          <Tabs.Tab value="test">Test</Tabs.Tab>
          <Tabs.Tab value="chat">Chat</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="context">{panel === "context" && <ContextPanel onOpen={open} onCard={openCard} />}</Tabs.Panel>
        <Tabs.Panel value="problems">
          {panel === "problems" && <ProblemsPanel onLine={showLine} onPart={view === "canvas" ? mend : undefined} />}
        </Tabs.Panel>
        <Tabs.Panel value="test">
          <Keep name={`test ${workflow.id}`}>
            <TestPanel shown={panel === "test"} onWatch={setWatched} onProblems={() => setPanel("problems")} />
          </Keep>
        </Tabs.Panel>
        <Tabs.Panel value="chat">
          <DesignChat />
        </Tabs.Panel>
      </Tabs>
      {opened && keeping(<EditDialog {...opened} onSaved={showMade} onClose={() => setOpened(undefined)} />)}
    </div>
  );
}

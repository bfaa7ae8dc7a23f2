import { Button, Group, Select, Text } from "@mantine/core";
import { IconCopy, IconLayoutBoard, IconPencil, IconPlus, IconSearch, IconTrash } from "@tabler/icons-react";
import { type OnConnectEnd, type OnNodesChange, Panel, type XYPosition } from "@xyflow/react";
import {
  type KeyboardEvent,
  memo,
  type Ref,
  useCallback,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useMemo,
  useRef,
  useState,
} from "react";
import { type Controls, ControlsContext, type Spot } from "@/canvas/context";
import { type AnyNode, type Canvas, type Card, graphOf, isContainer, nameOf, type Path, pathOf } from "@/canvas/graph";
import { cardAt, Surface, Tool } from "@/canvas/Surface";
import { SignInOutcome } from "@/connections/signIn";
import { valueAt } from "@/dialogs/bench/slot";
import { type Op, useDraftStore } from "@/draft";
import { notify, notifyError } from "@/ui";
import { copy, copyable, paste } from "./clipboard";
import { Edits } from "./edits";
import { CanvasMenu, type Item, type Offer } from "./menus";
import { StepSearch } from "./StepSearch";

export type EditorHandle = { offerStep: () => void };

type Props = {
  ref: Ref<EditorHandle>;
  canvas: Canvas;
  document: unknown;
  focus?: string;
  /** The card that was made last. */
  made?: { id: string };
  onFocus: (id?: string) => void;
  onOpen: (path: Path) => void;
  /** Opens the dialog of a card that these edits would make. */
  onCreate: (made: { id: string; path: Path; ops: Op[] }) => unknown;
};

const keyHelp = "Press Enter to edit, N for a new step after this one, Delete to remove, and the arrow keys to move it.";
const ariaLabelConfig = { "node.a11yDescription.default": keyHelp, "node.a11yDescription.keyboardDisabled": keyHelp };
const multiSelection = ["Meta", "Control", "Shift"];

const cornerOf = (element: Element) => ({ x: element.getBoundingClientRect().right, y: element.getBoundingClientRect().top });

/** Keys and the clipboard are the canvas's unless a dialog, a menu or an input wants them. */
export const isFree = ({ target }: Event) =>
  !document.querySelector("[role=dialog], [role=menu]") &&
  !(target instanceof Element && target.closest("input, textarea, select, [contenteditable]"));

/** The canvas on which a draft is changed. */
export function Editor({ ref, canvas, document, focus, made, onFocus, onOpen, onCreate: create }: Props) {
  const store = useDraftStore();
  const edits = useMemo(() => new Edits(canvas, document), [canvas, document]);
  const graph = useMemo(() => graphOf(canvas, edits.placeOf), [canvas, edits]);
  const [offer, setOffer] = useState<Offer>();
  const [spot, offerStep] = useState<Spot>();
  const workflow = store.state.workflow.id;
  const [selected, setSelected] = useState<ReadonlySet<string>>(new Set());
  /** Cards that are being moved, or whose new place is not saved yet. */
  const [moved, setMoved] = useState<ReadonlyMap<string, XYPosition>>(new Map());
  const moving = useRef({ places: moved, timer: 0 });

  const nodes = useMemo(
    () =>
      graph.nodes.map((node) =>
        selected.has(node.id) || moved.has(node.id)
          ? { ...node, selected: selected.has(node.id), position: moved.get(node.id) ?? node.position }
          : node,
      ),
    [graph, selected, moved],
  );
  const chosen = () => canvas.cards.filter(({ id }) => selected.has(id));

  async function change(make: () => Op[], then?: () => void) {
    try {
      const ops = make();
      if (ops.length > 0) await store.edit(ops);
      then?.();
    } catch (error) {
      notifyError(error);
    }
  }

  const show = useCallback(
    (...ids: string[]) => {
      setSelected(new Set(ids));
      onFocus(ids[0]);
    },
    [onFocus],
  );

  function insert(text: string, beside?: Card) {
    let made: ReturnType<typeof paste>;
    const make = () => {
      made = paste(edits, workflow, text, edits.card(beside?.within));
      return made.ops;
    };
    return change(make, () => {
      show(...made.ids);
      if (made.notes.length > 0) notify(made.notes.join(" "));
    });
  }

  function offerActions(card: Card, at: XYPosition, opener?: Element) {
    const cards = selected.has(card.id) ? chosen() : [card];
    const text = copy(edits, workflow, cards);
    const items: Item[] = [{ label: "Edit", icon: IconPencil, keys: "Enter", run: () => onOpen(pathOf(card)) }];
    if (text) items.push({ label: "Duplicate", icon: IconCopy, run: () => insert(text, card) });
    if (edits.remove(cards).length > 0)
      items.push({ label: "Delete", icon: IconTrash, keys: "Del", run: () => change(() => edits.remove(cards)) });
    setOffer({ title: cards.length > 1 ? `${cards.length} cards` : nameOf(card), items, at, opener });
  }

  const latest = useRef({ offerActions, change, edits });
  latest.current = { offerActions, change, edits };
  // These stay the same, so that no card is drawn again for their sake.
  const [controls] = useState<Controls>(() => ({
    offerStep,
    offerActions: (card, button) => latest.current.offerActions(card, cornerOf(button), button),
    disconnect: (way) => latest.current.change(() => latest.current.edits.disconnect(way)),
  }));

  async function savePlaces() {
    const { places } = moving.current;
    await latest.current.change(() => edits.move([...places]));
    moving.current.places = new Map([...moving.current.places].filter(([id, place]) => places.get(id) !== place));
    setMoved(moving.current.places);
  }

  const onNodesChange: OnNodesChange<AnyNode> = (changes) => {
    for (const { id, selected } of changes.getByType("select")) {
      setSelected((all) => new Set(selected ? [...all, id] : [...all].filter((other) => other !== id)));
    }
    const moves = changes.getByType("position");
    if (moves.length === 0) return;
    const places = new Map(moving.current.places);
    for (const { id, position } of moves) if (position) places.set(id, position);
    clearTimeout(moving.current.timer);
    // Several presses of an arrow key are one move.
    moving.current = { places, timer: moves.some(({ dragging }) => dragging) ? 0 : window.setTimeout(savePlaces, 250) };
    setMoved(places);
  };

  /** A path may be dropped anywhere on a card. Dropped on nothing, it asks for a new step. */
  const onConnectEnd: OnConnectEnd = (event, { fromHandle }) => {
    const { clientX: x, clientY: y } = "changedTouches" in event ? (event.changedTouches[0] as Touch) : event;
    const way = canvas.ways.find(({ id }) => id === fromHandle?.id);
    const from = way ?? edits.card(fromHandle?.nodeId);
    const under = window.document.elementsFromPoint(x, y);
    if (!from || !under.some((element) => element.matches(".canvas"))) return;
    const ids = under.map((element) => (element.matches(".react-flow__node") ? element.getAttribute("data-id") : null));
    const cards = ids.flatMap((id) => (id && id !== from.within && !from.within?.startsWith(`${id}/`) && edits.card(id)) || []);
    const to = cards.find(({ within }) => within === from.within) ?? cards[0];
    const stop = canvas.stops.find(({ id, kind }) => ids.includes(id) && ["end", "abort", "result"].includes(kind));
    if (way && stop) void change(() => [{ op: "connect", path: way.path, to: stop.kind }]);
    else if (to && to.id !== fromHandle?.nodeId) void change(() => edits.connect(from, to));
    else if (way && !to) setTimeout(() => offerStep({ way }));
  };

  function onKeyDown(event: KeyboardEvent) {
    const card = edits.card(cardAt(event));
    if (!card || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Enter") onOpen(pathOf(card));
    else if (event.key === "n") {
      const way = canvas.ways.find(({ from, kind }) => from === card.id && kind !== "dependency");
      offerStep(way ? { way } : { within: isContainer(card) ? card : edits.card(card.within) });
    } else return;
    event.preventDefault();
  }

  const onWindowKey = useEffectEvent((event: globalThis.KeyboardEvent) => {
    if (!isFree(event)) return;
    if (event.key === "Delete" || event.key === "Backspace") {
      const card = edits.card(cardAt(event));
      void change(() => edits.remove(card && chosen().length === 0 ? [card] : chosen()));
    } else if (event.key === "n" && !event.defaultPrevented && !(event.ctrlKey || event.metaKey || event.altKey)) {
      event.preventDefault();
      offerStep(edits.openEnd);
    } else if (event.key === "a" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      setSelected(new Set(canvas.cards.filter(({ within }) => !within).map(({ id }) => id)));
    }
  });
  const onCopy = useEffectEvent((event: ClipboardEvent) => {
    const text = isFree(event) && !getSelection()?.toString() && copy(edits, workflow, chosen());
    if (!text) return;
    event.preventDefault();
    event.clipboardData?.setData("text/plain", text);
    if (event.type === "cut") void change(() => edits.remove(copyable(edits, chosen())));
  });
  const onPaste = useEffectEvent((event: ClipboardEvent) => {
    if (isFree(event)) void insert(event.clipboardData?.getData("text/plain") ?? "", chosen()[0]);
  });
  useEffect(() => {
    const stop = new AbortController();
    addEventListener("keydown", onWindowKey, stop);
    window.document.addEventListener("copy", onCopy, stop);
    window.document.addEventListener("cut", onCopy, stop);
    window.document.addEventListener("paste", onPaste, stop);
    return () => stop.abort();
  }, []);

  // The keyboard goes on from a card to the one made after it, so that the next N continues the chain. It takes some frames to be drawn.
  useEffect(() => {
    const from = window.document.activeElement;
    if (!made || !cardAt({ target: from })) return;
    let frames = 60;
    let request = requestAnimationFrame(function follow() {
      if (window.document.activeElement !== from || frames-- === 0) return;
      window.document.querySelector<HTMLElement>(`.react-flow__node[data-id="${CSS.escape(made.id)}"]`)?.focus({ preventScroll: true });
      request = requestAnimationFrame(follow);
    });
    return () => cancelAnimationFrame(request);
  }, [made]);

  useImperativeHandle(ref, () => ({ offerStep: () => offerStep(edits.openEnd) }));

  const arranged = valueAt(document, ["layout"]) !== undefined;

  return (
    <ControlsContext value={controls}>
      <Surface
        canvas={canvas}
        focus={focus}
        nodes={nodes}
        edges={graph.edges}
        panOnScroll
        nodesDraggable={!canvas.plan}
        nodeDragThreshold={4}
        connectOnClick={false}
        multiSelectionKeyCode={multiSelection}
        ariaLabelConfig={ariaLabelConfig}
        onNodesChange={onNodesChange}
        onConnectEnd={onConnectEnd}
        onKeyDown={onKeyDown}
        onFocus={(event) => {
          // What the keyboard reaches is what Delete and copying then mean.
          const id = event.target.matches(":focus-visible") && cardAt(event);
          if (id && !selected.has(id)) setSelected(new Set([id]));
        }}
        onNodeClick={(event, node) =>
          node.type === "card" && !(event.ctrlKey || event.metaKey || event.shiftKey) && onOpen(pathOf(node.data.card))
        }
        onNodeContextMenu={(event, node) => {
          event.preventDefault();
          if (node.type === "card") offerActions(node.data.card, { x: event.clientX, y: event.clientY });
        }}
        onPaneContextMenu={(event) => {
          event.preventDefault();
          offerStep({});
        }}
        tools={
          arranged && <Tool label="Tidy up" icon={IconLayoutBoard} onClick={() => change(() => [{ op: "unset", path: ["layout"] }])} />
        }
      >
        <Panel position="top-left">
          <Group gap="xs">
            <Button variant="default" leftSection={<IconPlus size={16} />} aria-keyshortcuts="N" onClick={() => offerStep(edits.openEnd)}>
              New step
            </Button>
            {canvas.cards.length > 12 && <Finder cards={canvas.cards} onFind={show} />}
          </Group>
        </Panel>
        <Panel position="top-right">
          <SignInOutcome />
        </Panel>
        {canvas.cards.length === 1 && !canvas.plan && (
          <Panel position="bottom-center">
            <Text size="sm" c="dimmed" ta="center" mb={96}>
              Click the trigger to say what starts a run, and the + or the key N to add the first step.
            </Text>
          </Panel>
        )}
      </Surface>
      {spot && <StepSearch edits={edits} spot={spot} onMake={create} onClose={() => offerStep(undefined)} />}
      {offer && <CanvasMenu offer={offer} onClose={() => setOffer(undefined)} />}
    </ControlsContext>
  );
}

const Finder = memo(({ cards, onFind }: { cards: Card[]; onFind: (id: string) => void }) => (
  <Select
    aria-label="Find a step"
    placeholder="Find a step"
    searchable
    selectFirstOptionOnChange
    limit={20}
    w={180}
    value={null}
    leftSection={<IconSearch size={16} />}
    data={cards.map((card) => ({ value: card.id, label: nameOf(card) }))}
    onChange={(id) => id && onFind(id)}
  />
));

import { useInterval, useWindowEvent } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { createContext, type ReactNode, use, useEffect, useMemo, useSyncExternalStore } from "react";
import { keep, recall } from "@/kept";
import { useMe } from "@/session/me";
import { Loaded } from "@/ui";
import { type DraftState, DraftStore, type Unsaved } from "./store";

const DraftContext = createContext<DraftStore | null>(null);

/** Loads a workflow's draft for the components within it. */
export function DraftProvider({ name, children }: { name: string; children: ReactNode }) {
  const user = useMe().name;
  const open = () => DraftStore.open(name, user, recall<Unsaved>(keptAs(name)));
  const query = useQuery({ queryKey: ["draft", name], queryFn: open, staleTime: "static", gcTime: 0 });
  return <Loaded query={query}>{(store) => <Open {...{ name, store }}>{children}</Open>}</Loaded>;
}

const keptAs = (name: string) => `draft ${name}`;

const isUnsaved = ({ typed, edits, saving }: DraftState) => typed !== undefined || edits.length > 0 || saving > 0;

function Open({ name, store, children }: { name: string; store: DraftStore; children: ReactNode }) {
  useEffect(() => {
    function note() {
      const { typed, edits } = store.state;
      keep(keptAs(name), typed || edits.length > 0 ? { typed, edits } : undefined);
    }
    note();
    store.line.closed = false;
    const stop = store.subscribe(note);
    return () => {
      store.line.closed = true;
      stop();
    };
  }, [name, store]);
  // A poll that fails is made good by the next.
  const poll = () => void (document.hidden || store.poll().catch(() => {}));
  useInterval(poll, 4000, { autoInvoke: true });
  useWindowEvent("focus", poll);
  useWindowEvent("beforeunload", (event) => isUnsaved(store.state) && event.preventDefault());
  return <DraftContext value={store}>{children}</DraftContext>;
}

/** Returns the draft's store, whose changes do not render the caller again. */
export const useDraftStore = () => use(DraftContext) as DraftStore;

/** Returns the open draft as it was last saved, and the ways to change it. */
export function useDraft() {
  const store = useDraftStore();
  const state = useSyncExternalStore(store.subscribe, () => store.state);
  return useMemo(() => {
    const { edit, reload, undo, redo } = store;
    return {
      ...state,
      name: state.workflow.id,
      source: state.workflow.source,
      document: state.document as unknown,
      unsaved: isUnsaved(state),
      /** What keeps a change from being saved. */
      obstacle: state.trouble ?? state.failure ?? state.clashes[0],
      edit,
      reload,
      undo,
      redo,
    };
  }, [store, state]);
}

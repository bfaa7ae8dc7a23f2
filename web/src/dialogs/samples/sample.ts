import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { api, parseJSON, type Schema, toJSON } from "@/api";
import { useBench } from "../bench/bench";
import { same } from "../bench/slot";

export type Node = Schema<"SampleNode">;
export type Sample = Schema<"StepSample">;

type Values = { input?: Record<string, unknown>; typed?: Record<string, string[]> };

/** Says which step the dialog is about. It keeps the name that it had, under which its samples are. */
function useStep() {
  const { workflow = "", path, text } = useBench();
  const edits = text.edits.filter((edit) => edit.op !== "rename" || !same(edit.path, path));
  return { path: { name: workflow }, body: { source: text.source, edits, part: [...path] } };
}

/** Holds the values around the dialog's step. */
export function useStepSample() {
  const { path, body } = useStep();
  // What one types in a step changes neither its inputs nor what it last gave. Another tool, or type of trigger, does.
  const { slot } = useBench();
  const deciding = ["action", "type", "form"].map((key) => slot.long("type").at(key).text);
  const [settled] = useDebouncedValue(toJSON([body.source, deciding]), 250);
  return useQuery({
    queryKey: ["samples", "step", path.name, body.part, parseJSON(settled)],
    queryFn: ({ signal }) => api("POST /workflows/{name}/sample", { path, body }, signal),
    enabled: path.name !== "",
    placeholderData: keepPreviousData,
    gcTime: 0,
    retry: false,
  });
}

/** Returns the function that reads the nodes under one, which is given by its position in each level. */
export function useNodes(result: boolean) {
  const { path, body } = useStep();
  return async (under: number[], offset: number) =>
    (await api("POST /workflows/{name}/sample/nodes", { path, body: { ...body, result, under, offset } })).nodes;
}

/** Tries the step, or gives its fields values. All that shows samples then reads them again. */
export function useSampling(route: "POST /workflows/{name}/try" | "POST /workflows/{name}/sample/values") {
  const { path, body } = useStep();
  const queries = useQueryClient();
  return useMutation({
    mutationFn: async (values: Values | Promise<Values>) => api(route, { path, body: { ...body, ...(await values) } }),
    onSuccess: () => queries.invalidateQueries({ queryKey: ["samples"] }),
  });
}

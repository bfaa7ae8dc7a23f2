import { Badge } from "@mantine/core";
import { IconPlayerPlay, IconPlayerStop, IconTrash } from "@tabler/icons-react";
import { api, change, type Output, refresh } from "@/api";
import { type Action, confirm, notify, notifyError } from "@/ui";

export type Evaluation = Output<"GET /evaluations/{id}">;
export type Result = Evaluation["results"][number];
export type Share = Pick<Result, "cases" | "passed" | "share" | "interval" | "model_graded">;

export const underWay = (evaluation?: Evaluation) => evaluation?.status === "running" || evaluation?.status === "interrupted";

/** Names the version only where that tells results apart. */
export function nameOf({ results }: Evaluation, { model, version }: Result) {
  if (!results.some((other) => other.version)) return model;
  return `${model} on ${version ? `version ${version}` : "the draft"}`;
}

export const percent = (share = 0) => `${Math.round(share * 100)}%`;

export const countOf = ({ passed, cases, share }: Share) => (cases ? `${passed} of ${cases} (${percent(share)})` : "No case scored");

export const intervalOf = ({ interval: [low = 0, high] }: Share) => `${Math.round(low * 100)}–${percent(high)}`;

export const casesOf = ({ source }: Evaluation) => source ?? "People's decisions";

export function EvaluationBadge({ evaluation }: { evaluation: Evaluation }) {
  const { status, done, total, complete } = evaluation;
  const [color, words] = underWay(evaluation)
    ? ["blue", `${done} of ${total} done`]
    : status === "cancelled"
      ? ["gray", "Cancelled"]
      : complete
        ? ["green", "Finished"]
        : ["orange", "Some unscored"];
  return (
    <Badge color={color} miw="max-content">
      {words}
    </Badge>
  );
}

export function actionsOn(evaluation: Evaluation, onDeleted?: () => unknown): Action[] {
  const input = { path: { id: evaluation.id } };
  const remove = () =>
    api("DELETE /evaluations/{id}", input).then(async () => {
      notify("The evaluation is deleted.");
      await onDeleted?.();
      await refresh("/evaluations");
    }, notifyError);
  const removal: Action = {
    label: "Delete",
    icon: IconTrash,
    danger: true,
    run: () => confirm("Delete this evaluation?", "Its cases, scores and runs are deleted for good.", "Delete", remove),
  };
  if (evaluation.complete) return [removal];
  const [label, icon, route] = underWay(evaluation)
    ? (["Cancel", IconPlayerStop, "POST /evaluations/{id}/cancel"] as const)
    : (["Resume", IconPlayerPlay, "POST /evaluations/{id}/resume"] as const);
  return [{ label, icon, run: () => change(route, input).catch(notifyError) }, removal];
}

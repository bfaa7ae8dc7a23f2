import { IconDownload, IconList, IconPlayerPause, IconPlayerPlay, IconTargetArrow, IconTrash } from "@tabler/icons-react";
import { api, change, hasCode } from "@/api";
import { type Action, base64, confirm, download, formatList, fromBase64, mayReplace, notify, notifyError } from "@/ui";
import type { Listed } from "./looks";

/** Saves a draft or a version as the file that it came from, in whatever encoding. */
export async function downloadWorkflow(name: string, version?: number) {
  const { name: title, source, bytes } = await api("GET /workflows/{name}", { path: { name }, query: { version } });
  download(`${title}.yaml`, bytes ? fromBase64(bytes) : source);
}

export async function uploadWorkflow(file: File, open: (name: string) => void, replace = false) {
  try {
    open((await change("POST /workflows", { body: { file: file.name, content: await base64(file), replace } })).id);
  } catch (error) {
    if (!hasCode(error, "conflict")) return notifyError(error);
    if (await mayReplace([error], `${file.name} takes the place of its draft. Its published versions stay.`))
      await uploadWorkflow(file, open, true);
  }
}

export const downloadOf = ({ id }: Pick<Listed, "id">): Action => ({
  label: "Download",
  icon: IconDownload,
  run: () => downloadWorkflow(id).catch(notifyError),
});

export const linksOf = ({ id, active }: Listed, navigate: (to: string) => unknown): (Action | false)[] => [
  active && { label: "Start a run", icon: IconPlayerPlay, run: () => navigate(`/start/${encodeURIComponent(id)}`) },
  { label: "See its runs", icon: IconList, run: () => navigate(`/runs?${new URLSearchParams({ workflow: id })}`) },
  { label: "Evaluate", icon: IconTargetArrow, run: () => navigate(`/evaluations?${new URLSearchParams({ workflow: id })}`) },
];

/** Asks before a workflow is taken out of use, and names the workflows that call it. */
async function confirmFor({ id, name }: Listed, verb: string, consequence: string, run: () => void) {
  // Nothing may keep a workflow from being stopped.
  const { callers } = await api("GET /workflows/{name}/callers", { path: { name: id } }).catch(() => ({ callers: [] }));
  const called = ` It is called by ${formatList(callers)}. A caller goes on running its own copy, but cannot be published again without it.`;
  confirm(`${verb} ${name}?`, consequence + (callers.length > 0 ? called : ""), verb, run);
}

export function actionsOn(workflow: Listed): (Action | false)[] {
  const { id, name, version, active, etag } = workflow;
  const path = { name: id };
  const activate = () => change("POST /workflows/{name}/activate", { path }).then(() => notify(`${name} starts runs again.`), notifyError);
  const deactivate = () => change("POST /workflows/{name}/deactivate", { path }).catch(notifyError);
  const remove = () =>
    change("DELETE /workflows/{name}", { path, header: { "If-Match": etag } }).then(() => notify(`${name} is deleted.`), notifyError);
  return [
    downloadOf({ id }),
    version != null && !active && { label: "Activate", icon: IconPlayerPlay, run: activate },
    active && {
      label: "Deactivate",
      icon: IconPlayerPause,
      run: () =>
        confirmFor(workflow, "Deactivate", "Nothing starts it until you activate or publish it. Runs that have started go on.", deactivate),
    },
    {
      label: "Delete",
      icon: IconTrash,
      danger: true,
      run: () => confirmFor(workflow, "Delete", "Its draft and all its versions are deleted. Its runs are kept.", remove),
    },
  ];
}

import { hasCode } from "@/api";
import { agrees, messageOf } from "./feedback";

/** The header with which the server refuses a name that is taken. */
export const onlyNew = { "If-None-Match": "*" };

/** Asks whether to replace what the server's refusals name. */
export const mayReplace = (refusals: unknown[], consequence: string) =>
  agrees(
    refusals.length > 1 ? "Replace them?" : "Replace it?",
    <div style={{ overflowWrap: "anywhere" }}>
      {refusals.map(messageOf).map((refusal) => (
        <p key={refusal} style={{ marginTop: 0 }}>
          {refusal}.
        </p>
      ))}
      {consequence}
    </div>,
    "Replace",
  );

/** Adds something, and asks first if its name is taken. After a no it throws the refusal, so that a form stays open. */
export async function addOrReplace<T>(consequence: string, add: (header: Record<string, string>) => Promise<T>): Promise<T> {
  try {
    return await add(onlyNew);
  } catch (error) {
    if (hasCode(error, "stale") && (await mayReplace([error], consequence))) return add({ "If-Match": "*" });
    throw error;
  }
}

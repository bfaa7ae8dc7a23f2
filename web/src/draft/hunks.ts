import { diffLines } from "diff";

/** Puts `text` in place of what stood between two offsets. */
export type Hunk = { from: number; to: number; text: string };

/** Returns the runs of lines that differ between two texts. Where finding them takes too long, it is all one. */
export function hunks(before: string, after: string): Hunk[] {
  const parts = diffLines(before, after, { timeout: 500 });
  if (!parts) return [{ from: 0, to: before.length, text: after }];
  const found: Hunk[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    const end = added ? at : at + value.length;
    if (added || removed) {
      const open = found.at(-1)?.to === at ? found.pop() : undefined;
      found.push({ from: open?.from ?? at, to: end, text: (open?.text ?? "") + (added ? value : "") });
    }
    at = end;
  }
  return found;
}

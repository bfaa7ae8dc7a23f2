// Cuts YAML and JSON into entries by indentation and brackets alone, so that a text with errors can be merged too.

const quoted = /"(?:\\.|[^"\\])*"|'(?:''|[^'])*'/.source;
const keyed = new RegExp(`^\\s*(?:(?:${quoted}):|(?!- )[^\\s#"'{[][^:\\n]*:(?=\\s|$))`);
const inBrackets = new RegExp(`(?=["'])(?<=[{[,:]\\s*)(?:${quoted})|\\s#|[{}[\\],]`, "g");

export const dashed = /^( *)- /;

/** Returns an entry's start up to its colon, or "" if it has no key. */
export const keyOf = (entry: string) => keyed.exec(entry)?.[0] ?? "";

const depthOf = (line: string) => line.search(/[^ ]/);

const isAside = (line: string) => /^\s*(#|$)/.test(line);

/** A value that holds entries. `layout` says how they are written, and only values that agree in it can share entries. */
export type Holder = { head: string; entries: string[]; separator: string; tail: string; layout: string };

/** Cuts lines into entries, each with the lines that are indented under it. */
export function linesOf(text: string, head = ""): Holder {
  const lines = text ? text.split(/(?<=\n)/) : [];
  // A blank line or a comment does not end an entry that goes on after it.
  const depths: number[] = [];
  for (let at = lines.length - 1, below = 0; at >= 0; at--) {
    const line = lines[at] as string;
    const own = line.trim() ? depthOf(line) + (dashed.test(line) ? 0.5 : 0) : 0; // a list may stand level with its key
    depths[at] = below = isAside(line) ? Math.max(own, below) : own;
  }
  const entries: string[] = [];
  let level = Number.POSITIVE_INFINITY;
  for (const [at, line] of lines.entries()) {
    const depth = depths[at] as number;
    entries.push(depth > level ? entries.pop() + line : line);
    if (depth <= level) level = isAside(line) ? Number.POSITIVE_INFINITY : depth;
  }
  const layout = `${head.replace(/\s#.*/, "").trim()} ${depths[lines.findIndex((line) => !isAside(line))]}`;
  return { head, entries, separator: "", tail: "", layout };
}

/** Cuts `{…}` or `[…]` at its commas. One with a comment within stays whole. */
export function bracketsOf(value: string): Holder | undefined {
  const head = /^\s*(?:\{(?!\{)|\[)/.exec(value)?.[0];
  if (!head) return undefined;
  const entries: string[] = [];
  let [depth, from] = [0, head.length];
  for (const { 0: mark, index } of value.matchAll(inBrackets)) {
    if (/^\s#$/.test(mark)) return undefined;
    if (mark === "{" || mark === "[") depth++;
    else if (mark === "," && depth === 1) {
      entries.push(value.slice(from, index));
      from = index + 1;
    } else if ((mark === "}" || mark === "]") && --depth === 0) {
      const last = value.slice(from, index).trimEnd();
      return { head, entries: last ? [...entries, last] : entries, separator: ",", tail: value.slice(from + last.length), layout: mark };
    }
  }
  return undefined;
}

/** Cuts what follows a key. */
export function holderOf(value: string): Holder {
  const end = value.indexOf("\n") + 1 || value.length;
  return bracketsOf(value) ?? linesOf(value.slice(end), value.slice(0, end));
}

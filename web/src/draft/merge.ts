import { bracketsOf, dashed, type Holder, holderOf, keyOf, linesOf } from "./entries";
import { type Identity, identify } from "./identify";

export type Side = "mine" | "theirs";

/** A text with both sides' changes, once for each side that may win where they clash. Without a clash the two are the same. */
export type Merged = Record<Side, string>;

type Three<T> = [base: T, mine: T, theirs: T];

const each = <T, U>(three: Three<T>, change: (one: T) => U) => three.map(change) as Three<U>;

/** The maps whose keys are names that people give, and may change. */
const names = /^\s*"?(steps|tasks|fields|params|flows|toolsets|layout)"?:/;

/** Merges entry by entry, so that a change follows its step to another name or place, and a removal clashes with any change within. */
export function merge(...texts: Three<string>): Merged {
  const ending = texts[2].includes("\r\n") ? "\r\n" : "\n";
  const ended = each(texts, (text) => (text.endsWith("\n") ? text : text + ending));
  const endsLine = pick(
    each(texts, (text) => text.endsWith("\n")),
    "theirs",
  );
  const text = (winner: Side) => {
    if (!bothChanged(texts)) return pick(texts, winner);
    const holders = each(ended, (text) => bracketsOf(text) ?? linesOf(text));
    const merged = mergeHolders(holders, false, winner) ?? pick(texts, winner);
    return endsLine ? merged : merged.replace(/\r?\n$/, "");
  };
  return { mine: text("mine"), theirs: text("theirs") };
}

const bothChanged = <T>([base, mine, theirs]: Three<T>) => base !== mine && base !== theirs && mine !== theirs;

const pick = <T>([base, mine, theirs]: Three<T>, winner: Side) => (base === theirs || (base !== mine && winner === "mine") ? mine : theirs);

/** Returns undefined where the values are not written alike, and so have to be taken whole. */
function mergeHolders(holders: Three<Holder>, named: boolean, winner: Side) {
  const [base, mine, theirs] = holders;
  const empty = base.entries.length === 0 && (base.separator !== "" || base.head.trim() === "");
  if (mine.layout !== theirs.layout || (base.layout !== mine.layout && !empty) || mine.entries.length + theirs.entries.length === 0) return;
  const [my, their] = [identify(base.entries, mine.entries, named), identify(base.entries, theirs.entries, named)];
  const entries = orderOf([...my.keys()], [...their.keys()], winner).flatMap((id) => {
    const was = typeof id === "number" ? base.entries[id] : undefined;
    const versions: Three<string | undefined> = [was, my.get(id), their.get(id)];
    const [, one, other] = versions;
    // Two new steps of one name are not one step.
    const divisible = one && other && bothChanged(versions) && (was || !named);
    return (divisible ? mergeEntry([was ?? keyOf(one), one, other], winner) : pick(versions, winner)) ?? [];
  });
  const part = (name: "head" | "tail") => pick([base[name], mine[name], theirs[name]], winner);
  return part("head") + entries.join(mine.separator) + part("tail");
}

function mergeEntry(versions: Three<string>, winner: Side): string {
  const [dash, ...others] = each(versions, (entry) => dashed.exec(entry)?.[0]);
  if (dash && others.every((other) => other === dash)) {
    const blank = " ".repeat(dash.length);
    const holders = each(versions, (entry) => linesOf(entry.replace(dash, blank)));
    const whole = holders.some(({ entries }) => entries.length > 1 && !keyOf(entries[0] ?? ""));
    const merged = whole ? undefined : mergeHolders(holders, false, winner);
    return merged?.replace(new RegExp(`^${blank}(?=[^\\s#])`, "m"), dash) ?? pick(versions, winner);
  }
  const keys = each(versions, keyOf);
  const values = each(versions, (entry) => entry.slice(keyOf(entry).length));
  const merged = bothChanged(values) ? mergeHolders(each(values, holderOf), names.test(keys[0] || keys[1]), winner) : undefined;
  return pick(keys, winner) + (merged ?? pick(values, winner));
}

/** Follows the side that has moved entries, and puts what only the other has after the entry that it followed there. */
function orderOf(mine: Identity[], theirs: Identity[], winner: Side) {
  const moves = (ids: Identity[]) => ids.filter((id) => typeof id === "number").some((id, at, old) => id < (old[at - 1] ?? -1));
  const [first, second] = moves(mine) && (winner === "mine" || !moves(theirs)) ? [mine, theirs] : [theirs, mine];
  const order = [...first];
  let at = 0;
  for (const id of second) {
    if (!order.includes(id)) {
      while (typeof order[at] === "string" && !second.includes(order[at] as string)) at++;
      order.splice(at, 0, id);
    }
    at = order.indexOf(id) + 1;
  }
  return order;
}

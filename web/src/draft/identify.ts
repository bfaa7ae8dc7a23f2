import { diffArrays } from "diff";
import { keyOf } from "./entries";

/** An entry's place in the text that both sides began with, or for a new one a word that the other side would give it too. */
export type Identity = number | string;

const labelOf = (entry: string) => (keyOf(entry) || entry).trim();

/** Keys are left out, since all steps of a kind share them. */
const wordsOf = (entry: string) => new Set(entry.match(/[\p{L}\p{N}_]+"?:?/gu)?.filter((word) => !word.endsWith(":")));

/** Says from 0 to 1 how likely one entry has become another, or -1 if it has not. A key changes only by a rename. */
function likeness(was: string, now: string, named: boolean) {
  const kindOf = (entry: string) => (keyOf(entry) ? "key" : (/^\s*(#|- |$)/.exec(entry)?.[1] ?? "text"));
  if (kindOf(was) !== kindOf(now)) return -1;
  const [before, after] = [wordsOf(was), wordsOf(now)];
  const shared = (2 * [...before].filter((word) => after.has(word)).length + 0.01) / (before.size + after.size + 0.01);
  return !keyOf(was) || (named && shared > 0.5) ? shared : -1;
}

const mostPairs = 10_000;

/** Tells which entry each of a side's was, though it be changed, moved or, where entries are `named`, renamed. */
export function identify(base: string[], side: string[], named: boolean): Map<Identity, string> {
  const [before, after] = [base.map(labelOf), side.map(labelOf)];
  const origins = new Map<number, number>();
  const gaps = [{ gone: [] as number[], come: [] as number[] }];
  let [was, now] = [0, 0];
  for (const { added, removed, count } of diffArrays(before, after)) {
    for (let left = count; left > 0; left--) {
      if (added) gaps.at(-1)?.come.push(now++);
      else if (removed) gaps.at(-1)?.gone.push(was++);
      else origins.set(now++, was++);
    }
    if (!added && !removed) gaps.push({ gone: [], come: [] });
  }

  const free = new Set(gaps.flatMap(({ gone }) => gone));
  const pair = (now: number, was = -1) => !origins.has(now) && free.delete(was) && origins.set(now, was);
  for (const now of gaps.flatMap(({ come }) => come)) {
    const moved = [...free].find((was) => before[was] && before[was] === after[now]);
    pair(now, moved);
  }
  for (const { gone, come } of gaps.filter(({ gone, come }) => gone.length * come.length <= mostPairs)) {
    const pairs = come.flatMap((now) => gone.map((was) => ({ now, was, like: likeness(base[was] ?? "", side[now] ?? "", named) })));
    for (const { now, was, like } of pairs.sort((a, b) => b.like - a.like)) if (like >= 0) pair(now, was);
  }

  const found = new Map<Identity, string>();
  let above = -1;
  for (const [at, entry] of side.entries()) {
    above = origins.get(at) ?? above;
    let identity = origins.get(at) ?? (keyOf(entry) ? labelOf(entry) : `${above} ${after[at] || after[at + 1]} ${!after[at]}`);
    while (found.has(identity)) identity = `${identity}+`;
    found.set(identity, entry);
  }
  return found;
}

/** What a search reads of an entry. `words` are what else people call it, and `boost` decides between equal matches. */
export type Searchable = { name: string; title: string; description?: string; words?: string; boost?: number };

const fillers = new Set("a an the to of in on for from with my and or into as it".split(" "));

/** In each group one word finds the others. */
const synonyms = [
  "add create new append insert make write",
  "get read fetch open load parse",
  "find search list query lookup",
  "update change edit modify",
  "delete remove",
  "send post notify",
  "mail email",
  "row record",
  "file attachment document",
].map((group) => group.split(" "));

const singular = (word: string) => (word.length > 3 ? word.replace(/(?<!s)s$/, "") : word);

const wordsOf = (text = "") =>
  (
    text
      .replace(/\be-mail/gi, "email")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  ).map(singular);

/** Reads the entries once, and returns a function that gives those which fit a search, the best first. */
export function searchOver<Entry extends Searchable>(entries: Entry[]) {
  const read = entries.map((entry) => {
    const title = wordsOf(entry.title);
    const parts: [string[], number][] = [
      [[...title, ...wordsOf(entry.name)], 10],
      [wordsOf(entry.words), 9],
      [wordsOf(entry.description), 3],
    ];
    return { entry, parts, brevity: 1 / (1 + title.length) };
  });
  return (search: string) => {
    const all = wordsOf(search);
    const wanted = all.every((word) => fillers.has(word)) ? all : all.filter((word) => !fillers.has(word));
    const terms = wanted.map((word) => ({ word, alike: synonyms.find((group) => group.includes(word)) ?? [] }));
    const typed = search.trim().toLowerCase();
    const scored = read.map(({ entry, parts, brevity }) => {
      const scores = terms.map((term) => Math.max(...parts.map(([words, weight]) => weight * fit(term, words))));
      const exact = [entry.name, entry.title].some((text) => text.toLowerCase() === typed) ? 100 : 0;
      const score = scores.reduce((sum, each) => sum + each, exact + (entry.boost ?? 0) + brevity);
      return { entry, score, matched: scores.filter(Boolean).length };
    });
    // If nothing has every word, those with the most will do.
    const most = scored.reduce((most, { matched }) => Math.max(most, matched), 1);
    return scored
      .filter(({ matched }) => matched === most)
      .sort((a, b) => b.score - a.score)
      .map(({ entry }) => entry);
  };
}

function fit({ word, alike }: { word: string; alike: string[] }, words: string[]) {
  if (words.includes(word)) return 1;
  if (alike.some((other) => words.includes(other))) return 0.8;
  return words.some((other) => other.startsWith(word)) ? 0.6 : 0;
}

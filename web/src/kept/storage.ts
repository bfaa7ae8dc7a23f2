import { parseJSON, toJSON } from "@/api/json";

// Unsaved work is kept in the tab's own storage, which lasts through a reload, Back and a new sign-in.

const prefix = "kept:";
const ownerKey = "kept-for";
const writingPause = 400;

/** What is yet to be written, or does not fit. */
const unwritten = new Map<string, unknown>();
let timer: ReturnType<typeof setTimeout> | undefined;

/** A browser may refuse its storage, or have no room. */
function attempt<T>(use: (storage: Storage) => T) {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

function flush() {
  for (const [key, value] of unwritten) {
    attempt((storage) => {
      storage.removeItem(prefix + key); // an older value must not stand in for one that does not fit
      storage.setItem(prefix + key, toJSON(value));
      unwritten.delete(key);
    });
  }
}

addEventListener("pagehide", flush);
addEventListener("beforeunload", (event) => {
  flush();
  if (unwritten.size > 0) event.preventDefault();
});

export const recall = <T>(key: string) =>
  (unwritten.get(key) ?? attempt((storage) => parseJSON(storage.getItem(prefix + key) ?? "null")) ?? undefined) as T | undefined;

/** Keeps a value, or with undefined forgets it. */
export function keep(key: string, value: unknown) {
  if (value === undefined) {
    unwritten.delete(key);
    attempt((storage) => storage.removeItem(prefix + key));
    return;
  }
  unwritten.set(key, value);
  clearTimeout(timer);
  timer = setTimeout(flush, writingPause);
}

let owner = attempt((storage) => storage.getItem(ownerKey));

/** Forgets all that was kept for anyone else. It must be called before a page is shown to them. */
export function keepFor(person: string) {
  if (person === owner) return;
  owner = person;
  unwritten.clear();
  attempt((storage) => {
    for (const key of Object.keys(storage)) if (key.startsWith(prefix)) storage.removeItem(key);
    storage.setItem(ownerKey, person);
  });
}

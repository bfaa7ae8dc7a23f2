import { parseReply, toJSON } from "./json";
import type { components, paths } from "./schema";

export const prefix = "/api/v1";

/** A type of the API by its name in the OpenAPI document, such as `Schema<"Run">`. */
export type Schema<Name extends keyof components["schemas"]> = components["schemas"][Name];

type Method = "get" | "post" | "put" | "patch" | "delete";

/** A method and a path, such as "GET /runs/{id}". */
export type Route = {
  [P in keyof paths]: { [M in Method]: paths[P][M] extends { responses: unknown } ? `${Uppercase<M>} ${P}` : never }[Method];
}[keyof paths];

type Operation<R> = R extends `${infer M} ${infer P extends keyof paths}` ? paths[P][Lowercase<M> & Method] : never;
type Content<T> = T extends { content: infer C } ? C[keyof C] : never;
type Body<T> = Content<T> extends string ? string | Blob : Content<T>;

export type Input<R extends Route> = (Operation<R> extends { parameters: infer P } ? Omit<P, "cookie"> : never) &
  (Operation<R> extends { requestBody: infer B }
    ? { body: Body<B> }
    : Operation<R> extends { requestBody?: infer B }
      ? { body?: Content<B> }
      : never);

export type Output<R extends Route> = Operation<R> extends { responses: { 200: infer Reply } } ? Content<Reply> : never;

/** An input may be left out where it needs nothing. */
export type Arguments<R extends Route, More> =
  Record<never, never> extends Input<R> ? [input?: Input<R>, more?: More] : [input: Input<R>, more?: More];

/** `under` is the path before the route's, if that is not the API's. */
export type Parts = {
  under?: string;
  path?: Record<string, unknown>;
  query?: Record<string, unknown>;
  header?: Record<string, unknown>;
  body?: unknown;
};

/** What the server refused, or that it was not reached. Its message is for people. */
export class Problem extends Error {
  constructor(
    message: string,
    readonly code: Schema<"ProblemDetails">["code"],
    readonly diagnostics: Schema<"ProblemDetails">["diagnostics"] = [],
    readonly fields: Record<string, string> = {},
  ) {
    super(message);
  }
}

export const hasCode = (error: unknown, code: Problem["code"]) => error instanceof Problem && error.code === code;

const pairs = (values: Record<string, unknown> = {}) =>
  Object.entries(values).flatMap(([name, value]) =>
    [value]
      .flat()
      .filter((item) => item != null && item !== "")
      .map((item): [string, string] => [name, String(item)]),
  );

/** Returns a route's address, for a link or an event stream. */
export function address<R extends Route>(route: R, ...[input]: Arguments<R, never>): string {
  return addressOf(route, input as Parts);
}

function addressOf(route: string, { under = prefix, path, query }: Parts = {}) {
  const filled = route.replace(/^\w+ /, () => under).replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(String(path?.[name])));
  const search = new URLSearchParams(pairs(query)).toString();
  return search ? `${filled}?${search}` : filled;
}

/** Calls a route and returns its raw answer, or throws a Problem. A body that is text or a file is sent as it is. */
export function send<R extends Route>(route: R, ...[input, signal]: Arguments<R, AbortSignal>): Promise<Response> {
  return sendAt(route, (input ?? {}) as Parts, signal);
}

const unreached = (signal?: AbortSignal) => (error: unknown) => {
  throw signal?.aborted ? error : new Problem("The server cannot be reached. Check your connection.", "unavailable");
};

/** Is `send` for a route that the OpenAPI document does not have. */
export async function sendAt(route: string, parts: Parts, signal?: AbortSignal): Promise<Response> {
  const headers = new Headers(pairs(parts.header));
  let body = parts.body as string | Blob | undefined;
  if (typeof parts.body === "object" && !(parts.body instanceof Blob)) {
    body = toJSON(parts.body);
    headers.set("Content-Type", "application/json");
  }
  const response = await fetch(addressOf(route, parts), { method: route.split(" ")[0], headers, body, signal }).catch(unreached(signal));
  if (response.ok) return response;
  if (response.headers.get("Content-Type") !== "application/problem+json") {
    throw new Problem(`The server or a proxy before it answered with status ${response.status}.`, "unavailable");
  }
  const problem = parseReply(await response.text().catch(unreached(signal))) as Schema<"ProblemDetails">;
  throw new Problem(problem.reason ?? problem.detail, problem.code, problem.diagnostics, problem.fields);
}

/** Returns an idempotency key. Plain HTTP has no randomUUID. */
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** The idempotency keys of the requests that are under way, or whose outcome is not known. */
const unsettled = new Map<string, string>();

/** Gives a request the key that the same one has had, so that a double click or a try after a lost reply makes nothing twice. */
async function once<T>(route: string, parts: Parts, call: (keyed: Parts) => Promise<T>): Promise<T> {
  const { body } = parts;
  const request = toJSON([route, { ...parts, body: body instanceof File ? [body.name, body.size, body.lastModified] : body }]);
  const key = unsettled.get(request) ?? newKey();
  unsettled.set(request, key);
  try {
    const output = await call({ ...parts, header: { ...parts.header, "Idempotency-Key": key } });
    unsettled.delete(request);
    return output;
  } catch (error) {
    if (error instanceof Problem && error.code !== "unavailable" && error.code !== "internal") unsettled.delete(request);
    throw error;
  }
}

/** Calls a route and returns its JSON, or throws a Problem. */
export function api<R extends Route>(route: R, ...[input, signal]: Arguments<R, AbortSignal>): Promise<Output<R>> {
  return callAt(route, (input ?? {}) as Parts, signal);
}

/** Is `api` for a route that the OpenAPI document does not have. */
export function callAt<Reply>(route: string, parts: Parts, signal?: AbortSignal): Promise<Reply> {
  const call = async (parts: Parts) => parseReply(await (await sendAt(route, parts, signal)).text().catch(unreached(signal))) as Reply;
  // What can be aborted only reads, or brings its own key.
  return route.startsWith("POST ") && !signal ? once(route, parts, call) : call(parts);
}

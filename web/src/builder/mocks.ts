import { address, api, parseJSON, toJSON } from "@/api";
import type { Canvas, Card } from "@/canvas/graph";
import { valueAt } from "@/dialogs/bench/slot";
import { ofType } from "@/runs/journal";
import { type Entries, type FormField, isStoredFile, textOf } from "@/ui";

export type ToolMock = { mode: "real" | "declared" | "result" | "error"; result: string; error: string };
export type AgentMock = { on: boolean; answer: string; entries: Entries };

/** Returns each tool that the workflow can call, with a first mock. Only the server knows what one that writes would give. */
export function toolsOf(canvas: Canvas) {
  const tools = canvas.cards.flatMap((card) => card.tools ?? []).filter(({ nested }) => !nested);
  return [...new Map(tools.map(({ name, writes = false }) => [name, writes]))].map(([name, writes]) => {
    const first: ToolMock = { mode: writes ? "declared" : "real", result: "{}", error: "The service refuses." };
    return { name, writes, first };
  });
}

const fieldOf = (canvas: Canvas, card: Card, name: string) =>
  canvas.fields.find((field) => field.flow === card.flow && field.name === name)?.field;

export const outputsOf = (canvas: Canvas, card: Card) =>
  (card.fills ?? [])
    .map((name) => ({ ...fieldOf(canvas, card, name), name, required: false }) as FormField)
    .filter(({ type }) => type !== "file");

function json(text: string, what: string) {
  try {
    return parseJSON(text);
  } catch (error) {
    throw new Error(`The mock of ${what} cannot be read: ${(error as Error).message}`);
  }
}

export function toolReply(name: string, { mode, result, error }: ToolMock) {
  if (mode === "declared") return { declared: true };
  return mode === "error" ? { error: error || "The service refuses." } : { result: json(result, name) };
}

export const firstRequest = toJSON({ method: "POST", query: {}, headers: {} }, 2);

export const requestMock = (text: string) => json(text, "request()");

/** An output that is left empty is marked as having no value. */
export function agentReply(outputs: FormField[], { answer, entries }: AgentMock) {
  const fields: Record<string, unknown> = {};
  const no_value: Record<string, string> = {};
  for (const { name, type, collect } of outputs) {
    const texts = ((valueAt(entries, [name]) ?? []) as string[]).filter(Boolean);
    const values = texts.map((text) => (["number", "boolean", "json"].includes(type) ? json(text, name) : text));
    if (collect || values.length > 0) fields[name] = collect ? values : values[0];
    else no_value[name] = "The mock gives none.";
  }
  return { text: answer || "A mocked answer.", ...(outputs.length > 0 && { fields, no_value }) };
}

/** A form refuses 1.125 as ambiguous, and takes 1.1250. */
const numberText = (value: unknown) => textOf(value).replace(/^-?[1-9]\d{0,2}\.\d{3}$/, (digits) => `${digits}0`);

/** Returns what the workflow's latest run started with, but for its files. */
export async function lastInput(workflow: string, form: FormField[]): Promise<Entries> {
  const [run] = (await api("GET /runs", { query: { workflow, limit: 1 } })).runs;
  if (!run) throw new Error("This workflow has not run yet.");
  const [start] = ofType((await api("GET /runs/{id}/journal", { path: { id: run.id } })).events, "run_started");
  const entries = form.map(async ({ name, type, collect }) => {
    const written = (start?.data.fields ?? []).filter(({ field }) => field === name).map(({ value }) => value);
    const values = collect ? written.flat() : written;
    if (type === "file") return [name, await Promise.all(values.filter(isStoredFile).map((file) => fileOf(run.id, file)))];
    return [name, values.map(type === "number" ? numberText : textOf)];
  });
  return Object.fromEntries(await Promise.all(entries));
}

async function fileOf(run: string, { id, name, media_type: type }: { id: string; name: string; media_type: string }) {
  const response = await fetch(address("GET /runs/{id}/file", { path: { id: run }, query: { file: id } }));
  if (!response.ok) throw new Error(`The last run's file ${name} could not be read.`);
  return new File([await response.blob()], name, { type });
}

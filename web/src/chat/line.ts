import type { Output } from "@/api/client";

export type Transcript = Output<"GET /conversations/{id}">;
export type Exchange = Transcript["exchanges"][number];
export type Aside = NonNullable<Exchange["asides"]>[number];
export type Attachment = NonNullable<Exchange["attachments"]>[number];
export type Conversations = Output<"GET /workflows/{name}/conversations">;
export type Message = { message: string; conversation?: string; files: unknown[] };
export type Answer = { decision: NonNullable<Aside["decision"]>; text?: string; arguments?: Record<string, string> };

/** How a chat reaches its server: by the API for a user, and by the public routes for a visitor. */
export type Line = {
  list(cursor?: string): Promise<Conversations>;
  read(id: string, cursor?: string): Promise<Transcript>;
  events(id: string, after: number, signal: AbortSignal): Promise<Response>;
  send(message: Message): Promise<{ conversation?: string }>;
  answer(id: string, request: string, answer: Answer): Promise<unknown>;
  file(id: string, run: string, file: string): Promise<Response>;
  remove(id: string): Promise<unknown>;
};

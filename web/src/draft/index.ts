export * from "./ClashNote";
export * from "./DraftProvider";
export { hunks } from "./hunks";
export type { Side } from "./merge";
export { Clash, type Op } from "./store";

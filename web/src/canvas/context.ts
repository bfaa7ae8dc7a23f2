import { createContext } from "react";
import type { Status } from "@/ui";
import type { Card, Way } from "./graph";

/** Where a new step goes: on a path, or loose in a container or on the canvas. */
export type Spot = { way: Way } | { within?: Card };

/** What the buttons on cards and paths do. A canvas without this can only be looked at. */
export type Controls = {
  offerStep: (spot: Spot) => void;
  offerActions: (card: Card, beside: Element) => void;
  disconnect: (way: Way) => void;
};

export const ControlsContext = createContext<Controls | undefined>(undefined);

/** How many of a card's passes have each status, and the one of those that says the most. */
export type Passes = { status: Status; counts: Map<Status, number> };

/** How far a run has come: each card's passes, and the ways taken. */
export type Progress = { cards: Map<string, Passes>; ways: Set<string> };

export const ProgressContext = createContext<Progress | undefined>(undefined);

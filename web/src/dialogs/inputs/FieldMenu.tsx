import { ActionIcon } from "@mantine/core";
import { IconArrowBackUp, IconBraces, IconMathFunction } from "@tabler/icons-react";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { messageOf } from "@/ui";
import { useBench } from "../bench/bench";
import { useSample } from "../bench/sample";
import type { Slot } from "../bench/slot";
import { useAsk } from "./help";
import { type Offer, Offers } from "./layout";

/** The way from an expression back to the input that it replaced. */
export type Back = Pick<Offer, "label" | "onPick">;

/** `onPick` gets an expression without its braces, or "" for one that is yet to be written. It moves the focus, as `back` does. */
type Props = { slot: Slot; label: string; back?: Back; onPick: (expression: string) => void };

/** Offers all that can be read at a place. */
export function FieldMenu({ slot, label, back, onPick }: Props) {
  const [openings, setOpenings] = useState(0);
  const polls = ["app", "poll"].includes(useBench().root.at("trigger", "type").word);
  const triggerItem = useSample();
  const { key, ask } = useAsk(slot);
  const { data, error } = useQuery({
    queryKey: [...key, openings],
    queryFn: async ({ signal }) => {
      const { readable = [] } = await ask({ readable: true }, signal);
      const lacking = readable.some(({ insert, sample }) => insert === "item" && !sample);
      if (polls && lacking && !triggerItem.data) void triggerItem.refetch({ cancelRefetch: false });
      return readable;
    },
    enabled: openings > 0,
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  // The first needs no answer, so the menu has something to give the focus to.
  const offers: Offer[] = [
    { label: "Write an expression", icon: IconMathFunction, onPick: () => onPick("") },
    ...(back ? [{ ...back, icon: IconArrowBackUp }] : []),
    ...(data ?? []).map(({ insert, type, sample }) => ({ label: insert, detail: sample || type, onPick: () => onPick(insert) })),
  ];
  return (
    <Offers offers={offers} note={error ? messageOf(error) : data ? undefined : "Loading…"} returnFocus={false}>
      <ActionIcon
        variant="subtle"
        color="gray"
        my={4}
        aria-label={`Insert a field into ${label}`}
        title="Insert a field"
        onClick={() => setOpenings(openings + 1)}
      >
        <IconBraces size={16} />
      </ActionIcon>
    </Offers>
  );
}

import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/api";
import { useKept } from "@/kept";
import { messageOf } from "@/ui";
import type { Form } from "./connection";
import {
  accountsIn,
  isChanged,
  type Place,
  placesOf,
  type Settings,
  settingsOf,
  type Typed,
  typedAtFirst,
  withoutCredentials,
} from "./draft";

export type Draft = ReturnType<typeof useDraft>;

/** Holds what is typed into a connection's form, and gives the settings that it makes. */
export function useDraft(chosen: Form, stored?: Settings) {
  const saved = stored ?? chosen.fixed;
  const [atFirst] = useState(() =>
    Object.fromEntries(chosen.fields.flatMap(({ name, suggested }) => (suggested && !stored ? [[name, suggested]] : []))),
  );
  const [typed, setTyped] = useKept<Record<string, Typed>>("settings", atFirst, (all) => withoutCredentials(all, places));
  const [accounts, setAccounts] = useKept("accounts", accountsIn(saved));
  const { form, faults } = useDescribed(chosen, saved, typed);

  const own = form.fields.filter(({ type }) => type !== "document");
  const places: Place[] = [...placesOf(form.fields, saved), ...accounts.flatMap((account) => placesOf(own, saved, account))];
  const moves = places.filter((place) => place.field.destination && isChanged(place, typed[place.key]));
  return {
    form,
    faults,
    places,
    accounts,
    setAccounts,
    touched: typed !== atFirst,
    settings: settingsOf(saved, accounts, places, typed),
    inputOf: (place: Place) => ({
      place,
      value: place.key in typed ? (typed[place.key] as Typed) : typedAtFirst(place),
      onChange: (value: Typed) => setTyped((all) => ({ ...all, [place.key]: value })),
      moved: moves.some(({ key, account }) => key !== place.key && (!account || !place.account || account === place.account)),
    }),
  };
}

/** A document, such as an app file, says itself what else has to be set. */
function useDescribed(chosen: Form, saved: Settings, typed: Record<string, Typed>) {
  const field = chosen.fields.find(({ type }) => type === "document");
  const [text] = useDebouncedValue(field && (typed[field.name] ?? saved[field.name]), 400);
  const { data, error } = useQuery({
    queryKey: ["POST /connections/form", chosen.id, text],
    queryFn: ({ signal }) =>
      api("POST /connections/form", { body: { settings: { ...chosen.fixed, [String(field?.name)]: text } } }, signal),
    enabled: Boolean(text),
    placeholderData: keepPreviousData,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
  const faults = field && error ? { [field.name]: messageOf(error) } : {};
  if (!field || !data) return { form: chosen, faults };
  return { form: { ...data, fields: [field, ...data.fields.filter(({ name }) => name !== field.name)] }, faults };
}

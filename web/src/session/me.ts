import { useSuspenseQuery } from "@tanstack/react-query";
import { api, hasCode, queries, type Schema } from "@/api";
import { keepFor } from "@/kept";

export type Me = Schema<"Me">;
export type Role = Me["roles"][number];

function admit(me: Me) {
  keepFor(me.person);
  return me;
}

const session = {
  queryKey: ["me"],
  queryFn: () => api("GET /me").then(admit, (error) => (hasCode(error, "unauthenticated") ? null : Promise.reject(error))),
  staleTime: 60_000,
  refetchInterval: 60_000,
};

export const loadSession = () => queries.prefetchQuery(session);

/** Returns whoever is signed in, or null. */
export const useSession = (): Me | null => useSuspenseQuery(session).data;

const nobody: Me = { name: "", person: "", roles: [], groups: [], has_password: false };

/** Returns the signed-in user. `holds` reports whether they have one of some roles; an admin has them all. */
export function useMe() {
  const me = useSession() ?? nobody;
  return { ...me, holds: (...roles: Role[]) => roles.length === 0 || me.roles.some((role) => role === "admin" || roles.includes(role)) };
}

/** Forgets all that was read for the user before. */
export function becomeUser(me: Me) {
  queries.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== "me" });
  queries.setQueryData(["me"], admit(me));
}

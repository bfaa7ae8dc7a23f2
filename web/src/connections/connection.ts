import { refresh, type Schema, useApi } from "@/api";
import { useMe } from "@/session/me";

export type Connection = Schema<"Connection">;
export type Section = Connection["section"];
export type Form = Schema<"ConnectionForm">;
export type Field = Schema<"ConnectionField">;

/** Reads again all that a change to a connection may alter. */
export const refreshConnections = () => refresh("/models", "/services", "/channels", "/accounts", "/tools", "/connections", "/examples");

/** Reads what can be connected. Only an admin may. */
export const useForms = () => useApi("GET /connections/forms", undefined, { enabled: useMe().holds("admin"), staleTime: 60_000 });

/** Returns the form for a connection's settings, once it is known. */
export const useFormOf = (connection?: Connection) => useForms().data?.forms.find(({ id }) => id === connection?.form);

export const needsSignIn = ({ oauth }: Schema<"Account">) => oauth?.grant === "authorization_code" && !oauth.connected && !oauth.optional;

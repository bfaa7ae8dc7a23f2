import { createContext, type ReactNode, use, useCallback, useEffect, useMemo, useState } from "react";
import { useLocation } from "react-router";
import { keep, recall } from "./storage";

/** The values of one form. Nothing is stored until one of them changes, and then all are, since they hold only together. */
class Form {
  values: Record<string, unknown>;

  constructor(
    private key: string,
    private outer?: Form,
  ) {
    this.values = recall(key) ?? {};
  }

  put(name: string, value: unknown, changed: boolean) {
    this.values[name] = value;
    if (changed) this.store();
  }

  private store() {
    keep(this.key, this.values);
    this.outer?.store();
  }

  forget = () => {
    this.values = {};
    keep(this.key, undefined);
  };
}

const FormContext = createContext<Form | undefined>(undefined);

/** Keeps the unsaved values of the form within it, under a name that no other form has. */
export function Keep({ name, children }: { name: string; children: ReactNode }) {
  const outer = use(FormContext);
  const form = useMemo(() => new Form(name, outer), [name, outer]);
  return (
    <FormContext key={name} value={form}>
      {children}
    </FormContext>
  );
}

/** Returns the function that a form calls once it is sent. */
export function useForget() {
  const form = use(FormContext);
  return () => form?.forget();
}

/** Is useState for a value of the form or dialog around it. `keepable` returns it without its credentials and files. */
export function useKept<T>(name: string, initial: T | (() => T), keepable = (value: T) => value) {
  const form = use(FormContext);
  const [value, set] = useState<T>(form && Object.hasOwn(form.values, name) ? (form.values[name] as T) : initial);
  const [seen] = useState({ value });
  // biome-ignore lint/correctness/useExhaustiveDependencies: only a new value is a reason to write
  useEffect(() => {
    form?.put(name, keepable(value), value !== seen.value);
    seen.value = value;
  }, [value]);
  return [value, set] as const;
}

/**
 * Is useState for what a page's dialog is open on. The third result wraps the dialog. One in which something was
 * changed opens again with the page, until it is closed by setting undefined. So does one whose subject is itself unsaved.
 */
export function useOpened<T>(name: string) {
  const key = `${useLocation().pathname} ${name}`;
  const form = useMemo(() => new Form(key), [key]);
  const [opened, set] = useState({ form, subject: form.values.subject as T | undefined });
  const open = useCallback(
    (subject?: T, unsaved = false) => {
      form.forget();
      form.put("subject", subject, unsaved);
      set({ form, subject });
    },
    [form],
  );
  const keeping = (dialog: ReactNode) => <FormContext value={form}>{dialog}</FormContext>;
  return [opened.form === form ? opened.subject : (form.values.subject as T | undefined), open, keeping] as const;
}

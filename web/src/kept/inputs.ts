import { type SyntheticEvent, useCallback, useState } from "react";
import { useKept } from "./Keep";

type Input = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

/** Finds a credential within an address, as in https://user:token@example.com. */
export const holdsCredential = (text: string) => /:\/\/[^\s/"]*@/.test(text);

const inputsOf = (form: HTMLFormElement) =>
  [...form.querySelectorAll<Input>("input[name], textarea[name], select[name]")].filter(
    ({ type }) => !["password", "file", "hidden", "radio"].includes(type),
  );

const read = (input: Input) => (input.type === "checkbox" ? String((input as HTMLInputElement).checked) : input.value);

/** Changes an input as a person would, so that React hears of it. */
function write(input: Input, text: string) {
  if (input.type === "checkbox") return input.click();
  Reflect.set(Object.getPrototypeOf(input), "value", text, input);
  input.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Keeps what is typed into a form's named inputs, where no state holds it. `props` are for the <form>. */
export function useKeptInputs() {
  const [texts, setTexts] = useKept<Record<string, string> | undefined>("inputs", undefined);
  const [earlier] = useState(texts);
  const ref = useCallback(
    (form: HTMLFormElement | null) =>
      queueMicrotask(() => {
        for (const input of form ? inputsOf(form) : []) {
          const text = earlier?.[input.name];
          if (text !== undefined && text !== read(input)) write(input, text);
        }
      }),
    [earlier],
  );
  function onChange({ currentTarget }: SyntheticEvent<HTMLFormElement>) {
    const inputs = inputsOf(currentTarget).filter(({ value }) => !holdsCredential(value));
    setTexts(Object.fromEntries(inputs.map((input) => [input.name, read(input)])));
  }
  // A choice from a list of suggestions is no change event.
  return { touched: texts !== undefined, props: { ref, onChange, onBlur: texts && onChange } };
}

/** Is useKept for the entries of a FieldsForm. Files have to be chosen again. */
export const useKeptEntries = (name: string, initial: Record<string, (string | File)[]> = {}) =>
  useKept(name, initial, (entries) =>
    Object.fromEntries(Object.entries(entries).map(([name, given]) => [name, given.filter((entry) => typeof entry === "string")])),
  );

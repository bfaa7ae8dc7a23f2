import { fill, h, iconButton } from "./dom";
import { fileChip } from "./exchange";

/** The text that was being written when the page was last left, and where to keep it now. */
export type Unsent = { text?: string; keep: (text: string) => void };

/** Returns the box in which a message is written. It keeps a message until `send` reports that it has arrived. */
export function composer(send: (message: string, files: File[]) => Promise<boolean>, unsent?: Unsent) {
  let files: File[] = [];
  const text = h("textarea", { rows: 1, ariaLabel: "Message", placeholder: "Write a message", enterKeyHint: "send", oninput: update });
  const picker = h("input", { type: "file", multiple: true, hidden: true, onchange: () => attach(picker.files) });
  const chips = h("div", { className: "chat-files" });
  const submit = iconButton("send", "Send", deliver);
  const row = h(
    "div",
    { className: "chat-row" },
    iconButton("attach", "Attach files", () => picker.click()),
    text,
    submit,
  );
  const view = h("div", { className: "chat-composer" }, chips, row, picker);

  text.value = unsent?.text ?? "";

  function update() {
    unsent?.keep(text.value);
    submit.disabled = text.readOnly || (!text.value.trim() && files.length === 0);
    text.style.height = "";
    if (text.value && text.isConnected) text.style.height = `${text.scrollHeight}px`;
  }
  function hold(held: File[]) {
    files = held;
    const remove = (file: File) => iconButton("close", `Remove ${file.name}`, () => hold(files.filter((other) => other !== file)));
    fill(chips, ...files.map((file) => fileChip(file.name, remove(file))));
    update();
  }
  function attach(added?: FileList | null) {
    hold([...files, ...(added ?? [])]);
    picker.value = "";
  }
  async function deliver() {
    if (submit.disabled) return;
    const sent = files;
    text.readOnly = submit.disabled = true;
    const arrived = await send(text.value.trim(), sent);
    text.readOnly = false;
    if (arrived) text.value = "";
    hold(files.filter((file) => !arrived || !sent.includes(file)));
    text.focus();
  }
  text.onpaste = ({ clipboardData }) => clipboardData?.types.includes("text/plain") || attach(clipboardData?.files);
  text.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    void deliver();
  };
  update();
  return { view, focus: () => text.focus() };
}

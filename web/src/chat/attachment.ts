import { download } from "@/ui/download";
import { formatBytes } from "@/ui/format";
import { fill, h, icon, reasonOf } from "./dom";
import type { Attachment } from "./line";

/** Returns a file of a reply. A script fetches it, since a link cannot carry a visitor's secret. */
export function attachmentView({ name, size, media_type: type, picture }: Attachment, load: () => Promise<Blob>) {
  const problem = h("p", { className: "chat-notice", role: "alert" });
  async function save() {
    fill(problem);
    await load().then(
      (content) => download(name, content),
      (error) => fill(problem, reasonOf(error)),
    );
  }
  const label = [icon("attach"), h("span", {}, `Download ${name}`), h("small", {}, formatBytes(size))];
  const button = h("button", { type: "button", className: "chat-button", onclick: save }, ...label);
  const view = h("div", { className: "chat-attachment" }, button, problem);
  async function show(content: Blob) {
    const image = h("img", { alt: name, src: URL.createObjectURL(new Blob([content], { type })) });
    await image.decode().finally(() => URL.revokeObjectURL(image.src));
    view.prepend(image);
  }
  if (picture)
    load()
      .then(show)
      .catch(() => {}); // the download is left, and says what is wrong
  return view;
}

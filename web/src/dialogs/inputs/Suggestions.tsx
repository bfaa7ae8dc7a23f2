import "./expression.css";
import type { Schema } from "@/api";
import { messageOf } from "@/ui";
import type { Option } from "./help";

type Props = { id: string; options: Option[]; active: number; call?: Schema<"ExpressionHelp">; onPick: (option: Option) => void };

const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: "nearest" });

/** What may be typed at the cursor. The focus stays in the input, which names the active option. */
export function Suggestions({ id, options, active, call, onPick }: Props) {
  const help = options[active]?.help;
  return (
    <>
      {options.length > 0 && (
        <div id={id} role="listbox" aria-label="Suggestions" className="expression-options" tabIndex={0}>
          {options.map((option, index) => (
            // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the input has the keys
            <div
              key={option.kind + option.name}
              id={`${id}-${index}`}
              ref={index === active ? reveal : undefined}
              role="option"
              aria-selected={index === active}
              aria-label={option.name}
              aria-description={[option.type, option.sample, option.help].filter(Boolean).join(". ")}
              onClick={() => onPick(option)}
            >
              <code>{option.kind === "function" ? option.type : option.name}</code>
              <span>{option.sample}</span>
              <span>{option.kind === "function" ? "function" : option.type}</span>
            </div>
          ))}
        </div>
      )}
      {help && <p className="expression-help">{help}</p>}
      {call && (
        <p className="expression-help" role="status">
          <code>{call.signature}</code> {call.text}
        </p>
      )}
    </>
  );
}

/** The line under an input. It is there before the answer is, so that nothing moves under the pointer. */
export function LiveValue({ preview, error, spoken }: { preview?: Schema<"ExpressionPreview">; error: unknown; spoken: boolean }) {
  const { value, type, problem, missing } = preview ?? {};
  const note = error ? messageOf(error) : (problem ?? (missing && `No sample of ${missing} yet`));
  return (
    <div className="expression-value" aria-live={spoken ? "polite" : "off"}>
      {note ? <span>{note}</span> : value !== undefined && <samp>{value === "" ? '""' : value}</samp>}
      {!error && !problem && type !== "json" && <span>{type}</span>}
    </div>
  );
}

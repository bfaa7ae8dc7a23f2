import { Box, Popover, Textarea } from "@mantine/core";
import { type DragEvent, type KeyboardEvent, type ReactNode, useRef } from "react";
import { isRecord } from "@/api";
import { DatePicker } from "@/ui/DatePicker";
import { hasExpression, type Shape } from "../bench/fields";
import { type Labelled, useLabel } from "./basic";
import { type Back, FieldMenu } from "./FieldMenu";
import { focusNext, useWantedFocus } from "./focus";
import { inBraces } from "./help";
import { LiveValue, Suggestions } from "./Suggestions";
import { droppedExpression, useTarget } from "./target";
import { numberOr, opensJSON, showAny, templateIn, useTyping, withTime } from "./typing";
import { useCompletion } from "./useCompletion";

export type ValueProps = Labelled & {
  shape: Shape;
  rows?: number;
  /** It takes no expressions. */
  plain?: boolean;
};

const examples: Record<string, string> = { number: "A number", date: "2030-01-31", file: "A file field", json: "Text, a number or JSON" };

/** A text box that completes expressions, and shows their value. */
export function TypedValue({ shape, rows = 1, plain, back, ...props }: ValueProps & { back?: Back }) {
  const { slot, label } = props;
  const type = isRecord(slot.value) || Array.isArray(slot.value) ? "json" : shape.type;
  const prose = type === "text" || type === "json";
  const read = (text: string) =>
    text === "" ? undefined : type === "json" ? (templateIn(text) ?? text) : type === "number" ? numberOr(text) : text;
  const typing = useTyping(slot, read, type === "json" ? showAny(slot.value) : slot.text);
  const text = typing.value;
  const box = useRef<HTMLTextAreaElement>(null);
  const visited = useRef(false);
  const example = type === "date" && shape.time ? "2030-01-31T09:00:00Z" : examples[type];
  const heading = useLabel({ ...props, placeholder: props.placeholder ?? example });
  const broken = type === "json" && typeof slot.value === "string" && opensJSON(text);
  const completion = useCompletion(slot, text, write, !plain);
  const becomeTarget = useTarget(box, insert);
  useWantedFocus(slot, box);

  function write(before: string, after = "") {
    focusNext(slot, before.length);
    completion.moveTo(before.length);
    typing.onChange({ currentTarget: { value: before + after } });
  }

  /** Puts an expression where the cursor was, or else at the end. Where text cannot stand beside it, it is the whole value. */
  function insert(expression: string, at?: number) {
    const { selectionStart = text.length, selectionEnd = text.length } = (visited.current && box.current) || {};
    const [before, after] = [text.slice(0, at ?? selectionStart), text.slice(at ?? selectionEnd)];
    const within = inBraces(before);
    const [head, tail] = within ? [before, after] : prose ? [`${before}{{ `, ` }}${after}`] : ["{{ ", " }}"];
    if (within || expression === "") write(head + expression, tail);
    else write(`${head}${expression} }}`, tail.slice(3));
    if (expression === "") completion.open(head.length);
  }

  function onDrop(event: DragEvent) {
    const expression = droppedExpression(event.dataTransfer);
    if (expression === undefined || plain) return;
    event.preventDefault();
    const place = document.caretPositionFromPoint?.(event.clientX, event.clientY);
    insert(expression, place?.offsetNode === box.current ? place?.offset : undefined);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    const taken = completion.press(event);
    if (taken) event.stopPropagation();
    if (taken || (event.key === "Enter" && !prose)) event.preventDefault();
  }

  const { options, call } = completion.suggestions;
  const container = (input: ReactNode) => (
    <Popover
      opened={options.length > 0 || call !== undefined}
      withRoles={false}
      width="min(30rem, 90vw)"
      position="bottom-start"
      offset={2}
      shadow="md"
      hideDetached={false}
      transitionProps={{ duration: 0 }}
    >
      <Popover.Target>
        <div>
          {input}
          {completion.value && <LiveValue {...completion.value} />}
        </div>
      </Popover.Target>
      <Popover.Dropdown p={0} onMouseDown={(event) => event.preventDefault()}>
        <Suggestions {...completion.suggestions} />
      </Popover.Dropdown>
    </Popover>
  );
  const buttons = [
    type === "date" && (
      <Box key="date" mt={4}>
        <DatePicker value={text} onPick={(date) => write(shape.time ? withTime(date) : date)} />
      </Box>
    ),
    !plain && <FieldMenu key="fields" slot={slot} label={label} back={back} onPick={insert} />,
  ].filter(Boolean);
  return (
    <Textarea
      {...heading}
      {...completion.aria}
      ref={box}
      value={text}
      flex={props.bare ? 1 : undefined}
      autosize
      minRows={rows}
      maxRows={18}
      spellCheck={rows > 1}
      autoCapitalize={rows > 1 ? undefined : "none"}
      inputMode={type === "number" && !hasExpression(text) ? "decimal" : undefined}
      error={
        broken ? 'This is not JSON, so it would be taken as text. An object is written as in {"Total": {{ amount }} }.' : heading.error
      }
      onChange={(event) => {
        typing.onChange(event);
        completion.open(event.currentTarget.selectionEnd);
      }}
      onSelect={({ currentTarget: { selectionStart, selectionEnd } }) =>
        completion.moveTo(selectionStart === selectionEnd ? selectionEnd : undefined)
      }
      onFocus={() => {
        visited.current = true;
        if (!plain) becomeTarget();
      }}
      onBlur={() => completion.moveTo(undefined)}
      onKeyDown={onKeyDown}
      onDrop={onDrop}
      inputContainer={container}
      rightSection={buttons.length > 0 && buttons}
      rightSectionWidth={buttons.length > 1 ? 62 : undefined}
      rightSectionProps={{ style: { alignItems: "flex-start", marginTop: -1 } }}
    />
  );
}

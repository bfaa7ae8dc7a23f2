import { Loader, Tooltip } from "@mantine/core";
import {
  IconAlertCircleFilled,
  IconAlertTriangleFilled,
  IconDots,
  IconGauge,
  IconPlus,
  IconQuestionMark,
  IconRoute,
  IconShieldCheck,
  IconShieldOff,
  IconTool,
  IconWorld,
} from "@tabler/icons-react";
import type { NodeProps } from "@xyflow/react";
import { type CSSProperties, Fragment, type MouseEvent, memo, use } from "react";
import { describeKind, kinds } from "@/dialogs/kinds";
import { triggers, triggerType } from "@/dialogs/triggers";
import { capital, formatCount, plural, statusLooks } from "@/ui";
import { cronInWords } from "@/workflows/cron";
import { ControlsContext, type Passes, ProgressContext } from "./context";
import { type Card, type CardNode, isContainer, nameOf } from "./graph";
import { Ports } from "./Ports";

export const flowLook = {
  label: "Flow",
  icon: IconRoute,
  color: "pawl",
  description: "A chain of steps that serves as a tool",
  words: "subworkflow subflow function reuse",
};

function lookOf({ kind, name }: Card) {
  if (kind === "flow") return flowLook;
  if (kind === "unknown") return { label: "Step", icon: IconQuestionMark, color: "gray" };
  if (kind !== "trigger") return kinds[kind];
  const { label, icon } = triggers[triggerType(name)];
  return { label, icon, color: "pawl" };
}

export const CardView = memo(({ data, isConnectable }: NodeProps<CardNode>) => (
  <>
    <Face card={data.card} />
    <Ports ports={data.ports} connectable={isConnectable} />
  </>
));

/** The server leaves room for this many rows of tools. */
const toolRows = 3;

const Face = memo(({ card }: { card: Card }) => {
  const [controls, progress] = [use(ControlsContext), use(ProgressContext)];
  const state = progress?.cards.get(card.id);
  const { label, icon: Icon, color } = lookOf(card);
  const { tools = [], terms, errors, warnings } = card;
  const text = card.cron ? cronInWords(card.cron) : card.text;
  const shown = tools.slice(0, tools.length > toolRows ? toolRows - 1 : toolRows);
  const tint = { "--tint": `var(--mantine-color-${color}-light)`, "--ink": `var(--mantine-color-${color}-text)` };
  const edge = state && { "--edge": `var(--mantine-color-${statusLooks[state.status].color}-5)` };
  const pressed = (act: (button: Element) => void) => (event: MouseEvent) => {
    event.stopPropagation();
    act(event.currentTarget);
  };
  return (
    <div
      className="card"
      data-container={isContainer(card) || undefined}
      data-faulty={errors && ""}
      data-status={progress && card.kind !== "flow" ? (state?.status ?? "unvisited") : undefined}
      style={{ ...tint, ...edge } as CSSProperties}
    >
      <div className="card-face">
        <div className="card-head">
          <span className="card-icon">
            <Icon size={18} stroke={1.75} />
          </span>
          <div className="card-names">
            <b title={nameOf(card)}>{nameOf(card)}</b>
            <span>{label}</span>
          </div>
          {card.external && (card.kind === "trigger" || describeKind(card.kind)?.exposed) && (
            <span className="card-tag" data-external title={`From outside: ${card.external.join(", ")}`}>
              <IconWorld size={12} />
              External
            </span>
          )}
          {controls && card.kind === "tasks" && (
            <button
              type="button"
              className="canvas-button nodrag"
              aria-label={`Add a task to ${nameOf(card)}`}
              onClick={pressed(() => controls.offerStep({ within: card }))}
            >
              <IconPlus size={14} />
            </button>
          )}
          {controls && card.kind !== "trigger" && (
            <button
              type="button"
              className="card-more nodrag"
              aria-label={`Actions for ${nameOf(card)}`}
              onClick={pressed((button) => controls.offerActions(card, button))}
            >
              <IconDots size={16} />
            </button>
          )}
        </div>
        {card.text && (
          <p className="card-text" data-short={(!card.cron && [...card.text].length < 40) || undefined} title={text}>
            {text}
          </p>
        )}
        <Fields label={card.kind === "condition" ? "Tests" : "Input"} names={card.reads} external={card.external} />
        <Fields label="Output" names={card.fills} external={card.external} />
        {shown.map(({ name, approval, limits }) => (
          <Fragment key={name}>
            <div className="card-row">
              <IconTool size={13} />
              <span className="card-cut" title={name}>
                {name}
              </span>
              {approval !== "needless" && (
                <span className="card-tag" data-approval={approval}>
                  {approval === "asked" ? <IconShieldCheck size={12} /> : <IconShieldOff size={12} />}
                  {{ asked: "Approval", waived: "Without approval", partly: "Partly without approval" }[approval]}
                </span>
              )}
            </div>
            {limits && <Limits text={limits} ofTool />}
          </Fragment>
        ))}
        {shown.length < tools.length && <div className="card-row">and {tools.length - shown.length} more tools</div>}
        {terms && (
          <div className="card-row">
            <span className="card-cut" title={terms.join(" · ")}>
              {capital(terms.join(" · "))}
            </span>
          </div>
        )}
        {card.limits && <Limits text={`At most ${card.limits.join(" · ")}`} />}
      </div>
      <div className="card-marks">
        {state && card.kind !== "trigger" && <State {...state} />}
        {errors && <Problems color="red" noun="error" messages={errors} />}
        {warnings && <Problems color="yellow" noun="warning" messages={warnings} />}
      </div>
    </div>
  );
});

const Limits = ({ text, ofTool }: { text: string; ofTool?: boolean }) => (
  <div className="card-row card-limits" data-of-tool={ofTool} title={text}>
    <IconGauge size={13} role="img" aria-label="Limits" />
    <span className="card-cut">{text}</span>
  </div>
);

const lettersInRow = 31;

function Fields({ label, names, external }: { label: string; names?: string[]; external?: string[] }) {
  if (!names) return null;
  let letters = 0;
  const shown = names.filter((name, index) => {
    letters += name.length + 2;
    return index === 0 || letters <= lettersInRow;
  });
  return (
    <div className="card-row" title={names.join(", ")}>
      <span className="card-label">{label}</span>
      {shown.map((name) => (
        <span key={name} className="card-field card-cut" data-external={external?.includes(name) || undefined}>
          {name}
        </span>
      ))}
      {shown.length < names.length && `+${names.length - shown.length}`}
    </div>
  );
}

const markStyle = (color: string) => ({ "--ink": `var(--mantine-color-${color}-text)` }) as CSSProperties;

function Problems({ color, noun, messages }: { color: string; noun: string; messages: string[] }) {
  const Icon = noun === "error" ? IconAlertCircleFilled : IconAlertTriangleFilled;
  return (
    <Tooltip label={messages.slice(0, 4).map(capital).join("\n\n")} style={{ whiteSpace: "pre-line" }}>
      <span className="card-mark" style={markStyle(color)}>
        <Icon size={13} />
        {plural(messages.length, noun)}
      </span>
    </Tooltip>
  );
}

function State({ status, counts }: Passes) {
  const passes = counts.get(status) ?? 0;
  const mixed = [...counts].sort((a, b) => b[1] - a[1]).map(([each, count]) => `${formatCount(count)} ${each}`);
  const { color, icon: Icon } = statusLooks[status];
  return (
    <span className="card-mark" style={markStyle(color)}>
      {status === "running" ? <Loader size={11} color="currentColor" /> : <Icon size={13} stroke={2.5} />}
      {counts.size > 1 ? mixed.join(", ") : `${capital(status)}${passes > 1 ? ` ×${passes}` : ""}`}
    </span>
  );
}

import { Alert, Anchor, Button, Text } from "@mantine/core";
import { IconAlertTriangle, IconRefresh } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Schema } from "@/api";
import { messageOf, plural } from "@/ui";

type Review = Schema<"Review">;

export const problemsOf = ({ diagnostics }: Review, wanted: "error" | "warning") =>
  diagnostics.filter(({ severity }) => severity === wanted);

/** What stands in a version's way, and what changes with it beside its text. */
export function Findings({ review, onRepublish }: { review: Review; onRepublish: () => void }) {
  const { version, obstacles, renewed, outdated, changed_tools } = review;
  const [errors, warnings] = [problemsOf(review, "error"), problemsOf(review, "warning")];
  const sentences = (texts: string[]) => texts.map((message) => ({ message }));
  return (
    <>
      <Finding color="red" title={`Mend ${plural(errors.length, "error")} first`} lines={errors} />
      <Finding color="red" title="It cannot be published yet" lines={sentences(obstacles)}>
        <Anchor component={Link} to="/connections" size="sm" c="inherit" underline="always">
          See the connections
        </Anchor>
      </Finding>
      <Finding color="yellow" title={plural(warnings.length, "warning")} lines={warnings} />
      <Finding color="yellow" news title={`The tools of version ${version - 1} have changed`} lines={sentences(changed_tools)} />
      <Finding color="yellow" news title="It would keep an outdated copy" lines={outdated}>
        <Button variant="default" size="compact-sm" onClick={onRepublish}>
          Republish what it calls…
        </Button>
      </Finding>
      <Finding color="blue" news title={`Version ${version} takes up`} lines={renewed} />
    </>
  );
}

type Props = { color: string; news?: boolean; title: string; lines: { step?: string; message: string }[]; children?: ReactNode };

function Finding({ color, news, title, lines, children }: Props) {
  if (lines.length === 0) return null;
  const Icon = news ? IconRefresh : IconAlertTriangle;
  return (
    <Alert color={color} p="sm" icon={<Icon size={18} />} title={title}>
      {lines.map(({ step, message }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: two lines may say the same
        <Text key={index} size="sm" mb={4} style={{ overflowWrap: "anywhere" }}>
          {step && <b>{step}: </b>}
          {messageOf(message)}
        </Text>
      ))}
      {children}
    </Alert>
  );
}

import { ActionIcon, Anchor, Button, Group, Stack, Text, Title, UnstyledButton } from "@mantine/core";
import { IconPlus, IconTrash } from "@tabler/icons-react";
import { Fragment } from "react";
import type { Schema } from "@/api";
import { type Card, nameOf, type Path, pathOf } from "@/canvas/graph";
import { NewFieldDialog } from "@/dialogs";
import { typeLabels } from "@/dialogs/bench/fields";
import { useDraft } from "@/draft";
import { useOpened } from "@/kept";
import { Aside, ExternalBadge, notifyError, useFirst } from "@/ui";

type Field = Schema<"DiagramFieldUse">;
type Props = { onOpen: (path: Path) => void; onCard: (id: string) => void };

/** Lists the fields of the workflow and of each flow, with the steps that fill and read them. */
export function ContextPanel(props: Props) {
  const { canvas } = useDraft();
  if (!canvas) return null;
  if (canvas.plan) return <Aside p="md">A plan has no fields. Each task gets a handover from those that it waits for.</Aside>;
  const cards = new Map(canvas.cards.map((card) => [card.id, card]));
  return (
    <Stack p="sm" gap="lg">
      {[undefined, ...canvas.cards.filter(({ kind }) => kind === "flow")].map((flow) => (
        <Scope
          key={flow?.id ?? ""}
          flow={flow}
          fields={canvas.fields.filter((field) => field.flow === flow?.id)}
          cards={cards}
          {...props}
        />
      ))}
    </Stack>
  );
}

function Scope({ flow, fields, ...rest }: Props & { flow?: Card; fields: Field[]; cards: Map<string, Card> }) {
  const [adding, setAdding, keeping] = useOpened<true>(`field of ${flow?.id}`);
  const first = useFirst(fields.length, 40, "fields");
  const title = flow ? `Fields of ${flow.name}` : "Fields";
  return (
    <Stack component="section" aria-label={title} gap={6}>
      <Group justify="space-between" wrap="nowrap">
        <Title order={2} size="h3" lineClamp={1}>
          {title}
        </Title>
        <Button variant="subtle" size="compact-sm" flex="none" leftSection={<IconPlus size={14} />} onClick={() => setAdding(true)}>
          New field
        </Button>
      </Group>
      {fields.length === 0 && <Aside>Fields carry the data of a run. One step fills a field, and later steps read it.</Aside>}
      <ul className="builder-list">
        {fields
          .toSorted((a, b) => Number(!a.path) - Number(!b.path))
          .slice(0, first.shown)
          .map((field) => (
            <FieldRow key={field.name} field={field} {...rest} />
          ))}
      </ul>
      {first.more}
      {adding && keeping(<NewFieldDialog scope={pathOf(flow ?? {})} onClose={() => setAdding(undefined)} />)}
    </Stack>
  );
}

const usersShown = 4;

function FieldRow({ field, cards, onOpen, onCard }: Props & { field: Field; cards: Map<string, Card> }) {
  const { edit } = useDraft();
  const { name, path, external, filled_by = [], read_by = [] } = field;
  const users = (ids: string[]) =>
    ids.length === 0 ? (
      "no step"
    ) : (
      <>
        {ids.slice(0, usersShown).map((id, index) => (
          <Fragment key={id}>
            {index > 0 && ", "}
            <Anchor component="button" inherit onClick={() => onCard(id)}>
              {nameOf(cards.get(id) as Card)}
            </Anchor>
          </Fragment>
        ))}
        {ids.length > usersShown && ` and ${ids.length - usersShown} more`}
      </>
    );
  return (
    <li aria-label={name}>
      <Group gap={6} wrap="nowrap" mih={24}>
        {path ? (
          <UnstyledButton className="builder-name" title="Edit or rename" onClick={() => onOpen(pathOf(field))}>
            {name}
          </UnstyledButton>
        ) : (
          <span className="builder-name">{name}</span>
        )}
        <Text size="xs" c="dimmed" flex="none" mr="auto">
          {typeLabels[field.field?.type ?? ""]} · {field.field?.collect ? "collect" : "replace"}
        </Text>
        {external && <ExternalBadge size="sm" />}
        {path && (
          <ActionIcon
            variant="subtle"
            color="gray"
            size="sm"
            aria-label={`Delete ${name}`}
            onClick={() => edit([{ op: "remove", path }]).catch(notifyError)}
          >
            <IconTrash size={14} />
          </ActionIcon>
        )}
      </Group>
      <Text size="xs" c="dimmed">
        Filled by {users(filled_by)} · read by {users(read_by)}
      </Text>
    </li>
  );
}

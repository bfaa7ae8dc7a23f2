import { Alert, Button, Modal, NativeSelect, SimpleGrid, Text, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { api, change, type Output, useApi } from "@/api";
import { useKept } from "@/kept";
import { ErrorNote, FormModal, Loaded, labelOf, notify, visible } from "@/ui";
import { BoundRows } from "./BoundRows";
import { type Draft, draftOf, type Permit, type Terms, termsOf } from "./draft";

type Props = { from?: Terms; onClose: () => void };

const title = "New allowance";

export function NewAllowance(props: Props) {
  const query = useApi("GET /allowances/permits", {});
  const [first, ...others] = query.data?.permits ?? [];
  if (first) return <Form permits={[first, ...others]} {...props} />;
  if (query.isPending) return null;
  return (
    <Modal opened title={title} onClose={props.onClose}>
      <Loaded query={query}>
        {() => (
          <Text size="sm">
            No published step that you approve permits allowances. Its author can turn on “Permit allowances” in its approval.
          </Text>
        )}
      </Loaded>
    </Modal>
  );
}

const nameOf = ({ workflow, step, tool }: Terms) => `${labelOf(workflow)}, step ${step}: ${tool}`;

function Form({ permits, from, onClose }: Props & { permits: [Permit, ...Permit[]] }) {
  const [permit, setPermit] = useKept("permit", permits.find((other) => from && nameOf(other) === nameOf(from)) ?? permits[0]);
  const [draft, setDraft] = useKept("draft", draftOf(from));
  const trial = useMutation({ mutationFn: async () => api("POST /allowances/try", { body: termsOf(permit, draft) }) });
  const edit = (changes: Partial<Draft>) => {
    trial.reset();
    setDraft({ ...draft, ...changes });
  };
  const text = (key: Exclude<keyof Draft, "rows">) => ({
    value: draft[key],
    onChange: (event: { currentTarget: HTMLInputElement }) => edit({ [key]: event.currentTarget.value }),
  });
  async function propose() {
    await change("POST /allowances", { body: termsOf(permit, draft) });
    notify("The allowance is proposed. It covers nothing until it is signed.");
  }
  return (
    <FormModal title={title} verb="Propose" size="lg" submit={propose} onClose={onClose}>
      <NativeSelect
        label="Call"
        description={permit.by && `${permit.quorum} of ${permit.by.join(", ")} must sign it, other than you`}
        data={permits.map(nameOf)}
        value={nameOf(permit)}
        onChange={({ currentTarget }) => {
          setPermit(permits[currentTarget.selectedIndex] ?? permit);
          edit({ rows: [] });
        }}
      />
      {permit.computed_by && <TextInput required label="Approvers" description="It covers the calls that are for them" {...text("by")} />}
      <BoundRows permit={permit} rows={draft.rows} onChange={(rows) => edit({ rows })} />
      <SimpleGrid cols={2}>
        <TextInput
          label="Most calls"
          inputMode="numeric"
          placeholder={draft.rows.some((row) => row.kind === "total") ? "Any" : "100"}
          {...text("calls")}
        />
        <TextInput label="In any span of" placeholder="Its whole life" {...text("per")} />
        <TextInput label="Expires after" placeholder="30d" {...text("expires")} />
        <TextInput label="Still ask for" placeholder="0%" {...text("spotCheck")} />
      </SimpleGrid>
      <Button variant="default" loading={trial.isPending} onClick={() => trial.mutate()}>
        Try it against history
      </Button>
      <ErrorNote error={trial.error} />
      {trial.data && <Tried {...trial.data} />}
    </FormModal>
  );
}

function Tried({ terms, trial }: Output<"POST /allowances/try">) {
  return (
    <Alert role="status" p="sm" color={trial.denied + trial.edited > 0 ? "red" : "blue"}>
      <Text size="sm" className="value-text">
        {visible(terms)}
      </Text>
      <Text size="sm" fw={600} mt={4} className="value-text">
        {visible(trial.summary)}
      </Text>
    </Alert>
  );
}

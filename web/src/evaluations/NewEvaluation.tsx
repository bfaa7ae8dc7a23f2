import { Anchor, Checkbox, Group, NativeSelect, Radio, TextInput } from "@mantine/core";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, change, useApi } from "@/api";
import { useKept } from "@/kept";
import { Aside, base64, download, FormModal, labelOf, notifyError } from "@/ui";

const sent = async (file: File) => ({ name: file.name, content: await base64(file) });

const downloadTable = (name: string) =>
  api("GET /workflows/{name}/cases", { path: { name } }).then(({ file, source }) => download(file, source), notifyError);

export function NewEvaluation({ workflow: given, onClose }: { workflow?: string; onClose: () => void }) {
  const navigate = useNavigate();
  const workflows = useApi("GET /workflows", { query: { limit: 1000 } }).data?.workflows ?? [];
  const known = useApi("GET /choices").data?.models ?? [];
  const [picked, pick] = useKept("workflow", given);
  const workflow = (workflows.find(({ id }) => id === picked) ?? workflows[0])?.id ?? "";
  const published = useApi(
    "GET /workflows/{name}/versions",
    { path: { name: workflow }, query: { limit: 5 } },
    { enabled: workflow !== "" },
  );
  const [origin, setOrigin] = useKept("origin", "file");
  const [cases, setCases] = useState<File>();
  const [files, setFiles] = useState<File[]>([]);
  const [models, setModels] = useKept<string[]>("models", []);
  const [versions, setVersions] = useKept("versions", ["0"]);

  async function submit({ runs, judge }: Record<string, string>) {
    if (versions.length === 0) throw new Error("Choose the draft or a version.");
    const from =
      origin === "file" && cases ? { cases: await sent(cases), files: await Promise.all(files.map(sent)) } : { from_runs: Number(runs) };
    const { id } = await change("POST /evaluations", { body: { workflow, models, versions: versions.map(Number), judge, ...from } });
    await navigate(`/evaluations/${id}`);
  }

  return (
    <FormModal title="New evaluation" verb="Start" size="lg" submit={submit} onClose={onClose}>
      <NativeSelect
        label="Workflow"
        required
        data={workflows.map(({ id, name }) => ({ value: id, label: labelOf(name) }))}
        value={workflow}
        onChange={(event) => {
          pick(event.currentTarget.value);
          setVersions(["0"]);
        }}
      />
      <Radio.Group label="Cases" name="origin" value={origin} onChange={setOrigin}>
        <Group mt={4}>
          <Radio value="file" label="From a file" />
          <Radio value="runs" label="From people's decisions" />
        </Group>
      </Radio.Group>
      {origin === "file" ? (
        <>
          <TextInput
            key="cases"
            type="file"
            label="File of cases"
            description="A CSV, XLSX or test file. A column named like a form field is input, expect.FIELD is the right value, and judge is a criterion in words."
            accept=".csv,.tsv,.txt,.xlsx,.yaml,.yml"
            variant="unstyled"
            required
            onChange={(event) => setCases(event.currentTarget.files?.[0])}
          />
          {workflow && (
            <Anchor component="button" type="button" size="sm" mt={-8} w="fit-content" onClick={() => downloadTable(workflow)}>
              Download an empty table for this workflow
            </Anchor>
          )}
          <TextInput
            type="file"
            multiple
            label="Mails and files that the cases name"
            variant="unstyled"
            onChange={(event) => setFiles([...(event.currentTarget.files ?? [])])}
          />
        </>
      ) : (
        <TextInput
          key="runs"
          name="runs"
          type="number"
          label="Number of runs"
          description="The newest in which someone decided a call. An approval or an edit gives the right arguments, and a denial marks a wrong call."
          defaultValue={100}
          min={1}
          required
        />
      )}
      <Checkbox.Group
        label="Models"
        description="Each one is tried in all steps. With none chosen, the steps keep their own."
        value={models}
        onChange={setModels}
      >
        <Group mt={6}>
          {known.map((model) => (
            <Checkbox key={model} value={model} label={model} />
          ))}
        </Group>
      </Checkbox.Group>
      <Checkbox.Group label="Versions" value={versions} onChange={setVersions}>
        <Group mt={6}>
          <Checkbox value="0" label="Draft" />
          {published.data?.versions.map(({ version }) => (
            <Checkbox key={version} value={String(version)} label={`Version ${version}`} />
          ))}
        </Group>
      </Checkbox.Group>
      {known.length > 1 && (
        <NativeSelect
          name="judge"
          label="Model that grades"
          description="For criteria in words, and for texts that people approved."
          data={known}
          defaultValue="default"
        />
      )}
      <Aside>Every case calls the real models, which costs tokens. It ends where the run would write or ask someone.</Aside>
    </FormModal>
  );
}

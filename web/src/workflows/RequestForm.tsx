import { Button, Card, Group, NativeSelect, Stack, Textarea, TextInput } from "@mantine/core";
import { IconSparkles } from "@tabler/icons-react";
import type { FormEvent } from "react";
import { useNavigate, useSearchParams } from "react-router";
import { useAction, useApi } from "@/api";
import { useForget, useKept, useKeptInputs } from "@/kept";
import { ErrorNote } from "@/ui";
import { builderOf } from "./looks";

/** Has the design agent draft a workflow from a request, a skill or both. */
export function RequestForm() {
  const navigate = useNavigate();
  const skills = useApi("GET /skills", { query: { limit: 1000 } }).data?.skills ?? [];
  const [skill, setSkill] = useKept("skill", useSearchParams()[0].get("skill") ?? "");
  const [inputs, forget] = [useKeptInputs(), useForget()];
  const start = useAction("POST /designs", ({ id }) => {
    forget();
    void navigate(builderOf(id));
  });
  const followSkill = `Build a workflow that does what the skill ${skill} describes.`;

  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const { request = "", name = "" } = Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>;
    start.mutate({ body: { request: request || followSkill, name: name.trim(), skill } });
  }

  return (
    <Card p="lg">
      <form {...inputs.props} onSubmit={submit}>
        <Stack gap="sm">
          <Textarea
            name="request"
            label="What should it do?"
            description="An agent drafts it on the canvas. Nothing runs until you test or publish it."
            placeholder={
              skill ? followSkill : "When a customer mails about an order, look the order up and answer. Refund only what finance approves."
            }
            rows={3}
            required={!skill}
            withAsterisk={false}
          />
          <Group align="end" gap="sm">
            <NativeSelect
              label="Skill to follow"
              flex="1 1 220px"
              data={[
                { value: "", label: "None" },
                ...skills.map(({ name, revision }) => ({ value: name, label: name, disabled: !revision })),
              ]}
              value={skill}
              onChange={(event) => setSkill(event.target.value)}
            />
            <TextInput name="name" label="Call it" placeholder={skill || "Or leave it to Pawl"} flex="1 1 220px" autoComplete="off" />
            <Button type="submit" flex="1 1 140px" maw={{ sm: 140 }} leftSection={<IconSparkles size={16} />} loading={start.isPending}>
              Design it
            </Button>
          </Group>
          <ErrorNote error={start.error} />
        </Stack>
      </form>
    </Card>
  );
}

import { Alert, Button, Card, Flex, Group, List, NavLink, Stack, Text, Title } from "@mantine/core";
import { IconAlertTriangle, IconDownload, IconSparkles } from "@tabler/icons-react";
import { useState } from "react";
import { Link, useNavigate } from "react-router";
import { useApi } from "@/api";
import { useOpened } from "@/kept";
import {
  ActionMenu,
  Aside,
  download,
  formatBytes,
  fromBase64,
  Labelled,
  LabelledList,
  Loaded,
  Markdown,
  PageHeader,
  plural,
  RelativeTime,
  Value,
} from "@/ui";
import { SkillDialog } from "./SkillDialog";
import { removal, UsedBy, useName } from "./shelf";
import { renewals, type Skill, SkillStatus } from "./skills";

const main = "SKILL.md";

export default function SkillPage() {
  const name = useName();
  const navigate = useNavigate();
  const query = useApi("GET /skills/{name}", { path: { name } });
  const [editing, setEditing, keeping] = useOpened<true>("source");
  const skill = query.data;
  return (
    <>
      <PageHeader
        title={name}
        back={{ to: "/skills", label: "Skills" }}
        badges={skill && <SkillStatus skill={skill} />}
        description={skill?.description}
      >
        {skill?.revision && (
          <Button component={Link} to={`/new-workflow?${new URLSearchParams({ skill: name })}`} leftSection={<IconSparkles size={16} />}>
            Design a workflow from it
          </Button>
        )}
        {skill && (
          <ActionMenu
            name={name}
            actions={[...renewals(skill, () => setEditing(true)), removal("skills", skill, () => navigate("/skills"))]}
          />
        )}
      </PageHeader>
      <Loaded query={query}>{(skill) => <Details key={skill.revision} skill={skill} />}</Loaded>
      {editing && keeping(<SkillDialog skill={skill} onClose={() => setEditing(undefined)} />)}
    </>
  );
}

function Details({ skill }: { skill: Skill }) {
  const { name, url, ref, path, revision, commit, checked_at, error, warnings, files = [], used_by } = skill;
  const [shown, show] = useState(main);
  const icon = <IconAlertTriangle size={18} />;
  return (
    <Stack>
      {error && (
        <Alert
          color={revision ? "yellow" : "red"}
          icon={icon}
          title={revision ? "The last sync failed, and the revision before it stays in use" : "No sync has succeeded yet"}
        >
          <Value value={error} />
        </Alert>
      )}
      {warnings.length > 0 && (
        <Alert color="yellow" icon={icon} title={plural(warnings.length, "warning")}>
          <List size="sm">
            {[...new Set(warnings)].map((warning) => (
              <List.Item key={warning}>{warning}</List.Item>
            ))}
          </List>
        </Alert>
      )}
      <Flex gap="md" direction={{ base: "column", md: "row" }} align={{ md: "start" }}>
        <Stack w={{ md: 280 }} flex="none" style={{ overflowWrap: "anywhere" }}>
          <Card py="xs">
            <LabelledList>
              <Labelled label="Source">{url ? [url, ref, path].filter(Boolean).join(" · ") : "Uploaded"}</Labelled>
              {revision && (
                <Labelled label="Revision">{revision.slice(0, 7) + (commit ? `, from commit ${commit.slice(0, 7)}` : "")}</Labelled>
              )}
              {url && (
                <Labelled label="Last checked">
                  <RelativeTime at={checked_at} />
                </Labelled>
              )}
              <Labelled label="Workflows">
                <UsedBy workflows={used_by} />
              </Labelled>
            </LabelledList>
          </Card>
          {files.length > 1 && (
            <Card p={6} mah="50vh" style={{ overflow: "auto" }} display="block" role="group" aria-label="Files">
              {files.map(({ path, size }) => (
                <NavLink
                  key={path}
                  component="button"
                  label={path}
                  description={formatBytes(size)}
                  active={path === shown}
                  aria-pressed={path === shown}
                  onClick={() => show(path)}
                  bdrs="sm"
                />
              ))}
            </Card>
          )}
        </Stack>
        {revision && <FileView name={name} path={shown} revision={revision} />}
      </Flex>
    </Stack>
  );
}

function FileView({ name, path, revision }: { name: string; path: string; revision: string }) {
  const query = useApi("GET /skills/{name}/file", { path: { name }, query: { path, revision } }, { staleTime: "static" });
  return (
    <Card flex={1} miw={0}>
      <Loaded query={query}>
        {({ text, bytes }) => (
          <>
            <Group justify="space-between" mb="sm">
              <Title order={2}>{path}</Title>
              <Button
                variant="subtle"
                size="compact-sm"
                leftSection={<IconDownload size={16} />}
                onClick={() => download(path.replace(/.*\//, ""), bytes ? fromBase64(bytes) : text)}
              >
                Download
              </Button>
            </Group>
            {bytes ? (
              <Aside>This file is not text.</Aside>
            ) : /\.md$/i.test(path) ? (
              <Markdown>{text.replace(/^\uFEFF?---\r?\n.*?\n---\s*\n/s, "")}</Markdown>
            ) : (
              <Text component="div" size="xs" ff="monospace">
                <Value value={text} />
              </Text>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}

import { Autocomplete, FileInput, SegmentedControl, SimpleGrid, TextInput } from "@mantine/core";
import { useState } from "react";
import { useNavigate } from "react-router";
import { change, useApi } from "@/api";
import { useKept } from "@/kept";
import { useMe } from "@/session/me";
import { addOrReplace, base64, FormModal } from "@/ui";
import { pageOf } from "./shelf";
import type { Skill } from "./skills";

const ways = [
  { value: "git", label: "From Git" },
  { value: "file", label: "A file" },
  { value: "folder", label: "A folder" },
];

async function contentOf(chosen: File[]) {
  const files = chosen.filter((file) => !file.webkitRelativePath.split("/").includes(".git"));
  const [first] = files;
  if (!first) throw new Error("Choose what to upload.");
  if (first.webkitRelativePath) {
    return { files: Object.fromEntries(await Promise.all(files.map(async (file) => [file.webkitRelativePath, await base64(file)]))) };
  }
  return /\.(zip|skill)$/i.test(first.name) ? { zip: await base64(first) } : { files: { "SKILL.md": await base64(first) } };
}

/** Adds a skill, or gives one another source. */
export function SkillDialog({ skill, onClose }: { skill?: Skill; onClose: () => void }) {
  const navigate = useNavigate();
  const [way, setWay] = useKept("way", skill && !skill.url ? "file" : "git");
  const [files, setFiles] = useState<File[]>([]);
  const [etag] = useKept("etag", skill?.etag); // of the source that the form began with

  async function submit({ name = skill?.name, url, ref, path, secret, user }: Record<string, string>) {
    const body = { name, url, ref, path, secret, user, ...(way !== "git" && (await contentOf(files))) };
    const post = (header: Record<string, string>) => change("POST /skills", { header, body });
    const consequence = "Yours takes its place. Published versions keep their revision. To have both, give yours another name.";
    const saved = await (etag ? post({ "If-Match": etag }) : addOrReplace(consequence, post));
    await navigate(pageOf("skills", saved.name));
  }

  function choose(other: string) {
    setWay(other);
    setFiles([]);
  }

  return (
    <FormModal title={skill ? `Source of ${skill.name}` : "Add a skill"} verb={skill ? "Save" : "Add"} submit={submit} onClose={onClose}>
      <SegmentedControl aria-label="Source" data={ways} value={way} onChange={choose} />
      {way === "git" && <Repository skill={skill} />}
      {way === "file" && (
        <FileInput
          label="A zip file, or a SKILL.md"
          placeholder="Choose a file"
          accept=".zip,.skill,.md"
          value={files[0] ?? null}
          onChange={(file) => setFiles(file ? [file] : [])}
        />
      )}
      {way === "folder" && (
        <FileInput
          multiple
          label="The folder that holds SKILL.md"
          placeholder="Choose a folder"
          fileInputProps={{ webkitdirectory: "" } as object}
          valueComponent={() => files[0]?.webkitRelativePath.split("/")[0]}
          value={files}
          onChange={setFiles}
        />
      )}
      <SimpleGrid cols={skill ? 1 : 2}>
        <TextInput name="path" label="Folder within it" placeholder="The top" defaultValue={skill?.path} />
        {!skill && <TextInput name="name" label="Name" placeholder="Its own" autoComplete="off" />}
      </SimpleGrid>
    </FormModal>
  );
}

function Repository({ skill }: { skill?: Skill }) {
  const admin = useMe().holds("admin");
  const secrets = useApi("GET /secrets", undefined, { enabled: admin }).data?.secrets ?? [];
  return (
    <>
      <TextInput
        name="url"
        label="Repository"
        placeholder="https://git.example.com/team/skills"
        defaultValue={skill?.url}
        required
        data-autofocus
      />
      <TextInput name="ref" label="Branch, tag or commit" placeholder="The default branch" defaultValue={skill?.ref} />
      {/* The server then refuses the change, which would otherwise lose the credentials. */}
      {!admin && skill?.secret && <input type="hidden" name="secret" value={skill.secret} />}
      {admin && (
        <SimpleGrid cols={2}>
          <Autocomplete
            name="secret"
            label="Secret with a token"
            placeholder="None: it is public"
            defaultValue={skill?.secret}
            data={secrets.map(({ name }) => name)}
          />
          <TextInput name="user" label="User for the token" placeholder="Optional" defaultValue={skill?.user} autoComplete="off" />
        </SimpleGrid>
      )}
    </>
  );
}

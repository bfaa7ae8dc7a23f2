import { IconSchool } from "@tabler/icons-react";
import { usePages } from "@/api";
import { useOpened } from "@/kept";
import { Aside, type Column, EmptyState, Listing, NewButton, PageHeader, Subject, When } from "@/ui";
import { OutdatedNotice } from "@/workflows/Republish";
import { SkillDialog } from "./SkillDialog";
import { pageOf, removal } from "./shelf";
import { renewals, type Skill, SkillStatus } from "./skills";

const columns: Column<Skill>[] = [
  {
    head: "Name",
    cell: ({ name, description, error }) => (
      <Subject name={name} to={pageOf("skills", name)}>
        {description || error}
      </Subject>
    ),
  },
  { head: "Status", w: 124, cell: (skill) => <SkillStatus skill={skill} /> },
  { head: "Source", w: "24%", minor: true, cell: ({ url }) => <Aside lineClamp={2}>{url?.replace(/^\w+:\/\//, "") ?? "Uploaded"}</Aside> },
  { head: "Changed", w: 140, minor: true, cell: ({ changed_at }) => <When at={changed_at} /> },
];

export default function SkillsPage() {
  const list = usePages("GET /skills", {}, (page) => page.skills);
  const [editing, edit, keeping] = useOpened<{ skill?: Skill }>("skill");
  return (
    <>
      <PageHeader title="Skills" description="Guides that agents read when they need them. A skill never grants a tool.">
        <NewButton onClick={() => edit({})}>Add a skill</NewButton>
      </PageHeader>
      <OutdatedNotice />
      <Listing
        {...list}
        label="Skills"
        nameOf={({ name }) => name}
        columns={columns}
        actions={(skill) => [...renewals(skill, () => edit({ skill })), removal("skills", skill)]}
        empty={
          <EmptyState icon={IconSchool} title="No skills yet">
            A skill is a folder with a SKILL.md. Upload one, or name a Git repository and Pawl keeps it up to date.
          </EmptyState>
        }
      />
      {editing && keeping(<SkillDialog {...editing} onClose={() => edit(undefined)} />)}
    </>
  );
}

import { Title } from "@mantine/core";
import { SignInOutcome } from "@/connections/signIn";
import { Keep } from "@/kept";
import { PageHeader } from "@/ui";
import { Examples } from "./Examples";
import { RequestForm } from "./RequestForm";

export default function NewWorkflowPage() {
  return (
    <>
      <PageHeader title="New workflow" back={{ to: "/workflows", label: "Workflows" }} />
      <SignInOutcome />
      <Keep name="request">
        <RequestForm />
      </Keep>
      <Title order={2} mt="xl" mb="sm">
        Or build it yourself
      </Title>
      <Examples />
    </>
  );
}

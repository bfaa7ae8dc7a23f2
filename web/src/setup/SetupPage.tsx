import { Box, Button, Card, Group, Stack } from "@mantine/core";
import { useState } from "react";
import { Link } from "react-router";
import { useApi } from "@/api";
import { needsSignIn } from "@/connections/connection";
import { Gallery } from "@/connections/Gallery";
import { ModelRow } from "@/connections/rows";
import { ServiceCard, useServices } from "@/connections/ServiceCard";
import { SignInOutcome } from "@/connections/signIn";
import { Aside, Loaded, PageHeader } from "@/ui";
import { FirstRun } from "./FirstRun";
import { useFirstRuns } from "./fresh";
import { Step } from "./Step";

export default function SetupPage() {
  const [models, services, runs] = [useApi("GET /models"), useServices(), useFirstRuns()];
  const [skipped, setSkipped] = useState(false);
  const [adding, setAdding] = useState(false);
  const model = models.data?.models.find((model) => model.default && !model.error);
  const apps = services.data?.filter(({ connection }) => connection) ?? [];
  const hasApp = apps.some(({ accounts }) => accounts.some((account) => !needsSignIn(account)));
  const latest = runs.data?.runs[0];
  const finished = runs.data?.runs.some(({ status }) => status === "succeeded") ?? false;
  const offersApps = adding || (model && apps.length === 0 && !skipped && !latest);
  const later = () => {
    setSkipped(true);
    setAdding(false);
  };
  return (
    <Box maw={880}>
      <PageHeader title="Set up Pawl" description="Three steps to a first run, with an agent that does the work and you to approve it." />
      <SignInOutcome />
      <Loaded query={{ data: models.data && services.data && runs.data, error: models.error ?? services.error ?? runs.error }}>
        {() => (
          <Stack>
            <Step
              number={1}
              title="Connect a model"
              about="Agents need one. It can be a provider's, or run on a machine of your own."
              done={Boolean(model)}
            >
              {model ? (
                <Card p={0} className="rows">
                  <ModelRow model={model} />
                </Card>
              ) : (
                <Gallery offer={["models"]} back="/setup" />
              )}
            </Step>
            <Step
              number={2}
              title="Connect an app"
              about="Your workflows can then use its tools and triggers. The example needs none."
              done={hasApp}
              action={
                <Button variant="default" size="xs" onClick={offersApps ? later : () => setAdding(true)}>
                  {offersApps ? "Later" : apps.length > 0 ? "Connect another" : "Choose one"}
                </Button>
              }
            >
              {apps.map((service) => (
                <ServiceCard key={service.name} {...service} />
              ))}
              {offersApps && <Gallery offer={["apps", "services", "mcp"]} back="/setup" brief onConnected={later} />}
            </Step>
            <Step
              number={3}
              title="Approve a first run"
              about="A customer wants 5 euros back for a chipped mug. An agent looks up the order, and the refund waits for you."
              done={finished}
            >
              {model && <FirstRun id={latest?.id} />}
            </Step>
            {finished && (
              <Group justify="space-between" role="status">
                <Aside>Pawl is set up. Describe a workflow of your own, or start from an example.</Aside>
                <Button component={Link} to="/new-workflow">
                  New workflow
                </Button>
              </Group>
            )}
          </Stack>
        )}
      </Loaded>
    </Box>
  );
}

import { Alert, Box, Button, Card, Divider, FileInput, Stack, Text } from "@mantine/core";
import { IconMail, IconPlayerPlay } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useNavigate, useParams } from "react-router";
import { api, type Schema, useApi } from "@/api";
import { Keep, useForget, useKeptEntries } from "@/kept";
import { base64, ErrorNote, FieldsForm, Loaded, labelOf, PageHeader, unplaced, valuesOf } from "@/ui";
import { ChatPage } from "./ChatPage";

export default function StartPage() {
  const { name = "" } = useParams();
  const query = useApi("GET /offers/{name}", { path: { name } });
  if (query.data?.chat) return <ChatPage key={query.data.id} offer={query.data} />;
  return (
    <Box maw={620}>
      <PageHeader title={labelOf(query.data?.name ?? name)} description={query.data?.description} back={{ to: "/start", label: "Start" }} />
      <Loaded query={query}>
        {(offer) => (
          <Keep name={`start ${offer.id}`}>
            <StartForm offer={offer} />
          </Keep>
        )}
      </Loaded>
    </Box>
  );
}

function StartForm({ offer }: { offer: Schema<"Offer"> }) {
  const navigate = useNavigate();
  const [entries, setEntries] = useKeptEntries("entries");
  const [mail, setMail] = useState<File | null>(null);
  const forget = useForget();
  const start = useMutation({
    mutationFn: async () =>
      api("POST /workflows/{name}/runs", {
        path: { name: offer.id },
        body: { ...(await valuesOf(offer.form, entries)), mail: mail ? await base64(mail) : undefined },
      }),
    onSuccess: (run) => {
      forget();
      return navigate(`/runs/${run.id}?tab=activity`);
    },
  });
  return (
    <Card p={{ base: "md", sm: "lg" }}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          start.mutate();
        }}
      >
        <Stack>
          {offer.mocked && (
            <Alert color="blue" role="note" p="sm">
              The demo has no model, so this is a test run, and its agents give the same mocked replies whatever you enter.
            </Alert>
          )}
          {offer.takes_mail && (
            <>
              <FileInput
                label="A saved mail"
                description="An .eml file. It is treated as if it had just come in."
                placeholder="Choose a file"
                leftSection={<IconMail size={16} />}
                clearable
                clearButtonProps={{ "aria-label": "Clear the mail" }}
                value={mail}
                onChange={setMail}
              />
              <Divider label="or write one" />
            </>
          )}
          {offer.form.length > 0 ? (
            <FieldsForm fields={offer.form} entries={entries} onChange={setEntries} error={start.error} />
          ) : (
            <Text size="sm" c="dimmed">
              This workflow needs nothing from you to start.
            </Text>
          )}
          <ErrorNote error={unplaced(start.error, offer.form)} />
          <Button
            type="submit"
            size="md"
            ml={{ sm: "auto" }}
            loading={start.isPending || start.isSuccess}
            leftSection={<IconPlayerPlay size={18} />}
          >
            Start
          </Button>
        </Stack>
      </form>
    </Card>
  );
}

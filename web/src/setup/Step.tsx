import { Box, Card, Group, Stack, ThemeIcon, Title, VisuallyHidden } from "@mantine/core";
import { IconCheck } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Aside } from "@/ui";

type StepProps = { number: number; title: string; about: string; done: boolean; action?: ReactNode; children: ReactNode };

export function Step({ number, title, about, done, action, children }: StepProps) {
  return (
    <Card component="section" aria-label={title} p={{ base: "sm", sm: "lg" }}>
      <Stack gap="sm">
        <Group gap="sm" align="start">
          <ThemeIcon radius="xl" size={28} variant={done ? "filled" : "default"} fz="sm" fw={600} aria-hidden>
            {done ? <IconCheck size={16} stroke={3} /> : number}
          </ThemeIcon>
          <Box flex="1 1 220px">
            <Title order={2}>
              {title}
              {done && <VisuallyHidden> (done)</VisuallyHidden>}
            </Title>
            <Aside>{about}</Aside>
          </Box>
          {action}
        </Group>
        {children}
      </Stack>
    </Card>
  );
}

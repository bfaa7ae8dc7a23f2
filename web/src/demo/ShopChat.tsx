import { Button, Card, Group } from "@mantine/core";
import { useRef } from "react";
import { Chat } from "@/chat/Chat";
import type { mountChat } from "@/chat/mount";

const messages = ["Can I return an item?", "Refund 5 euros of order A-1002", "Refund order A-1003"];

export function ShopChat({ onExchange }: { onExchange: () => void }) {
  const chat = useRef<ReturnType<typeof mountChat>>(null);
  return (
    <>
      <Group gap="xs" role="group" aria-label="Messages to try">
        {messages.map((message) => (
          <Button key={message} variant="light" size="xs" onClick={() => chat.current?.send(message, [])}>
            {message}
          </Button>
        ))}
      </Group>
      <Card p={0} h={460}>
        <Chat workflow="shop-chat" greeting="Pick a message above, or write your own." handle={chat} onExchange={onExchange} />
      </Card>
    </>
  );
}

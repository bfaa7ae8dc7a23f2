import { Card, Table, Title } from "@mantine/core";
import type { Schema } from "@/api";
import { Aside } from "@/ui";

export function Ledger({ refunds }: { refunds: Schema<"ShopRefund">[] }) {
  return (
    <Card component="section" aria-label="The shop's ledger" pos="sticky" top={16}>
      <Title order={2}>The shop's ledger</Title>
      <Aside>What the demo shop itself has recorded. No money moves.</Aside>
      <div aria-live="polite">
        {refunds.length === 0 ? (
          <Aside mt="sm">Nothing has been paid yet.</Aside>
        ) : (
          <Table tabularNums mt="sm">
            <Table.Thead>
              <Table.Tr>
                <Table.Th>Refund</Table.Th>
                <Table.Th>Order</Table.Th>
                <Table.Th ta="right">Amount</Table.Th>
              </Table.Tr>
            </Table.Thead>
            <Table.Tbody>
              {refunds.map(({ id, order, amount, currency }) => (
                <Table.Tr key={id}>
                  <Table.Td>{id}</Table.Td>
                  <Table.Td>{order}</Table.Td>
                  <Table.Td ta="right">{`${amount} ${currency}`}</Table.Td>
                </Table.Tr>
              ))}
            </Table.Tbody>
          </Table>
        )}
      </div>
    </Card>
  );
}

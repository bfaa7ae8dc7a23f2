import type { Slot } from "../bench/slot";
import { Line, Names, named, Pick } from "../inputs/basic";
import { Columns } from "../inputs/layout";

/** Each way's label, and what its secret is. */
const proofs: Record<string, [label: string, secret: string]> = {
  stripe: ["Stripe", "the endpoint's signing secret"],
  slack: ["Slack", "the app's signing secret"],
  shopify: ["Shopify", "the app's client secret, or the store's webhook key"],
  svix: ["Svix or Standard Webhooks", "the endpoint's signing secret"],
  twilio: ["Twilio", "the account's auth token"],
  jira: ["Jira", "the webhook's secret"],
  github: ["GitHub", "the webhook's secret"],
  hmac: ["Another that signs with HMAC-SHA256", "the signing secret"],
  bearer: ["A bearer token", "the token"],
  basic: ["A user and a password", "USER:PASSWORD"],
  header: ["The secret in a header", "the header's value"],
  query: ["The secret in the address", "the parameter's value"],
};

const places: Record<string, { label: string; placeholder: string; description?: string }> = {
  hmac: { label: "Header", placeholder: "Linear-Signature", description: "The one that holds the signature" },
  header: { label: "Header", placeholder: "X-Api-Key" },
  query: { label: "Query parameter", placeholder: "token" },
};

export function WebhookProof({ trigger }: { trigger: Slot }) {
  const verify = trigger.at("verify");
  const way = verify.keys[0] ?? verify.word;
  const place = places[way];
  const secret = proofs[way]?.[1];
  return (
    <>
      <Columns>
        <Pick
          slot={verify.via(
            () => way,
            (value) => value,
          )}
          label="Sender"
          description="How it proves that it has the secret"
          none="A bearer token, GitHub or Standard Webhooks"
          options={Object.entries(proofs).map(([value, [label]]) => ({ value, label }))}
          onPick={(picked) => verify.set(places[picked] ? { [picked]: "" } : picked || undefined)}
        />
        {place && <Line code slot={verify.at(way).or("")} description="The one that holds the secret" {...place} />}
        <Names
          slot={trigger.at("methods")}
          label="Methods"
          description="The HTTP methods that it takes"
          placeholder={trigger.at("methods").given ? undefined : "POST"}
          options={named(["GET", "POST", "PUT", "PATCH", "DELETE"])}
          empty="There is no other"
        />
      </Columns>
      <Columns>
        <Line
          code
          slot={trigger.at("secret")}
          label="Secret"
          description={secret ? `The name of a stored secret that holds ${secret}` : "The name of a stored secret, not its value"}
        />
        <Line
          code
          slot={trigger.at("old_secret")}
          label="Earlier one"
          description="A stored secret that is taken too, while the sender changes"
        />
      </Columns>
    </>
  );
}

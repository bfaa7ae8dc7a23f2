import { Text } from "@mantine/core";
import { useState } from "react";
import { useBench } from "../bench/bench";
import { Modes } from "../inputs/basic";
import { AddByName, Disclosure, Row, RowButton } from "../inputs/layout";
import { ValueInput } from "../inputs/ValueInput";
import { Next } from "./paths";

const ways = { body: "With a body", redirect: "With a redirect" };

export function RespondForm() {
  const { slot, root } = useBench();
  const respond = slot.at("respond").or({});
  const showsFiles = ["chat", "form"].includes(root.at("trigger").long("type").at("type").word ?? "") || respond.at("files").given;
  const headers = respond.at("headers");
  const [way, setWay] = useState<keyof typeof ways>(respond.at("redirect").given ? "redirect" : "body");
  function change(to: typeof way) {
    respond.unset(way, "status", "files");
    setWay(to);
  }
  return (
    <>
      <Modes label="Answer" modes={ways} value={way} onChange={change} />
      {way === "body" ? (
        <ValueInput
          key="body"
          slot={respond.at("body")}
          shape={{ type: "json" }}
          rows={3}
          label="Body"
          description="A text, a file field or JSON. Nobody approves it."
          placeholder={'{"price": "{{ price }}"}'}
        />
      ) : (
        <ValueInput key="redirect" slot={respond.at("redirect")} label="Address" placeholder="https://example.com/thanks" />
      )}
      {way === "body" && showsFiles && (
        <ValueInput
          slot={respond.at("files")}
          shape={{ type: "json" }}
          label="Files"
          description="A file field, or a list of files. Each is offered as a download, and a picture is also shown."
          placeholder="{{ chart }}"
        />
      )}
      <ValueInput slot={respond.at("status")} shape={{ type: "number" }} label="Status" placeholder={way === "body" ? "200" : "303"} />
      <Disclosure title="Headers" opened={headers.given}>
        {headers.keys.map((name) => (
          <Row key={name}>
            <div className="dialog-lead">
              <Text className="dialog-code">{name}</Text>
            </div>
            <ValueInput bare label={`Value of ${name}`} slot={headers.at(name).or("")} />
            <RowButton label={`Do not send ${name}`} onClick={() => headers.at(name).set(undefined)} />
          </Row>
        ))}
        <AddByName label="Add a header" onAdd={(name) => headers.at(name).update((value) => value ?? "")} />
      </Disclosure>
      <Next />
    </>
  );
}

import { Input, Skeleton } from "@mantine/core";
import { lazy, Suspense } from "react";
import { problemsAt, useBench, useFaulty } from "../bench/bench";
import { useFields } from "../bench/fields";
import { FieldNames } from "../inputs/fields";
import { useAsk } from "../inputs/help";
import { Next } from "./paths";

const CodeEditor = lazy(() => import("@/editor/CodeEditor"));

export function CodeForm() {
  const bench = useBench();
  const { slot } = bench;
  const fields = useFields();
  const code = slot.at("code").or("");
  const { ask } = useAsk(code);
  const errors = problemsAt(bench, code).flatMap((problem) => {
    const [, line, message] = /^line (\d+) of the code: (.*)/s.exec(problem.message) ?? [];
    return message ? { line: Number(line), message } : [];
  });
  return (
    <>
      <FieldNames slot={slot.at("input")} fields={fields} label="Fields that it reads" description="Each is a variable in the code" />
      <Input.Wrapper
        labelElement="div"
        label="JavaScript"
        description="Return an object with the fields that it fills. It can reach nothing outside, and console.log shows in the run."
      >
        <Suspense fallback={<Skeleton h={160} mt={4} />}>
          <CodeEditor label="JavaScript" text={code.text} faulty={useFaulty(code)} errors={errors} ask={ask} onChange={code.set} />
        </Suspense>
      </Input.Wrapper>
      <FieldNames
        canAdd
        slot={slot.at("output")}
        fields={fields.filter(({ declared }) => declared)}
        label="Fields that it fills"
        description="Each value has to fit its field's type"
      />
      <Next />
    </>
  );
}

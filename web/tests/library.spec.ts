import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, expectAccessible, test, turns } from "./harness";
import { act, choose, complete, press, replace, row, submit, visit } from "./screens";

const skill = (rule: string) => `---\nname: returns\ndescription: How the shop handles returns and refunds.\n---\n# Returns\n\n${rule}\n`;

test("a skill is uploaded, read, replaced and deleted", async ({ page, pawl }) => {
  const folder = join(pawl.folder, "returns");
  mkdirSync(join(folder, "references"), { recursive: true });
  writeFileSync(join(folder, "SKILL.md"), skill("Look the order up **first**."));
  writeFileSync(join(folder, "references", "limits.md"), "Refund at most 200 euros.");

  await pawl.signIn(page, "developer", ["developer"]);
  await page.goto("/skills");
  await press(page, "Add a skill");
  await expect(page.getByLabel("Repository")).toBeFocused();
  await expect(page.getByLabel("Secret with a token")).toBeHidden();
  await expectAccessible(page);
  await page.getByText("A folder", { exact: true }).click();
  await choose(page, page.getByLabel("The folder that holds SKILL.md"), folder);
  await complete(page, "Add");
  await expect(page.getByText("Look the order up first.")).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("button", { name: "references/limits.md" }).click();
  await expect(page.getByText("Refund at most 200 euros.")).toBeVisible();

  await act(page, "returns", "Upload again");
  await choose(page, page.getByLabel("A zip file, or a SKILL.md"), { "SKILL.md": skill("Ask for a photo.") });
  await complete(page, "Save");
  await expect(page.getByText("Ask for a photo.")).toBeVisible();

  await visit(page, "Skills");
  await pawl.publish("support", "name: support\nsteps:\n  answer: {agent: Answer., skills: [returns]}\n");
  await press(page, "Add a skill");
  await page.getByText("A file", { exact: true }).click();
  await choose(page, page.getByLabel("A zip file, or a SKILL.md"), { "SKILL.md": skill("Refuse.") });
  await submit(page, "Add");
  await replace(page, /already a skill called returns.*used by support/);
  await expect(page.getByText("Refuse.")).toBeVisible();
  await visit(page, "Skills");
  await act(page, "returns", "Delete");
  await expect(page.getByRole("dialog")).toContainText("It is in use by support");
  await complete(page, "Delete anyway");
  await expect(row(page, "returns")).toBeHidden();
});

test("a skill follows its Git repository, and outlasts a failed sync", async ({ page, pawl }) => {
  const repository = join(pawl.folder, "repository");
  const git = (...words: string[]) => execFileSync("git", ["-C", repository, ...words], { env: { PATH: process.env.PATH } });
  function commit(rule: string) {
    writeFileSync(join(repository, "SKILL.md"), skill(rule));
    git("add", ".");
    git("-c", "user.name=Support", "-c", "user.email=support@example.com", "commit", "-m", rule);
  }
  mkdirSync(repository);
  git("init", "-q", "-b", "main");
  commit("Refund within 14 days.");
  const server = createServer((request, response) => {
    const listing = request.method === "GET";
    response.writeHead(200, { "Content-Type": `application/x-git-upload-pack-${listing ? "advertisement" : "result"}` });
    if (listing)
      return response.end(`001e# service=git-upload-pack\n0000${git("upload-pack", "--stateless-rpc", "--advertise-refs", ".")}`);
    const packing = spawn("git", ["upload-pack", "--stateless-rpc", repository]);
    request.pipe(packing.stdin);
    packing.stdout.pipe(response);
  }).unref();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  await pawl.kill();
  await pawl.start({ network: { allow: [host] } });

  await pawl.signIn(page);
  await page.goto("/skills");
  await press(page, "Add a skill");
  await complete(page, "Add", { Repository: `http://${host}/returns.git` });
  await expect(page.getByText("Refund within 14 days.")).toBeVisible();
  commit("Refund within 30 days.");
  await act(page, "returns", "Sync now");
  await expect(page.getByText("Refund within 30 days.")).toBeVisible();
  server.close().closeAllConnections();
  await act(page, "returns", "Sync now");
  await expect(page.getByRole("main")).toContainText(/The last sync failed.*Refund within 30 days/s);
  await visit(page, "Skills");
  await expect(row(page, "returns")).toContainText("Sync failed");
  await expectAccessible(page);
});

test("documents are added to a collection and found", async ({ page, pawl }) => {
  await pawl.signIn(page, "developer", ["developer"]);
  await page.goto("/knowledge");
  await press(page, "New collection");
  await complete(page, "Create", { Name: "handbook", Description: "What support may promise" });
  await choose(page, page.getByRole("button", { name: "Add documents" }), {
    "broken.pdf": "%PDF-1.7 and no more",
    "Rückgabe & Versand.md": "# Shipping\n\nParcels arrive within three days.\n",
    "warranty.txt": "The warranty lasts two years.",
  });
  // The first PDF has the server compile PDFium, which takes seconds of CPU time.
  await expect(row(page, "warranty.txt")).toBeVisible({ timeout: 120_000 });
  await expect(page.getByRole("main").getByRole("alert")).toContainText("broken.pdf");
  await expectAccessible(page);
  await press(page, "Rückgabe & Versand.md");
  await expect(page.getByRole("dialog")).toContainText("Parcels arrive within three days.");
  await complete(page, "Close");

  await page.getByRole("searchbox").fill("how long is the warranty?");
  await expect(page.getByRole("article").first()).toContainText("two years");
  await choose(page, page.getByRole("button", { name: "Add documents" }), { "warranty.txt": "The warranty lasts five years." });
  await replace(page, "already a document called warranty.txt");
  await expect(page.getByRole("article").first()).toContainText("five years");
  await page.getByRole("searchbox").clear();
  await act(page, "warranty.txt", "Delete");
  await complete(page, "Delete");
  await expect(row(page, "warranty.txt")).toBeHidden();
  await visit(page, "Knowledge");
  await expect(row(page, "handbook").getByRole("cell").nth(1)).toHaveText("1");
  await expectAccessible(page);
});

test("a bucket shows what people and runs wrote", async ({ page, pawl }) => {
  await pawl.signIn(page, "developer", ["developer"]);
  await page.goto("/buckets");
  await expect(page.getByText("No buckets yet")).toBeVisible();
  await press(page, "New bucket");
  await complete(page, "Create", { Name: "cases" });
  await press(page, "Add an entry");
  await page.getByLabel("It comes from outside").check();
  await complete(page, "Add", { Text: "The lamp came <b>broken</b>.", Key: "A-1001" });
  await expect(row(page, "The lamp came <b>broken</b>.")).toContainText("External");

  pawl.model = turns({ calls: [["add_to_bucket", { bucket: "cases", text: "The chair was late." }]] }, { text: "Noted." });
  await pawl.publish("notes", "name: notes\nsteps:\n  note: {agent: Note it., buckets: {cases: {write: true}}}\n");
  const run = await pawl.run("notes");
  await page.reload();
  await expect(row(page, "The chair was late.").getByRole("link")).toHaveAttribute("href", `/runs/${run.id}`);
  await expectAccessible(page);
  await page.getByLabel("Exact key").fill("A-1001");
  await expect(row(page, "chair")).toBeHidden();
  await expect(row(page, "lamp")).toBeVisible();
});

test("a bucket of objects is a table, with CSV in and out", async ({ page, pawl }) => {
  await pawl.api("PUT /buckets/prices", {});
  await pawl.signIn(page, "developer", ["developer"]);
  await page.goto("/buckets/prices");
  await press(page, "Import CSV");
  const csv = "sku,note,price\n007,=SUM(A1),19.90\n008,<b>Lamp</b>,12345678901234567890.10\n";
  await page.getByLabel("CSV file").setInputFiles({ name: "prices.csv", mimeType: "text/csv", buffer: Buffer.from(csv) });
  await complete(page, "Import", { "Column of the keys": "sku" });
  await expect(page.getByRole("columnheader")).toHaveText(["Key", "sku", "note", "price", "Added", "Actions"]);
  await expect(row(page, "=SUM(A1)")).toContainText("19.90");
  await expect(row(page, "<b>Lamp</b>")).toContainText("12345678901234567890.10");
  await expectAccessible(page);

  const saving = page.waitForEvent("download");
  await press(page, "Export CSV");
  const saved = Buffer.concat(await (await (await saving).createReadStream()).toArray()).toString();
  expect(saved).toContain(`"=""007""",'=SUM(A1),19.90`);
});

test("a library agent is made, and a workflow runs with it", async ({ page, pawl }) => {
  await pawl.signIn(page, "developer", ["developer"]);
  await page.goto("/agents");
  await press(page, "New agent");
  await press(page, "Add a tool");
  await page.getByRole("option", { name: "get_order" }).click();
  await submit(page, "Add", { Instruction: "Be polite." });
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("Give it a name");
  await expectAccessible(page);
  await complete(page, "Add", { Name: "clerk", Description: "Looks orders up" });

  await act(page, "clerk", "Edit as YAML");
  const source = `# Shared by support.\n${await page.getByLabel("YAML").inputValue()}`;
  await submit(page, "Save", { YAML: source.replace("get_order", "get_ordr") });
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("did you mean shop.get_order");
  await complete(page, "Save", { YAML: source });
  await press(page, "clerk");
  await complete(page, "Save", { Instruction: "Be brief." });
  expect(await pawl.api("GET /agents/clerk")).toMatchObject({ source: source.replace("polite", "brief") });
  await expect(row(page, "clerk")).toContainText("Looks orders up");
  await expectAccessible(page);

  pawl.model = ({ text, tools }) => ({ text: `${text.includes("Be brief.")} ${tools.filter((tool) => tool.startsWith("shop"))}` });
  await pawl.publish("ask", "name: ask\nsteps:\n  answer: {agent: Answer., use: clerk}\n");
  expect((await pawl.run("ask")).answer).toMatch(/^true shop.+get_order$/);

  await pawl.publish("a-caller", "name: a-caller\nsteps:\n  call: {action: workflow.ask}\n");
  await press(page, "clerk");
  await complete(page, "Save", { Instruction: "Be short." });
  await visit(page, "Workflows");
  await expect(row(page, "a-caller")).toContainText("Outdated");
  await press(page, "Republish…");
  await expect(page.getByRole("dialog").getByRole("listitem")).toHaveText([/^ask becomes version 2/, /^a-caller.*clerk, which ask uses/]);
  await expectAccessible(page);
  await complete(page, "Republish 2 workflows");
  await expect(page.getByText("Outdated", { exact: true })).toHaveCount(0);
  pawl.model = ({ text }) => ({ text: String(text.includes("Be short.")) });
  expect(JSON.stringify(await pawl.run("a-caller"))).toContain('"answer":"true"');
  await act(page, "ask", "Deactivate");
  await expect(page.getByRole("dialog")).toContainText("It is called by a-caller");
});

import { expect, expectUsable, phone, test } from "./harness";
import { press } from "./screens";

const enquiry = `
description: Tell us what you need, and we will write back.
fields:
  email: {type: text, description: Where we can reach you}
  message: text
  budget: {type: number, description: In euros}
  needed_by: {type: date, optional: true}
  size: {type: choice, options: [small, large]}
  colours: {type: choice, options: [red, blue], collect: true, optional: true}
  drawing: {type: file, optional: true}
  newsletter: {type: boolean, default: false}
trigger: {type: form, form: [email, message, budget, needed_by, size, colours, drawing, newsletter]}
steps: {done: {wait: 0}}
`;

for (const javaScriptEnabled of [false, true]) {
  test(`a public form is mended and sent from a phone, ${javaScriptEnabled ? "with" : "without"} JavaScript`, async ({ pawl, newPage }) => {
    await pawl.publish("enquiry", enquiry);
    const page = await newPage({ ...phone, javaScriptEnabled });
    const check = () => javaScriptEnabled && expectUsable(page); // axe is a script
    await page.goto("/forms/enquiry");
    await check();
    await page.getByLabel("Email").fill("purchasing@example.com");
    await page.getByLabel("Message").fill("Mugs,\nwith our logo.");
    await page.getByLabel("Budget").fill("1,234");
    await page.getByLabel("Needed by").fill("2027-03-01");
    await page.getByLabel("Size").selectOption("large");
    await page.getByLabel("blue").check();
    await page.getByLabel("Newsletter").check();
    await press(page, "Send");
    await expect(page.getByRole("alert")).toContainText("ambiguous");
    await check();

    await page.getByLabel("Budget").fill("9007199254740993");
    await page.getByLabel("Drawing").setInputFiles({ name: "größe.txt", mimeType: "text/plain", buffer: Buffer.from("A mug") });
    await page.getByRole("button", { name: "Send" }).click();
    await expect(page.getByRole("status")).toContainText("Thank you");
    await page.reload();
    await check();

    const { runs } = await pawl.api<{ runs: { id: string }[] }>("GET /runs?field=budget=9007199254740993");
    expect(runs).toHaveLength(1);
    expect(await pawl.api(`GET /runs/${runs[0]?.id}`)).toMatchObject({
      fields: {
        message: "Mugs,\nwith our logo.",
        needed_by: "2027-03-01",
        size: "large",
        colours: ["blue"],
        newsletter: true,
        drawing: { name: "größe.txt" },
      },
    });
  });
}

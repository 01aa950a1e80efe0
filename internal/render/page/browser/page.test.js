// Drives pages that the real fgc wrote, in headless Chromium. FGC and CHROMIUM name the programs.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const dir = mkdtempSync(join(tmpdir(), "fgc-page-"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(async () => {
  await browser.close();
  rmSync(dir, { recursive: true });
});

function model(text) {
  writeFileSync(join(dir, "model.flow"), text);
  return join(dir, "model.flow");
}

const example = (name) => `../../../../examples/${name}.flow`;

async function open(t, args, options = {}) {
  const file = join(dir, "page.html");
  const ran = spawnSync(process.env.FGC, [...args, "--html", file], { encoding: "utf8" });
  assert.ok(ran.status <= 1, ran.stderr);
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
  const trouble = [];
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("console", (message) => trouble.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || trouble.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  t.after(async () => {
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${t.name}.png`) });
    await page.close();
    assert.deepEqual(trouble, []);
  });
  return page;
}

const texts = (page, selector) => page.locator(selector).allTextContents();

test("steps", async (t) => {
  const page = await open(t, ["run", example("webhook")]);
  assert.deepEqual(await texts(page, ".titles span"), ["", "Pay#1", "Pay#2"]);
  assert.deepEqual(await texts(page, "#state td"), ["{}", "{Order1: 0, Order2: 0}"]);
  await page.keyboard.press("End");
  assert.deepEqual(await texts(page, "#state .changed td"), ["{Order1: 2, Order2: 0}"]);
  await page.keyboard.press("ArrowUp");
  assert.deepEqual(await texts(page, "#position"), ["Step 5 of 6"]);
  assert.deepEqual(await texts(page, "#state .changed td"), ["{Order1: 1, Order2: 0}"]);
  assert.deepEqual(await texts(page, ".line.current"), ["    Charge(o)"]);
  assert.deepEqual(await texts(page, ".call.taken"), ["IsNew3, 4", "Charge5, 6"]);
});

test("cycle", async (t) => {
  const page = await open(t, ["run", example("agent"), "-D", "Plan=ToolRefuses"], { colorScheme: "dark" });
  const loop = await texts(page, ".cycle .number");
  assert.deepEqual(await texts(page, ".ring text"), loop);
  await page.keyboard.press("End");
  await page.keyboard.press("j");
  assert.deepEqual(await texts(page, ".ring .current"), [loop[0]]);
});

test("narrow", async (t) => {
  const page = await open(t, ["run", example("lease")], { viewport: { width: 380, height: 760 } });
  await page.keyboard.press("End");
  await page.click("#back");
  assert.deepEqual(await texts(page, "#position"), ["Step 6 of 7"]);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380);
  assert.equal(await page.locator("main").evaluate((main) => main.scrollWidth), 380);
});

test("audit", async (t) => {
  const page = await open(t, ["audit", example("saga"), "-D", "Plan=Tombstone"]);
  assert.match(await page.textContent("main"), /Mutation.*NoLeakedStock.*about the model only/s);
});

test("coverage", async (t) => {
  const source = "state { n: 0..3 }\naction A() {\n  n = 1\n  if n == 3 {\n    n = 0\n  }\n}\ninvariant I: n < 2";
  const page = await open(t, ["run", model(source)]);
  assert.deepEqual(await texts(page, ".line.reached"), ["  n = 1"]);
  assert.deepEqual(await texts(page, ".line.unreached"), ["  if n == 3 {", "    n = 0"]);
});

test("text", async (t) => {
  const markup = "</script></pre><img src=x onerror=alert(1)>'&amp;";
  const source = `// ${markup}\naction A() { assert false, "${markup}" }\nintent { assume "${markup}" }`;
  const page = await open(t, ["run", model(source)]);
  assert.equal(await page.locator("img").count(), 0);
  for (const part of [".story h2", ".scope", ".line"]) assert.ok((await texts(page, part))[0].includes(markup), part);
});

test("long", async (t) => {
  const source = "state { n: 0..500 }\nblock Up() { n += 1 }\nflow F() concurrency 1 { Up() }\ninvariant I: n < 500";
  const page = await open(t, ["run", model(source)]);
  assert.deepEqual(await texts(page, ".titles span"), ["", "F"]);
  await page.keyboard.press("End");
  await page.keyboard.press("k");
  assert.deepEqual(await texts(page, "#position, #state td"), ["Step 999 of 1000", "499"]);
  const perStep = await page.evaluate(() => {
    const start = performance.now();
    for (let i = 0; i < 100; i++) document.getElementById("back").click();
    return (performance.now() - start) / 100;
  });
  t.diagnostic(`${perStep.toFixed(2)} ms a step`);
});

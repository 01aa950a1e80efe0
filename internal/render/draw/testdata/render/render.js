// Renders each Mermaid file with the real Mermaid in Chromium, and writes the text that a reader sees to FILE.txt.
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

/**
 * Runs in the page.
 * @param {string} source
 * @returns {Promise<string>}
 */
async function visibleText(source) {
  /** @type {import("mermaid").Mermaid} */
  const mermaid = Reflect.get(globalThis, "mermaid");
  document.body.innerHTML = (await mermaid.render("diagram", source)).svg;
  const markup = document.body.querySelector("a, b, i, em, strong, code, img, li, math, script");
  if (markup) throw new Error(`text became markup: ${markup.outerHTML}`);
  return document.body.textContent ?? "";
}

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
const page = await browser.newPage({ offline: true });
await page.addScriptTag({ path: fileURLToPath(import.meta.resolve("mermaid/dist/mermaid.min.js")) });
for (const file of process.argv.slice(2)) {
  try {
    writeFileSync(`${file}.txt`, await page.evaluate(visibleText, readFileSync(file, "utf8")));
  } catch (error) {
    console.error(`${file}: ${error}`);
    process.exitCode = 1;
  }
}
await browser.close();

/**
 * @typedef {object} Story
 * @property {HTMLElement} element
 * @property {HTMLElement[]} steps
 * @property {number} cycleStart the index of the cycle's first step, or -1
 * @property {[string, string][]} start each field's name and first value
 * @property {Record<number, string>[]} writes for each step, the fields that it changes
 */

/** @param {string} id @returns {HTMLElement} */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {ParentNode} parent @param {string} selector @returns {HTMLElement[]} */
function all(parent, selector) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/** @param {HTMLElement} element @returns {Story} */
function readStory(element) {
  const steps = all(element, ".step");
  return {
    element,
    steps,
    cycleStart: steps.findIndex((step) => step.closest(".cycle")),
    start: JSON.parse(element.dataset.start ?? ""),
    writes: steps.map((step) => JSON.parse(step.dataset.writes ?? "")),
  };
}

const stories = all(document, ".story[data-start]").map(readStory);
let story = stories[0];
/** How many of the story's steps have been taken. */
let taken = 0;
/** @type {Element[]} */
let lit = [];

function showState() {
  const values = story.start.map(([, value]) => value);
  for (const writes of story.writes.slice(0, taken)) Object.assign(values, writes);
  const changed = story.writes[taken - 1] ?? {};
  const rows = story.start.map(([name], field) => {
    const row = document.createElement("tr");
    row.appendChild(document.createElement("th")).textContent = name;
    row.insertCell().textContent = values[field];
    row.classList.toggle("changed", field in changed);
    return row;
  });
  all(byId("state"), "tbody")[0].replaceChildren(...rows);
  rows.find((row) => row.className)?.scrollIntoView({ block: "nearest" });
}

/** @param {Story} next @param {number} count */
function show(next, count) {
  story = next;
  taken = Math.max(0, Math.min(count, story.steps.length));
  for (const element of lit) element.classList.remove("current");
  lit = [];
  const step = story.steps[taken - 1];
  const last = story.steps.at(-1)?.dataset.number ?? 0;
  byId("position").textContent = step ? `Step ${step.dataset.number} of ${last}` : "Initial state";
  if (step) {
    const { line, number } = step.dataset;
    lit = [step, ...all(story.element, `.ring [data-number="${number}"], .call > [data-line="${line}"]`)];
    if (line) {
      lit.push(byId(line));
      byId("source").scrollTop = byId(line).offsetTop - byId("source").clientHeight / 2;
    }
    for (const element of lit) element.classList.add("current");
  }
  showState();
}

/** @param {Story} next @param {number} count */
function go(next, count) {
  show(next, count);
  (story.steps[taken - 1]?.lastElementChild ?? story.element.firstElementChild)?.scrollIntoView({
    block: "nearest",
    inline: "nearest",
  });
}

function back() {
  go(story, taken - 1);
}

function forth() {
  go(story, taken === story.steps.length && story.cycleStart >= 0 ? story.cycleStart + 1 : taken + 1);
}

/** @param {number} by */
function otherStory(by) {
  go(stories[(stories.indexOf(story) + by + stories.length) % stories.length], 0);
}

/** @type {Record<string, () => void>} */
const keys = {
  ArrowUp: back,
  ArrowLeft: back,
  k: back,
  ArrowDown: forth,
  ArrowRight: forth,
  j: forth,
  Home: () => go(story, 0),
  End: () => go(story, story.steps.length),
  n: () => otherStory(1),
  p: () => otherStory(-1),
};

if (story) {
  byId("stepper").hidden = false;
  byId("back").addEventListener("click", back);
  byId("forth").addEventListener("click", forth);
  document.addEventListener("keydown", (event) => {
    if (event.key in keys && !event.altKey && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      keys[event.key]();
    }
  });
  for (const each of stories) {
    each.steps.forEach((step, index) => {
      step.addEventListener("click", () => show(each, index + 1));
    });
  }
  show(story, 0);
}

// Takes a reviewer's steps. A pair stays on the page until the server has its decision on disk.

import { byId, draw } from "/view.js";

const KEYS = { s: "same", d: "different", k: "skip", u: "undo", r: "again" };
const DONE = { same: "Saved as the same", different: "Saved as different", skip: "Skipped" };
const NOT_SAVED = {
  known: "Decisions made elsewhere already say that.",
  opposed: "Not saved: decisions made elsewhere say the opposite.",
};

let pair = null;
let skipped = [];
const steps = []; // this tab's own, for undoing

const ACTIONS = {
  same: () => decide("same"),
  different: () => decide("different"),
  async skip() {
    const ids = shownIds();
    await step(null, [...skipped, ids]);
    remember("skip", ids);
  },
  async undo() {
    const { action, ids } = steps.at(-1);
    await step(action === "skip" ? null : { action: "undo", ids }, skipped.filter((it) => it !== ids));
    steps.pop();
    tell(`Undone: ${named(ids)}.`);
  },
  async again() {
    await step(null, []);
    tell("");
  },
};

async function decide(action) {
  const ids = shownIds();
  const outcome = await step({ action, ids }, skipped);
  if (outcome === "saved") remember(action, ids);
  else tell(NOT_SAVED[outcome], outcome === "opposed");
}

function remember(action, ids) {
  steps.push({ action, ids });
  tell(`${DONE[action]}: ${named(ids)}.`);
}

async function step(change, skipping) {
  // The token is in the link's fragment, which a browser never sends by itself.
  const headers = { authorization: `Bearer ${location.hash.slice(1)}`, "content-type": "application/json" };
  const body = JSON.stringify({ change, skipped: skipping });
  const reply = await fetch("/step", { method: "POST", headers, body }).catch(() => {
    throw new Error("samewise review does not answer. Start it again and open its new link to resume.");
  });
  if (reply.status === 401) throw new Error("Open the whole link that samewise review printed when it last started.");
  const status = await reply.json();
  if (!reply.ok) throw new Error(`That did not go through: ${status.error.message}.`);
  [pair, skipped] = [status.pair, skipping];
  draw(status);
  return status.outcome;
}

/** One at a time: a key pressed meanwhile would decide a pair that nobody has seen. */
async function perform(action) {
  document.body.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    tell(error.message, true);
  }
  for (const id of ["same", "different", "skip"]) byId(id).disabled = !pair;
  byId("undo").disabled = !steps.length;
  document.body.ariaBusy = "false";
}

function tell(message, isFault = false) {
  byId("notice").textContent = message;
  byId("notice").className = isFault ? "fault" : "";
}

const shownIds = () => [pair.left.id, pair.right.id];
const named = (ids) => ids.map((id) => `\u2068${id}\u2069`).join(" and ");

for (const [id, action] of Object.entries(ACTIONS)) {
  byId(id).addEventListener("click", (event) => {
    if (document.body.ariaBusy === "false" && event.detail < 2) perform(action);
  });
}

addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault();
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  // A keyboard for another script has the same keys under other letters.
  const letter = /^[ -~]$/.test(event.key) ? event.key : event.code.replace("Key", "");
  const button = byId(KEYS[letter.toLowerCase()]);
  if (button && !button.hidden) button.click();
});
addEventListener("hashchange", () => location.reload());

perform(() => step(null, []));

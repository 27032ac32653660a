// Draws a review's status. Values reach the page only as text nodes.

import { differences, folded } from "/differences.js";

const SIDES = ["left", "right"];
const LEAST_FULL_BAR = 12; // bits

export const byId = (id) => document.getElementById(id);

export function draw({ same, different, open, pair }) {
  const decided = ` · ${count(same)} same · ${count(different)} different`;
  byId("counts").replaceChildren(element("b", "", `${count(open)} to go`), decided);
  byId("progress").value = open ? 1 - open / (same + different + open) : 1;
  byId("pair").hidden = !pair;
  byId("end").hidden = Boolean(pair);
  byId("again").hidden = Boolean(pair) || !open;
  byId("end-title").textContent = open ? `Only skipped pairs are left: ${count(open)}` : "Nothing is left to review";
  if (!pair) return;
  byId("why").textContent = pair.why;
  byId("score").textContent = pair.matchscore;
  drawFields(pair);
  drawEvidence(pair.comparisons);
  drawOthers(pair);
  scrollTo(0, 0);
}

function drawFields(pair) {
  const headings = SIDES.map((side) => {
    const { id, cluster_size: size } = pair[side];
    const company = size > 1 ? `one of ${count(size)} records` : "on its own";
    return heading("col", element("bdi", "id", id), element("small", "", company));
  });
  const rows = pair.fields.flatMap((name, at) => {
    const values = SIDES.map((side) => pair[side].values[at]);
    const filled = values.filter((it) => it.trim()).length;
    if (!filled) return [];
    const isCompared = filled === 2 && !pair.uncompared.includes(name);
    const kind = !isCompared ? "one-sided" : folded(values[0]) === folded(values[1]) ? "agrees" : "differs";
    const parts = kind === "differs" ? differences(...values) : values.map((text) => [{ text }]);
    const contents = parts.map((it, side) => (values[side].trim() ? marked(it) : element("i", "", "blank")));
    const cells = contents.map((it) => element("td", "", it));
    return [element("tr", kind, heading("row", isolated(name)), ...cells)];
  });
  const head = element("thead", "", element("tr", "", element("td"), ...headings));
  byId("fields").replaceChildren(head, element("tbody", "", ...rows));
}

function drawEvidence(comparisons) {
  const isSilent = (it) => it.category === "No data" && !it.evidence;
  const found = comparisons.filter((it) => !isSilent(it));
  const fullBar = Math.max(LEAST_FULL_BAR, ...found.map((it) => Math.abs(it.evidence)));
  const items = found.map(({ label, rule, evidence }) => {
    const bar = element("span", "bar");
    bar.style.width = `${(50 * Math.abs(evidence)) / fullBar}%`;
    const bits = `${evidence < 0 ? "−" : "+"}${Math.abs(evidence).toFixed(1)} bits`;
    const parts = [element("span", "bits", bits), element("span", "rule", rule), element("span", "scale", bar)];
    return element("li", evidence < 0 ? "against" : "for", element("b", "", subject(label)), ...parts);
  });
  byId("comparisons").replaceChildren(...items);
  const silent = comparisons.filter(isSilent).map((it) => subject(it.label));
  byId("no-data").textContent = silent.length ? `Nothing to compare: ${silent.join(", ")}.` : "";
}

function drawOthers(pair) {
  const ends = SIDES.map((side) => pair[side]).filter((end) => end.others.length);
  byId("others").hidden = !ends.length;
  const records = ends.flatMap((end) => end.others);
  const shown = [...pair.fields.keys()].filter((at) => records.some(({ values }) => values[at].trim()));
  const names = shown.map((at) => heading("col", isolated(pair.fields[at])));
  const bodies = ends.map((end) => {
    const rows = end.others.map(({ id, values }) => {
      const cells = shown.map((at) => element("td", "", isolated(values[at])));
      return element("tr", "", heading("row", isolated(id)), ...cells);
    });
    const unseen = end.cluster_size - 1 - end.others.length;
    const more = unseen ? [element("br"), `and ${count(unseen)} more`] : [];
    const owner = heading("rowgroup", "With ", element("bdi", "id", end.id), ...more);
    rows[0].prepend(Object.assign(owner, { rowSpan: rows.length }));
    return element("tbody", "", ...rows);
  });
  const head = element("thead", "", element("tr", "", element("td"), element("td"), ...names));
  byId("other-records").replaceChildren(head, ...bodies);
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const heading = (scope, ...children) => Object.assign(element("th", "", ...children), { scope });
const isolated = (text) => element("bdi", "", text);
const marked = (parts) => element("bdi", "", ...parts.map((it) => (it.differs ? element("mark", "", it.text) : it.text)));
const subject = (label) => label.replace(/^./, (it) => it.toUpperCase());
const count = (number) => number.toLocaleString("en");

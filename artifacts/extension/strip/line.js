// Drawing the strip's one line.

import { button, byId, element, say } from "../shared/dom.js";
import { t } from "../shared/i18n.js";
import { fillProjects } from "../shared/projects.js";

/** @typedef {{listed: Project[], filed?: Project | null}} Filing */
/**
 * @typedef {object} Actions
 * @property {(row: Recallable) => unknown} add
 * @property {(row: Recallable) => void} remove
 * @property {(project: Project | null) => unknown} file
 * @property {(project: Project) => unknown} accept files the chat under the one that is proposed
 */

/** @type {Record<string, string>} */
const MARKS = { passage: "passage", outdated: "outdated" };
/** By part of the line. @type {Map<string, string>} */
const drawnFrom = new Map();

/** A saved answer may be offered in several passages. @param {Recallable} row */
export function keyOf({ ref, offset }) {
  return `${ref} ${offset ?? ""}`;
}

/** @param {Preview | null} recalled @param {Filing | undefined} filing @param {Actions} actions */
export function drawLine(recalled, filing, actions) {
  const { items = [], offers = [], project = null, namedProject, leftOut } = recalled ?? {};
  byId("line").hidden = !(items.length || offers.length || project || namedProject);
  // Drawing the same again could close the list of projects, or swallow a click.
  const focused = document.activeElement?.id;
  if (isNews("memories", [items, offers, leftOut])) drawMemories(items, offers, leftOut, actions);
  if (isNews("project", [project, namedProject, filing])) {
    drawProject(project, namedProject, filing, actions);
  }
  if (focused && document.hasFocus()) byId(focused)?.focus();
}

/** @param {string} part @param {unknown} state */
function isNews(part, state) {
  const earlier = drawnFrom.get(part);
  drawnFrom.set(part, JSON.stringify(state));
  return drawnFrom.get(part) !== earlier;
}

/** @param {Recallable[]} items @param {Recallable[]} offers @param {number | undefined} leftOut
 * @param {Actions} actions */
function drawMemories(items, offers, leftOut, { add, remove }) {
  byId("line").title = t("stripKeys");
  say("going-label", items.length ? t("stripGoing", items.length) : "");
  say("offers-label", offers.length ? t("stripOffers", offers.length) : "");
  say("left-out", leftOut ? t("addedLeftOut", leftOut) : "");
  byId("going").replaceChildren(...items.map((row) => memory(row, t("stripRemove"), remove)));
  byId("offers").replaceChildren(...offers.map((row) => memory(row, t("stripAdd"), add)));
}

/** @param {Project | null} project in force @param {Project | null | undefined} named
 * @param {Filing | undefined} filing @param {Actions} actions */
function drawProject(project, named, filing, { file, accept }) {
  const listed = filing?.listed ?? [];
  fillProjects(byId("project"), listed, project);
  byId("project").onchange = () => {
    drawnFrom.delete("project");
    file(listed.find(({ id }) => id === byId("project").value) ?? null);
  };
  const proposed = filing && [named, project].find((it) => it && it.id !== filing.filed?.id);
  const label = proposed?.id === project?.id ? t("fileHere") : t("fileUnder", proposed?.name ?? "");
  byId("file-here").replaceChildren(
    ...(proposed ? [button(label, "quiet", () => accept(proposed))] : []),
  );
}

/** @param {Recallable} row @param {string} verb @param {(row: Recallable) => unknown} action */
function memory(row, verb, action) {
  const mark = row.private ? "private" : MARKS[row.reason];
  const text = row.preview + (row.partial ? "…" : "");
  const origin = [row.pool, row.key].filter(Boolean).join(" › ");
  const made = button("", `memory ${mark ?? ""}`, () => action(row));
  if (mark) made.append(element("b", {}, t(mark)));
  made.append(element("span", {}, text));
  return Object.assign(made, {
    id: keyOf(row),
    title: `${origin}\n${text}\n\n${verb}`,
    ariaLabel: [verb, mark && t(mark), text].filter(Boolean).join(": "),
  });
}

/** @param {number} step 0 goes to the first control, unless one has the focus */
export function moveFocus(step) {
  const controls = [...byId("line").querySelectorAll("button, select")];
  const index = controls.indexOf(document.activeElement);
  // A click brings the focus too, and must not move what it is aimed at.
  controls.at(index < 0 ? 0 : (index + step) % controls.length)?.focus({ preventScroll: !step });
}

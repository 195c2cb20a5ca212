// The list from which the user chooses a project.

import { element } from "./dom.js";
import { t } from "./i18n.js";
import { api } from "./messages.js";

/** No pool's id has a line break. */
const NEW = "\n";

/** @returns {Promise<Project[]>} */
export async function listProjects() {
  return (await api("GET", "/pools?kind=project")).items;
}

/** @param {string} conversation @returns {Promise<Project | null>} */
export async function projectOf(conversation) {
  const pool = await api("GET", `/chats/${encodeURIComponent(conversation)}/pool`);
  return pool.kind === "project" ? pool : null;
}

/** @param {HTMLSelectElement} select @param {Project[]} projects @param {Project | null} chosen */
export function fillProjects(select, projects, chosen) {
  const isListed = !chosen || projects.some(({ id }) => id === chosen.id);
  select.replaceChildren(
    element("option", { value: "" }, t("noProject")),
    ...(isListed ? projects : [chosen, ...projects]).map(({ id, name }) =>
      element("option", { value: id }, name),
    ),
  );
  select.value = chosen?.id ?? "";
}

/** End the list with "New project…", which uncovers a box for its name.
 * @param {HTMLSelectElement} select @param {HTMLInputElement} name */
export function offerNewProject(select, name) {
  select.append(element("option", { value: NEW }, t("newProject")));
  name.hidden = name.disabled = true;
  select.oninput = () => {
    name.hidden = name.disabled = select.value !== NEW;
    if (!name.hidden) name.focus();
  };
}

/** An id, a new name, or "" for none. @param {HTMLSelectElement} select @param {HTMLInputElement} name */
export function chosenProject(select, name) {
  return select.value === NEW ? name.value.trim() : select.value;
}

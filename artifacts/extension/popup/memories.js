import { attempt, button, byId, element, say } from "../shared/dom.js";
import { t } from "../shared/i18n.js";
import { api, askTab, Failure } from "../shared/messages.js";
import { listDrafts } from "../shared/storage.js";

const PAGE_CHARS = 4000;

/** The newest memories, or those that match. @param {number} [chatTab] where "Insert" writes */
export function showMemories(chatTab) {
  /** Adds a page to the list, which `offset` 0 starts anew. */
  async function search(offset = 0) {
    const query = byId("query").value;
    const asked = new URLSearchParams({ query, offset: String(offset) });
    /** @type {{items: Row[], total: number, nextOffset: number | null}} */
    const { items, total, nextOffset } = await api("GET", `/entries?${asked}`);
    if (query !== byId("query").value) return;
    const earlier = [...byId("entries").children].slice(0, offset);
    byId("entries").replaceChildren(...earlier, ...items.map((row) => entryItem(row, chatTab)));
    say("no-entries", total ? "" : t(query.trim() ? "noMatches" : "noMemories"));
    say("more", nextOffset === null ? "" : t("showMore", nextOffset, total));
    byId("more").onclick = () => attempt(() => search(nextOffset ?? 0));
    if (offset) byId("entries").children[offset]?.scrollIntoView();
  }
  byId("query").oninput = () => attempt(search);
  return search();
}

/** @param {Row} row @param {number} [chatTab] */
function entryItem(row, chatTab) {
  const notes = [
    row.kind === "artifact" && t("artifact"),
    row.private && t("private"),
    row.injectionPolicy === "project" && t("thisProject"),
    row.injectionPolicy === "universal" && t("universal"),
    row.pool,
  ];
  const insertButton = button(t("insert"), "", () =>
    attempt(async () => {
      await insert(row, chatTab ?? chrome.tabs.TAB_ID_NONE);
      insertButton.textContent = t("inserted");
    }),
  );
  return element(
    "li",
    { className: "line" },
    element(
      "span",
      {},
      element(
        "span",
        { className: "heading" },
        row.key && element("b", {}, row.key),
        element("small", {}, notes.filter(Boolean).join(" · ")),
      ),
      element("span", { className: "preview" }, row.preview + (row.partial ? "…" : "")),
    ),
    chatTab !== undefined && insertButton,
  );
}

/** @param {Row} row @param {number} chatTab */
async function insert({ ref, version, kind, key }, chatTab) {
  // "8080" means nothing without "port".
  let text = kind === "fact" && key ? `${key}: ` : "";
  for (let offset = 0; offset !== null; ) {
    const query = `version=${encodeURIComponent(version)}&offset=${offset}&limit=${PAGE_CHARS}`;
    const page = await api("GET", `/entries/${ref}/content?${query}`);
    text += page.content;
    offset = page.nextOffset;
  }
  if (!(await askTab(chatTab, "insert", { text }).catch(() => false))) {
    throw new Failure({ code: "not_inserted", message: t("notInserted") });
  }
}

export async function showDrafts() {
  const drafts = await listDrafts();
  byId("drafts").hidden = !drafts.length;
  byId("draft-list").replaceChildren(
    ...drafts.map(({ id, name }) => {
      const link = { href: `../editor/editor.html?draft=${id}`, target: "_blank" };
      return element("li", {}, element("a", link, name.trim() || t("unnamed")));
    }),
  );
}

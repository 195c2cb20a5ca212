// A page of a memory, drawn by DSH's own Markdown renderer, with nothing fetched.

import { h, React, t, ui } from "./host.js";

// DSH keeps HTML as text, but fetches images, and a model can be tricked into writing one whose
// address leaks data. Every image starts with "![". Parted by this invisible mark, the two are a
// "!" and a link. The mark is then taken out of what was drawn, so that code copies exactly.
const MARK = "\u2063";

/** @param {HTMLElement} root */
function removeMarks(root) {
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node = texts.nextNode(); node; node = texts.nextNode()) {
    if (node.nodeValue?.includes(MARK)) node.nodeValue = node.nodeValue.replaceAll(MARK, "");
  }
}

/** @param {{ text: string }} props */
export function Markdown({ text }) {
  const root = React.useRef(/** @type {HTMLDivElement | null} */ (null));
  React.useLayoutEffect(() => {
    const drawn = /** @type {HTMLDivElement} */ (root.current);
    // Code is drawn a second time once its highlighter has loaded.
    const redraws = new MutationObserver(() => removeMarks(drawn));
    redraws.observe(drawn, { subtree: true, childList: true, characterData: true });
    removeMarks(drawn);
    return () => redraws.disconnect();
  }, []);
  const labels = React.useMemo(
    () => ({
      code: {
        copyLabel: t("copy"),
        copiedLabel: t("copied"),
        toolbarLabels: {
          codeLabel: t("codeBlock.title"),
          wrapLabel: t("codeBlock.wrap"),
          unwrapLabel: t("codeBlock.unwrap"),
        },
      },
      footnotes: t("markdown.footnotes"),
    }),
    [],
  );
  return h(
    "div",
    { ref: root, className: "ecolink-markdown" },
    h(ui.MarkdownText, { text: text.replaceAll("![", `!${MARK}[`), labels }),
  );
}

/**
 * The line that opened a code block which `text` leaves open, or "". The next page is drawn after
 * that line, or its code would show as prose and its prose as code.
 * @param {string} text
 */
export function openFence(text) {
  let open = "";
  let opener = "";
  for (const [line, fence, info] of text.matchAll(/^[ \t]*(`{3,}(?!.*`)|~{3,})(.*)$/gm)) {
    if (!open) [open, opener] = [fence, `${line.trim()}\n`];
    else if (fence.startsWith(open) && !info.trim()) [open, opener] = ["", ""];
  }
  return opener;
}

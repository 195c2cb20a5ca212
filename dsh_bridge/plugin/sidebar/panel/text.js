// A page of a memory, drawn by DSH's own Markdown renderer or as it is, with nothing fetched.

import { h, React, t, ui } from "./host.js";

// DSH keeps HTML as text, but fetches images, and a model can be tricked into writing one whose
// address leaks data. Every image starts with "![". Parted by this invisible mark, the two are a
// "!" and a link. The mark is then taken out of what was drawn, so that code copies exactly.
const MARK = "\u2063";

// Painted over the text, so that what React and DSH drew is left alone.
const MATCHES = new Highlight();
CSS.highlights.set("ecolink-match", MATCHES);

/**
 * @param {{
 *   page: import("./replies.js").ReaderPage, isRendered: boolean, onMatch: (first: Range) => void,
 * }} props
 */
export function Text({ page, isRendered, onMatch }) {
  const root = React.useRef(/** @type {HTMLDivElement | null} */ (null));
  React.useLayoutEffect(() => {
    const drawn = /** @type {HTMLDivElement} */ (root.current);
    /** @type {Range[]} */
    let ranges = [];
    const unpaint = () => {
      for (const range of ranges) MATCHES.delete(range);
    };
    function finish() {
      unpaint();
      if (isRendered) removeMarks(drawn);
      ranges = rangesOf(drawn, page.matches);
      for (const range of ranges) MATCHES.add(range);
    }
    // Code is drawn a second time once its highlighter has loaded.
    const redraws = new MutationObserver(finish);
    redraws.observe(drawn, { subtree: true, childList: true, characterData: true });
    finish();
    if (ranges.length) onMatch(ranges[0]);
    return () => {
      redraws.disconnect();
      unpaint();
    };
  }, [page.content, isRendered]);
  return h(
    "div",
    { ref: root, className: isRendered ? "ecolink-markdown" : "ecolink-source" },
    isRendered ? h(Markdown, { text: page.markdown }) : page.content,
  );
}

/** @param {{ text: string }} props */
function Markdown({ text }) {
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
  return h(ui.MarkdownText, { text: text.replaceAll("![", `!${MARK}[`), labels });
}

/** @param {HTMLElement} root */
function* textsIn(root) {
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) yield/** @type {CharacterData} */ (texts.currentNode);
}

/** @param {HTMLElement} root */
function removeMarks(root) {
  for (const text of textsIn(root)) {
    if (text.data.includes(MARK)) text.data = text.data.replaceAll(MARK, "");
  }
}

/** @param {HTMLElement} root @param {string[]} words as the page spells them */
function rangesOf(root, words) {
  const ranges = [];
  for (const text of textsIn(root)) {
    for (const word of words) {
      for (let at = text.data.indexOf(word); at >= 0; at = text.data.indexOf(word, at + 1)) {
        const range = new Range();
        range.setStart(text, at);
        range.setEnd(text, at + word.length);
        ranges.push(range);
      }
    }
  }
  return ranges;
}

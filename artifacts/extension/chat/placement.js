// Finding room for one line beside the message box, where it covers none of the site's controls.

import { CONTROLS, composerCard, MESSAGE } from "./site.js";

const HEIGHT = 30;
const UNFOLDED_HEIGHT = 290;
const GAP = 3;
const MIN_WIDTH = 240;
/** Beside a narrower box, the line reaches past its end. */
const WANTED_WIDTH = 600;

/** @typedef {{top: number, left: number, width: number, height: number}} Line */

/**
 * Above the box or below it, whichever has more room. Null if neither has enough.
 * @param {Element} box @param {Element} own the line itself, which is in nobody's way
 */
export function freeLineAt(box, own) {
  /** @param {Element} element @param {number} x @param {number} y */
  const showsAt = (element, x, y) =>
    element.contains(document.elementsFromPoint(x, y).find((it) => it !== own) ?? null);

  const card = composerCard(box);
  const { top, bottom, left, right } = card.getBoundingClientRect();
  const isBehindDialog = !showsAt(card, (left + right) / 2, (top + bottom) / 2);
  if (isBehindDialog) return null;

  const end = Math.min(Math.max(right, left + WANTED_WIDTH), document.documentElement.clientWidth);
  // The list of messages, or the whole chat, may take the focus in order to scroll.
  const controls = [...document.querySelectorAll(CONTROLS)].filter(
    (control) => !control.contains(box) && !control.querySelector(MESSAGE),
  );

  /** @param {number} lineTop @returns {Line} */
  function widestAt(lineTop) {
    const taken = controls.flatMap((control) => {
      const rect = control.getBoundingClientRect();
      const [from, to] = [Math.max(rect.top, lineTop), Math.min(rect.bottom, lineTop + HEIGHT)];
      // One that has scrolled out of its list still has a rectangle.
      const isThere =
        from < to && [from + 1, to - 1].some((y) => showsAt(control, rect.x + rect.width / 2, y));
      return isThere ? rect : [];
    });
    return { top: lineTop, height: HEIGHT, ...widestGap(left, end, taken) };
  }

  const [line] = [top - GAP - HEIGHT, bottom + GAP]
    .filter((lineTop) => lineTop >= 0 && lineTop + HEIGHT <= innerHeight)
    .map(widestAt)
    .toSorted((a, b) => b.width - a.width);
  return line?.width >= MIN_WIDTH ? line : null;
}

/** The list that the user has asked for opens away from the box, as a menu does.
 * @param {Line} line @param {Element} box @returns {Line} */
export function unfolded(line, box) {
  const isAbove = line.top < box.getBoundingClientRect().top;
  const height = Math.min(UNFOLDED_HEIGHT, isAbove ? line.top + HEIGHT : innerHeight - line.top);
  return { ...line, height, top: isAbove ? line.top + HEIGHT - height : line.top };
}

/** @param {number} left @param {number} right @param {{left: number, right: number}[]} taken */
export function widestGap(left, right, taken) {
  let widest = { left, width: 0 };
  let from = left;
  for (const next of [...taken.toSorted((a, b) => a.left - b.left), { left: right, right }]) {
    const width = Math.min(next.left, right) - from;
    if (width > widest.width) widest = { left: from, width };
    from = Math.max(from, next.right);
  }
  return widest;
}

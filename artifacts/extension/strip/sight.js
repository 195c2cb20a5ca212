// Whether the user can see the strip. The page could lay a bait over it that lets clicks through.

/** The least that the browser allows. */
const CHECK_INTERVAL_MS = 100;

let isSeen = false;

/** Nothing covers, fades or distorts the frame. Only the browser can tell. */
export function isInPlainSight() {
  return isSeen;
}

/** @param {() => void} onChange */
export function watchSight(onChange) {
  const options = { trackVisibility: true, delay: CHECK_INTERVAL_MS, threshold: 0 };
  new IntersectionObserver((entries) => {
    isSeen = Boolean(entries.at(-1)?.isVisible);
    onChange();
  }, options).observe(document.body);
}

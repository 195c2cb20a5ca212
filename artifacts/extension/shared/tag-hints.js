// Reasons to ask Ecolink, or to keep a response for it. Only Ecolink says what is a tag.

const TAG_NAME = /memory_write/i;
const PIECE = /"(?:v|content)":\s*"((?:[^"\\]|\\.)*)"/g;

/** @param {string} text */
export function mayHoldTags(text) {
  return TAG_NAME.test(text);
}

/** A stream may cut a tag's name between any two of its pieces. @param {string} raw */
export function responseMayHoldTags(raw) {
  return (
    mayHoldTags(raw) || mayHoldTags(Array.from(raw.matchAll(PIECE), ([, text]) => text).join(""))
  );
}

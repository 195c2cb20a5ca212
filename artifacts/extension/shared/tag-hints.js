// Reasons to ask Ecolink, or to keep a response for it. Only Ecolink says what is a tag.

const TAG_NAME = /memory_write/i;
const PIECE = /"(?:v|content)":\s*"((?:[^"\\]|\\.)*)"/g;
/** A history holds the user's messages too, and with them the instruction's example of a tag. */
const OWN_BLOCK = /ecolink-recall(?:[^"\\]|\\.)*?ecolink-recall/g;

/** @param {string} text */
export function mayHoldTags(text) {
  return TAG_NAME.test(text);
}

/** A stream may cut a tag's name between any two of its pieces. @param {string} raw */
export function responseMayHoldTags(raw) {
  const rest = raw.replace(OWN_BLOCK, "");
  const joined = () => Array.from(rest.matchAll(PIECE), ([, text]) => text).join("");
  return mayHoldTags(rest) || mayHoldTags(joined());
}

/**
 * A textarea turns CRLF and CR into LF. This follows the user's edits and puts the source's own
 * line ends back, so that whatever the user did not touch is saved byte for byte.
 */
export class ExactText {
  /** @param {string} source */
  constructor(source) {
    this.source = source;
    this.shown = this.shownAtFirst = source.replace(/\r\n?/g, "\n");
    this.lineEnds = lineEndsOf(source);
  }

  /** @param {string} shown what the textarea now holds */
  edit(shown) {
    const before = this.shown;
    const shorter = Math.min(before.length, shown.length);
    let head = 0;
    while (head < shorter && before[head] === shown[head]) head += 1;
    let tail = 0;
    while (head + tail < shorter && before.at(-1 - tail) === shown.at(-1 - tail)) tail += 1;

    const removed = lineEndsOf(before.slice(head, before.length - tail));
    const first = lineEndsOf(before.slice(0, head)).length;
    // A new line ends as the one above it does.
    const added = lineEndsOf(shown.slice(head, shown.length - tail));
    added.fill(this.lineEnds[first - 1] ?? "\n");
    this.lineEnds =
      shown === this.shownAtFirst
        ? lineEndsOf(this.source)
        : [
            ...this.lineEnds.slice(0, first),
            ...added,
            ...this.lineEnds.slice(first + removed.length),
          ];
    this.shown = shown;
  }

  toString() {
    let line = 0;
    return this.shown.replace(/\n/g, () => this.lineEnds[line++]);
  }
}

/** @param {string} text @returns {string[]} */
function lineEndsOf(text) {
  return text.match(/\r\n?|\n/g) ?? [];
}

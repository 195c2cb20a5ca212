// Any change, in the page or in what Ecolink knows, leads to one redraw before the next frame.

import { isAlive } from "../shared/messages.js";

let draw = () => {};
let isDue = false;

/** @param {() => void} drawer */
export function onRedraw(drawer) {
  draw = drawer;
}

export function redrawSoon() {
  if (isDue) return;
  isDue = true;
  requestAnimationFrame(() => {
    isDue = false;
    // After an update the tab is left as it is, until the user reloads it.
    if (isAlive()) draw();
  });
}

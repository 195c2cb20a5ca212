import { byId } from "../shared/dom.js";

const SCREENS = ["looking", "picker", "form", "done"];

/** @param {string} wanted */
export function showScreen(wanted) {
  for (const screen of SCREENS) byId(screen).hidden = screen !== wanted;
}

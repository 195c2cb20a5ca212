import { say } from "../shared/dom.js";
import { problemOf } from "../shared/messages.js";

/** Do something for the user, and say why if it fails. @param {() => unknown} action */
export async function attempt(action) {
  say("problem");
  try {
    await action();
  } catch (error) {
    say("problem", problemOf(error).message);
  }
}

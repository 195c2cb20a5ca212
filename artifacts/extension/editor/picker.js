// When Ecolink is not sure which answer the page shows, the user picks one and sees its text.

import { button, byId, element, say, showOnly } from "../shared/dom.js";
import { t } from "../shared/i18n.js";

const EXCERPT_CHARS = 400;

/** @param {Pick<Decoded, "answers" | "problem">} lookup @param {(answer: Answer) => void} pick */
export function showPicker({ answers, problem }, pick) {
  say("picker-problem", problem?.message);
  byId("picker-help").hidden = !answers.some((answer) => answer.text);
  byId("answers").replaceChildren(
    ...answers.map((answer, index) => element("li", {}, choice(answer, index + 1, pick))),
  );
  showOnly("picker");
}

/** @param {Answer} answer @param {number} number @param {(answer: Answer) => void} pick */
function choice(answer, number, pick) {
  const { text, problem, current } = answer;
  const notes = [
    t("answerNumber", number),
    text ? t("characters", [...text].length) : t("answerIncomplete"),
    !current && t("otherBranch"),
  ];
  const made = button("", "choice", () => pick(answer));
  made.disabled = !text;
  made.append(
    element("small", {}, notes.filter(Boolean).join(" · ")),
    element("span", {}, text?.slice(0, EXCERPT_CHARS) ?? problem?.message),
  );
  return made;
}

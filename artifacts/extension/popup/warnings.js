import { attempt, button, byId, element } from "../shared/dom.js";
import { t } from "../shared/i18n.js";
import { askWorker } from "../shared/messages.js";
import { readSettings } from "../shared/storage.js";

/** @param {Problem} [outage] why Ecolink does not answer */
export async function showWarnings(outage) {
  const { waiting, refusals, nearlyFull, lost } = await askWorker("outbox");
  const { originalActive } = await readSettings();
  const warnings = [
    outage && banner("warning", outage.message),
    waiting && banner("", t("outboxWaiting", waiting), action("sendNow", "flush")),
    nearlyFull && banner("danger", t("outboxNearlyFull")),
    lost && banner("danger", t("outboxLost", lost), action("gotIt", "forgetLost")),
    refusals.length &&
      banner(
        "warning",
        t("outboxRefused", refusals.length, refusals[0]),
        action("tryAgain", "retryRefused"),
        action("discard", "discardRefused"),
      ),
    originalActive && banner("warning", t("originalActive")),
  ];
  byId("warnings").replaceChildren(...warnings.filter(Boolean));
}

/** @param {string} tone @param {string} text @param {...Node} actions */
function banner(tone, text, ...actions) {
  const className = `banner line ${tone}`;
  return element("div", { className }, element("span", {}, text), ...actions);
}

/** @param {string} label @param {string} request */
function action(label, request) {
  return button(t(label), "quiet", () => attempt(() => askWorker(request)));
}

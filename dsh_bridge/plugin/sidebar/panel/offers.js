// The ways to inject a text, each with the cost that the service quoted for it.

import { Action, Notice } from "./controls.js";
import { useReply, useWriter } from "./hooks.js";
import { h, t, ui } from "./host.js";
import { StatusTag } from "./rows.js";

/** @import { Offer, Quote, Snapshot } from "./replies.js" */

/**
 * @param {{
 *   quote: Quote, kind: string, text: { ref: string, version: string, number: number },
 *   ready: boolean,
 * }} props
 */
export function Offers({ quote, kind, text, ready }) {
  const { budget, totalChars, whole, page, pointer } = quote;
  const { write, busy, failure, retry } = useWriter();
  const snapshots = useReply("state", {}, ["snapshot"]).reply?.snapshots ?? [];
  const paged = page && page.limit < totalChars ? page : undefined;
  // Until DSH has confirmed a click, the queued snapshot is not shown as a success.
  const unconfirmed = busy || failure?.code === "not_saved";

  /**
   * @param {Snapshot["form"]} form
   * @param {Offer} offer
   * @param {string} label
   * @param {{ offset?: number, limit?: number, pointer?: boolean }} range
   * @param {boolean} best
   */
  function line(form, { cost, fits, status }, label, range, best) {
    const queued = snapshots.find(
      (one) =>
        one.status === "pending" &&
        one.form === form &&
        one.entry.ref === text.ref &&
        one.number === text.number &&
        (form !== "page" || one.offset === range.offset),
    );
    const shown = status === "pending" && unconfirmed ? null : status;
    const cancellable = shown === "pending";
    // One button, relabelled, so that the keyboard keeps its place through both states.
    const button = h(
      Action,
      {
        variant: best && !cancellable ? "primary" : "outline",
        "aria-label": cancellable ? undefined : t(`inject.${form}`),
        disabled: busy || !ready || (cancellable ? !queued : !fits),
        onClick(event) {
          // The second click of a double click must not cancel what the first one queued.
          if (event.detail > 1) return;
          if (cancellable) write("cancel", { id: queued?.id });
          else write("inject", { ...text, ...range });
        },
      },
      t(cancellable ? "cancel" : "inject"),
    );
    return h(
      "li",
      { className: fits ? "ecolink-offer" : "ecolink-offer ecolink-over", "data-form": form },
      h(
        "div",
        null,
        h("span", { className: "ecolink-name" }, label),
        h(
          "span",
          { className: "ecolink-cost ecolink-note" },
          h("span", {
            className: "ecolink-meter",
            style: { "--ecolink-share": `${(100 * cost) / budget}%` },
          }),
          t(fits ? "cost" : "cost.over", { cost, budget }),
        ),
      ),
      shown && h(StatusTag, { status: shown }),
      shown !== "admitted" && button,
    );
  }

  return h(
    "section",
    { className: "ecolink-offers", "aria-label": t("offers") },
    h("h3", null, h(ui.IconContextInjectionOutlineRegular, { size: 14 }), t("offers")),
    h(
      "ul",
      { className: "ecolink-list", "aria-live": "polite" },
      line("whole", whole, t("form.whole"), {}, whole.fits),
      paged &&
        line(
          "page",
          paged,
          t("offer.page", { first: paged.offset + 1, last: paged.offset + paged.limit }),
          { offset: paged.offset, limit: paged.limit },
          !whole.fits,
        ),
      // Pointing at a short fact would save nothing.
      (kind === "artifact" || !whole.fits || pointer.status) &&
        line("pointer", pointer, t("offer.pointer"), { pointer: true }, false),
    ),
    failure && h(Notice, { retry: failure.isPassing ? retry : undefined }, failure.message),
    h("p", { className: "ecolink-note" }, t("offers.hint")),
  );
}

// The ways to inject a text, each with the cost that the service quoted for it.

import { Action, Notice } from "./controls.js";
import { useWriter } from "./hooks.js";
import { h, t, ui } from "./host.js";
import { StatusTag, WaitsTag } from "./rows.js";

/**
 * @import { Offer, ReaderPage, Snapshot } from "./replies.js"
 * @typedef {{ ref: string, version: string, number: number }} Text
 */

/**
 * `ready` is false while the page on show is not yet the one that was asked for.
 * @param {{ page: ReaderPage, kind: string, text: Text, ready: boolean }} props
 */
export function Offers({ page: { quote, section }, kind, text, ready }) {
  const { budget, totalChars, whole, page, pointer } = quote;
  const common = { budget, ready };
  return h(
    "section",
    { className: "ecolink-offers", "aria-label": t("offers") },
    h("h3", null, h(ui.IconContextInjectionOutlineRegular, { size: 14 }), t("offers")),
    h(
      "ul",
      { className: "ecolink-list", "aria-live": "polite" },
      h(Line, {
        ...common,
        form: "whole",
        offer: whole,
        label: t("form.whole"),
        click: text,
        best: whole.fits,
      }),
      page &&
        page.limit < totalChars &&
        h(Line, {
          ...common,
          key: page.offset,
          form: "page",
          offer: page,
          label: section
            ? t("offer.section", { title: section })
            : t("offer.page", { first: page.offset + 1, last: page.offset + page.limit }),
          click: { ...text, offset: page.offset, limit: page.limit },
          best: !whole.fits,
        }),
      // Pointing at a short fact would save nothing.
      pointer &&
        (kind === "artifact" || !whole.fits || pointer.status) &&
        h(Line, {
          ...common,
          form: "pointer",
          offer: pointer,
          label: t("offer.pointer"),
          click: { ...text, pointer: true },
        }),
    ),
    h("p", { className: "ecolink-note" }, t("offers.hint")),
  );
}

/**
 * @param {{
 *   form: Snapshot["form"], offer: Offer, label: string, budget: number,
 *   click: Text & { offset?: number, limit?: number, pointer?: boolean },
 *   ready: boolean, best?: boolean,
 * }} props
 */
function Line({ form, offer, label, budget, click, ready, best }) {
  const { cost, fits, waits } = offer;
  const injector = useWriter();
  const canceller = useWriter();
  // The snapshot is in the queue before DSH has confirmed the click. That is not yet a success.
  const unconfirmed = injector.busy || injector.failure?.code === "not_saved";
  const status = offer.status === "pending" && unconfirmed ? null : offer.status;
  const cancellable = status === "pending";
  const { failure, retry } = status ? canceller : injector;
  const isRefused = form === "whole" && failure?.code === "over_budget";
  const sendWhole = () => injector.write("inject", { ...click, overBudget: true });

  // One button, relabelled, so that the keyboard keeps its place through both states.
  const button = h(
    Action,
    {
      variant: best && !cancellable ? "primary" : "outline",
      "aria-label": cancellable ? undefined : t(`inject.${form}`),
      disabled: !ready || injector.busy || canceller.busy,
      onClick() {
        if (cancellable) canceller.write("cancel", { id: offer.snapshot });
        else injector.write("inject", click);
      },
    },
    t(cancellable ? "cancel" : "inject"),
  );
  const meter = h("span", {
    className: fits ? "ecolink-meter" : "ecolink-meter ecolink-over",
    style: { "--ecolink-share": `${(100 * cost) / budget}%` },
  });
  return h(
    "li",
    { "data-form": form },
    h(
      "div",
      { className: "ecolink-offer" },
      h(
        "div",
        null,
        h("span", { className: "ecolink-name ecolink-clipped", title: label }, label),
        h(
          "span",
          { className: "ecolink-cost ecolink-note" },
          meter,
          t(fits ? "cost" : "cost.over", { cost, budget }),
        ),
      ),
      waits && status !== "admitted" && h(WaitsTag),
      status && h(StatusTag, { status }),
      status !== "admitted" && button,
    ),
    isRefused
      ? h(
          Notice,
          { tone: "warning", retry: sendWhole, retryLabel: t("overBudget.send") },
          t("overBudget", { cost, budget }),
        )
      : failure && h(Notice, { retry: failure.isPassing ? retry : undefined }, failure.message),
  );
}

// Small pieces that the views share, made of DSH's own components.

import { Bound, OutageShown } from "./hooks.js";
import { h, React, t, ui } from "./host.js";

/**
 * @import { ReactNode } from "react"
 * @import { ButtonProps, Icon } from "./host-types.js"
 */

/**
 * A small button. It stays focusable while disabled, since a truly disabled one would drop the
 * keyboard's place when, say, the last page is reached. It ignores the second click of a double
 * click, which would land on whatever has taken its place.
 * @param {ButtonProps} props
 */
export function Action({ disabled, onClick, ...props }) {
  return h(ui.Button, {
    size: "sm",
    ...props,
    "aria-disabled": disabled || undefined,
    onClick: (event) => disabled || event.detail > 1 || onClick?.(event),
  });
}

/** @param {{ icon: Icon, label: string, disabled?: boolean, onClick: () => void }} props */
export function IconAction({ icon, label, disabled, onClick }) {
  const button = {
    className: "ecolink-icon",
    "aria-label": label,
    "aria-disabled": disabled || undefined,
    onClick: disabled ? undefined : onClick,
  };
  return h(
    ui.Tooltip,
    { label, side: "bottom", portal: true, delayMs: 400 },
    h(ui.Button, { size: "sm", ...button }, h(icon, { size: 16 })),
  );
}

/**
 * A drop-down choice. The empty id stands for "any", and shows the choice's own name.
 * @param {{
 *   name: string, value: string, options: { id: string, label: string }[], shown?: string,
 *   disabled?: boolean, onChange: (id: string) => void,
 * }} props
 */
export function Choice({ name, value, options, shown, disabled, onChange }) {
  const [open, setOpen] = React.useState(false);
  const chosen = shown ?? options.find((option) => option.id === value)?.label;
  const anchor = h(
    Action,
    {
      className: value && !shown ? "ecolink-choice ecolink-chosen" : "ecolink-choice",
      "aria-label": value ? t("labelled", { name, value: chosen ?? "" }) : name,
      "aria-haspopup": "menu",
      "aria-expanded": open,
      disabled,
      onClick: () => setOpen(!open),
    },
    h("span", { className: "ecolink-clipped" }, (value && chosen) || name),
    h(ui.IconChevronDownOutlineRegular, { size: 12 }),
  );
  return h(ui.Menu, {
    open,
    anchor,
    items: options,
    selectedId: value,
    portal: true,
    listClassName: "ecolink-menu",
    onClose: () => setOpen(false),
    onSelect(id) {
      setOpen(false);
      onChange(id);
    },
  });
}

/** @param {{ label: string, hidden?: boolean, restart?: () => void, previous?: () => void, next?: () => void }} props */
export function Pager({ label, hidden, restart, previous, next }) {
  if (hidden) return null;
  /** @type {(icon: Icon, label: string, go?: () => void) => ReactNode} */
  const arrow = (icon, label, go) =>
    h(IconAction, { icon, label, disabled: !go, onClick: () => go?.() });
  return h(
    "div",
    { className: "ecolink-pager" },
    arrow(ui.IconChevronLeftOutlineRegular, t("page.previous"), previous),
    h("span", { role: "status" }, label),
    arrow(ui.IconChevronRightOutlineRegular, t("page.next"), next),
    restart && h(Action, { className: "ecolink-restart", onClick: restart }, t("page.first")),
  );
}

/** @param {{ tone?: "error" | "warning", retry?: () => void, retryLabel?: string, children?: ReactNode }} props */
export function Notice({ tone = "error", retry, retryLabel = t("retry"), children }) {
  return h(
    "div",
    { className: `ecolink-notice ecolink-${tone}`, role: tone === "error" ? "alert" : "status" },
    h(tone === "error" ? ui.IconWarningOutlineRegular : ui.IconInfoOutlineRegular, { size: 14 }),
    h("p", null, children),
    retry && h(Action, { variant: "outline", onClick: retry }, retryLabel),
  );
}

/**
 * Why something could not be read. An outage is told once, not by every part of the panel.
 * @param {{ failure?: import("./route-client.js").Failure }} props
 */
export function ReadFailure({ failure }) {
  const { feed } = React.useContext(Bound);
  const outageShown = React.useContext(OutageShown);
  if (!failure || (failure.isOutage && outageShown)) return null;
  return h(Notice, { retry: () => feed.announce() }, failure.message);
}

/** @param {{ icon: Icon, title: string, hint?: string, children?: ReactNode }} props */
export function Empty({ icon, title, hint, children }) {
  return h(
    "div",
    { className: "ecolink-empty" },
    h(icon, { size: 32 }),
    h("h3", null, title),
    hint && h("p", null, hint),
    children,
  );
}

export function Loading() {
  return h(
    "div",
    { className: "ecolink-empty ecolink-loading", role: "status", "aria-label": t("loading") },
    h(ui.StateDot, { state: "ongoing" }),
  );
}

/** @param {(string | false | null | undefined)[]} parts */
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/**
 * Whether a key belongs to an input method. Safari ends the composition before the key that
 * ended it arrives, and marks that key with code 229 only.
 * @param {import("react").KeyboardEvent} event
 */
export const isComposing = (event) => event.nativeEvent.isComposing || event.keyCode === 229;

// The parts of DSH's web UI that the panel uses, as they are in 0.2.1-rc.2.

import type * as React from "react";
import type { ComponentProps, FC, ReactElement, ReactNode } from "react";

export type Icon = FC<{ size?: number; className?: string }>;
export type Tone = "outline" | "neutral" | "success" | "info" | "warning" | "danger";
export type ButtonProps = ComponentProps<"button"> & {
  variant?: "primary" | "outline" | "ghost";
  size?: "sm" | "md";
  icon?: ReactNode;
};
export type CommonWord =
  | "back"
  | "cancel"
  | "close"
  | "copied"
  | "copy"
  | "loading"
  | "retry"
  | "save"
  | "markdown.footnotes"
  | `codeBlock.${"title" | "wrap" | "unwrap"}`;

type IconName =
  | "ChevronDown"
  | "ChevronLeft"
  | "ChevronRight"
  | "Close"
  | "ContextInjection"
  | "Database"
  | "Edit"
  | "Info"
  | "Checklist"
  | "Pin"
  | "Search"
  | "Trash"
  | "Warning";

export type Primitives = Record<`Icon${IconName}OutlineRegular`, Icon> & {
  extractMarkdownPlainText(markdown: string): string;
  Button: FC<ButtonProps>;
  Input: FC<ComponentProps<"input"> & { icon?: ReactNode }>;
  MarkdownText: FC<{ text: string; labels: object }>;
  Menu: FC<{
    open: boolean;
    anchor: ReactElement;
    items: { id: string; label: string }[];
    selectedId: string;
    onSelect(id: string): void;
    onClose(): void;
    portal?: boolean;
    compact?: boolean;
    autoFocus?: boolean;
    className?: string;
    listClassName?: string;
  }>;
  Modal: FC<{
    open: boolean;
    title: string;
    description: string;
    closeLabel: string;
    footer: ReactNode;
    onClose(): void;
  }>;
  SegmentedControl: FC<{
    id: string;
    label: string;
    value: string;
    options: { value: string; label: ReactNode }[];
    onChange(value: string): void;
    className?: string;
  }>;
  StateDot: FC<{ state: "ongoing" }>;
  Tag: FC<{ tone?: Tone; children?: ReactNode }>;
  Tooltip: FC<{ label: string; side?: "top" | "bottom"; portal?: boolean; delayMs?: number }>;
};

export interface Require {
  (name: "react"): typeof React;
  (name: "@deepseek-ai/dsh-client-ui-primitives"): Primitives;
}

/** What DSH passes to the body and the title of a sidebar tab. */
export interface TabProps {
  sessionId: string;
  useTabInfo(): { tab: { title: string; visible: boolean } };
}

/** What DSH passes to a notice above the message box. */
export interface DockProps {
  sessionId: string;
  session: { blank: boolean };
  input: { draft: string };
  inputActions: { setDraft(text: string): void };
}

/** A slash command that has just run. */
export interface Ran {
  id: number;
  conversation: string;
  name: string;
  outcome: { kind: "success" | "error"; text: string };
}

type Dispose = () => void;

export interface ClientContext {
  effect(start: () => Dispose): Dispose;
  on(
    event: "command/executed",
    listener: (conversation: string, name: string, outcome: Ran["outcome"]) => void,
  ): Dispose;
  locale: {
    register(namespace: string, tables: Record<"zh" | "en", Record<string, string>>): Dispose;
    bind(namespace: string): (key: string, values?: Record<string, string>) => string;
    getSnapshot(): { active: string };
    subscribe(listener: () => void): Dispose;
  };
  slots: {
    inject(slot: string, fill: () => Dispose): Dispose;
    register(options: { name: string } & Record<string, unknown>, view: FC<never>): Dispose;
  };
  sidebarRight: { openTab(kind: string): void };
  sidebarRightTabs: { register(tab: object): Dispose };
}

declare global {
  interface Window {
    __ModuleLoader__: {
      load(plugin: {
        id: string;
        factory(require: Require): { inject: string[]; apply(ctx: ClientContext): void };
      }): void;
    };
  }
}

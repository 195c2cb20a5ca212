// The service's replies, as far as the panel reads them. /api/v1 describes them in full.

export interface Row {
  ref: string;
  key: string | null;
  pool: string;
  poolId: string;
  private: boolean;
  kind: "fact" | "artifact";
  injectionPolicy: "manual" | "project" | "universal";
  version: string;
  timestamp: string | null;
  chars: number;
  preview: string;
  partial: boolean;
  pinned: boolean;
  archived: boolean;
  matchOffset?: number;
}

export interface Page extends Row {
  number: number;
  content: string;
  offset: number;
  totalChars: number;
  nextOffset: number | null;
}

export interface Listing<Item> {
  total: number;
  nextOffset: number | null;
  items: Item[];
}

export interface Offer {
  cost: number;
  fits: boolean;
  waits: boolean;
  status: "pending" | "admitted" | null;
  snapshot: string | null;
}

export interface Quote {
  budget: number;
  totalChars: number;
  whole: Offer;
  page: (Offer & { offset: number; limit: number }) | null;
  pointer: Offer | null;
}

export interface Section {
  title: string;
  level: number;
  offset: number;
  chars: number;
}

export interface ReaderPage {
  content: string;
  markdown: string;
  offset: number;
  totalChars: number;
  nextOffset: number | null;
  section: string | null;
  matches: string[];
  sources: { index: number; title: string; url: string }[];
  quote: Quote;
}

export interface ReachChoice {
  value: string;
  label: string;
  line: string;
  chosen: boolean;
  available: boolean;
}

export interface Snapshot {
  id: string;
  status: "pending" | "admitted" | "compacted" | "withdrawn";
  form: "whole" | "page" | "pointer";
  opening: boolean;
  number: number;
  offset: number;
  end: number;
  totalChars: number;
  cost: number;
  fits: boolean;
  waits: boolean;
  entry: Row;
  outdated: boolean;
  trashed: boolean;
}

export interface State {
  budget: number;
  opening: "waiting" | "chosen" | "off" | "none" | "failed";
  upcoming: Row[];
  snapshots: Snapshot[];
  leftOut: Listing<Row>;
}

export interface Suggestion {
  id: string;
  key: string | null;
  content: string;
  pool: string;
  timestamp: string | null;
  replaces: (Row & { content: string }) | null;
  overtaken: boolean;
}

export interface Replies {
  status: { readOnly: boolean; program: string };
  search: Listing<Row> & { offset: number };
  pools: { items: { id: string; name: string; kind: "shared" | "project" | "chat" }[] };
  read: Page;
  versions: { items: { number: number; timestamp: string | null; chars: number }[] };
  page: Page;
  outline: { items: Section[] };
  reader: ReaderPage;
  choices: { items: ReachChoice[] };
  classify: object;
  change: Row;
  trash: object;
  suggestions: Listing<Suggestion>;
  accept: Row;
  keep: Row;
  reject: object;
  state: State;
  inject: Snapshot;
  cancel: object;
  stranded: { items: Snapshot[] };
  settleStranded: object;
}

/** A memory to open, and where in it. */
export interface Place {
  ref: string;
  number?: number;
  offset?: number;
  limit?: number;
  /** Without an offset, it opens at the passage that matches this. */
  query?: string;
}

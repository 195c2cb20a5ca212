// The service's replies, as far as the panel reads them. /api/v1 describes them in full.

export interface Row {
  ref: string;
  key: string | null;
  pool: string;
  kind: "fact" | "artifact";
  injectionPolicy: "manual" | "universal";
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
  status: "pending" | "admitted" | null;
}

export interface Quote {
  budget: number;
  totalChars: number;
  whole: Offer;
  page: (Offer & { offset: number; limit: number }) | null;
  pointer: Offer;
}

export interface Snapshot {
  id: string;
  status: "pending" | "admitted" | "compacted";
  form: "whole" | "page" | "pointer";
  opening: boolean;
  number: number;
  offset: number;
  end: number;
  totalChars: number;
  cost: number;
  fits: boolean;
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
  status: { readOnly: boolean };
  search: Listing<Row> & { offset: number };
  pools: { items: { id: string; name: string }[] };
  read: Page;
  versions: { items: { number: number; timestamp: string | null; chars: number }[] };
  page: Page;
  change: Row;
  trash: object;
  suggestions: Listing<Suggestion>;
  accept: Row;
  reject: object;
  state: State;
  quote: Quote;
  inject: Snapshot;
  cancel: object;
}

/** A memory to open, and where in it. */
export interface Place {
  ref: string;
  number?: number;
  offset?: number;
}

// What the extension's parts say to each other, and the fields of Ecolink's replies that they read.

interface Problem {
  code: string;
  message: string;
}

interface Row {
  ref: string;
  key: string | null;
  pool: string;
  kind: "fact" | "artifact";
  injectionPolicy: "manual" | "universal";
  version: string;
  chars: number;
  preview: string;
  partial: boolean;
}

interface Tag {
  markup: string;
  key: string | null;
  content: string;
  status: "remembered" | "waiting" | "dropped" | "skipped" | "ignored";
  entry: Row | null;
  undoable: boolean;
}

interface Answer {
  messageId: number | null;
  parentId: number | null;
  accepted: boolean;
  text: string | null;
  name: string;
  current: boolean;
  problem: Problem | null;
  tags: Tag[];
  wrappers: string[];
}

interface Decoded {
  answers: Answer[];
  match: Answer | null;
  problem: Problem | null;
}

interface Recalled {
  id: string;
  prompt: string;
  block: string;
  items: Row[];
  leftOut: number;
  pools: string[];
  originalActive: boolean;
}

interface RecallRequest {
  conversation: string;
  prompt: string;
  parentMessageId?: number | null;
  editedMessageId?: number;
}

interface Capture {
  kind: "stream" | "history" | "page";
  conversation: string;
  raw: string;
  capturedAt: string;
  /** Of the page's address. */
  path?: string;
  /** The row that a page's text is from. */
  pageMessageId?: number;
  recallId?: string;
  /** The answer that this one was asked to replace. */
  regenerates?: number;
}

/** What the worker tells the chat's tabs once Ecolink has read a capture. */
interface Receipt extends Pick<Capture, "kind" | "conversation" | "capturedAt"> {
  messageId: number | null;
  hasTags: boolean;
  undecoded: boolean;
  /** A history with no messages: the site has drawn the chat from its own cache. */
  isCached: boolean;
}

/** An answer as the page shows it. */
interface ShownAnswer {
  conversation: string;
  pageText: string;
  pageMessageId?: number;
}

/** The result of looking for a shown answer's source. */
interface Lookup extends Decoded {
  source: "stream" | "history";
}

interface Draft {
  id: string;
  conversation: string;
  name: string;
  content: string;
  source: "stream" | "history" | "picked" | "page";
  isEdited?: boolean;
  /** Kept until the name or the text changes, so that a retry cannot save twice. */
  requestId: string;
}

type FromPage =
  | ({ type: "recall"; ticket: string } & RecallRequest)
  | ({ type: "response" } & Capture)
  | { type: "departed"; recallId?: string }
  | { type: "historyRead"; ticket: string; raw: string | null };

type ToPage =
  | { type: "recalled"; ticket: string; recalled: { id: string; prompt: string } | null }
  | { type: "readHistory"; ticket: string; conversation: string };

// biome-ignore lint/suspicious/noExplicitAny: each handler declares the message that it takes
type Handlers = Record<string, (message: any) => unknown>;

interface Navigator {
  userAgentData: { brands: { brand: string }[]; platform: string };
}

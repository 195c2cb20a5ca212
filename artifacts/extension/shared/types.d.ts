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
  injectionPolicy: "manual" | "project" | "universal";
  private: boolean;
  version: string;
  chars: number;
  preview: string;
  partial: boolean;
}

interface Project {
  id: string;
  name: string;
}

/** What names a memory, or a passage of one, to Ecolink's recall. */
interface RecallPick {
  ref: string;
  offset?: number;
  limit?: number;
}

interface Recallable extends Row, RecallPick {
  reason: string;
}

interface Tag {
  markup: string;
  key: string | null;
  content: string;
  status: "remembered" | "outdated" | "waiting" | "dropped" | "skipped" | "ignored";
  entry: Row | null;
  undoable: boolean;
  replaced: string | null;
}

interface Answer {
  messageId: number | null;
  parentId: number | null;
  accepted: boolean;
  text: string | null;
  name: string;
  sources: object[];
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
  items: Recallable[];
  leftOut: number;
  originalActive: boolean;
}

interface Preview extends Recalled {
  offers: Recallable[];
  project: Project | null;
  namedProject: Project | null;
}

interface RecallRequest {
  conversation: string;
  prompt: string;
  parentMessageId?: number | null;
  editedMessageId?: number;
  include?: RecallPick[];
  exclude?: RecallPick[];
  /** The user's say on the project in force. "" lifts the limit. */
  project?: string;
}

/** What the user's switches allow for one message. */
interface Plan {
  recall: boolean;
  harvest: boolean;
  /** Goes with a first message if Ecolink does not answer. */
  instruction: string;
  project?: string;
}

/** What the line under a sent message tells. */
interface Departure {
  block?: string;
  count?: number;
  leftOut?: number;
  wasMissed?: boolean;
  heldBack?: HeldBack;
}

/** The text that says why a pick did not go. */
type HeldBack = "privateHeldBack" | "picksHeldBack";

/** What a tab tells its strip. `id` is empty while the box is. */
interface Typing {
  id: string;
  words: string;
  conversation: string;
  parentMessageId?: number;
  isNew: boolean;
  theme: string;
}

interface StripChoices {
  picks: Recallable[];
  exclude: RecallPick[];
  project?: string;
  shownFor: Pick<Typing, "words" | "conversation" | "parentMessageId">;
  /** The message as the strip shows it, ready to send. */
  prepared?: Recalled;
}

type FromStrip =
  | { type: "choices"; id: string; choices: StripChoices }
  | { type: "unfold"; isUnfolded: boolean }
  | { type: "sight" }
  | { type: "leave" };

/** The tab under the popup. A new chat has no id yet. */
interface OpenChat {
  tabId: number;
  conversation: string;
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
  /** The stream goes on with an earlier answer. */
  continued?: boolean;
  recallId?: string;
  /** The answer that this one is another try at. */
  regenerates?: number;
  /** The answer that the chat no longer shows: regenerated, or to a message since edited. */
  replaces?: number;
}

/** A capture as the hook reports it. */
interface SiteResponse extends Omit<Capture, "recallId" | "replaces"> {
  ticket?: string;
  /** A stream as far as its answer's id. */
  head?: string;
  /** The user's message that this request edited. */
  edits?: number;
}

/** What the worker tells the chat's tabs once Ecolink has read a capture. */
interface Receipt extends Pick<Capture, "kind" | "conversation" | "capturedAt"> {
  messageId: number | null;
  shown: { messageId: number; parentId: number }[];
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
  /** The source text, which edits leave as it is. */
  content: string;
  typed?: string;
  source: "stream" | "history" | "picked" | "page";
  sources?: object[];
  /** An id, a new name, or "" for none. Absent until the user changes it from the chat's. */
  project?: string;
  isPrivate?: boolean;
  /** Kept until the name or the text changes, so that a retry cannot save twice. */
  requestId: string;
}

type FromPage =
  | ({ type: "recall"; ticket: string } & RecallRequest)
  | ({ type: "response" } & SiteResponse)
  | { type: "departed"; ticket?: string; wasRecalled: boolean }
  | { type: "began"; conversation: string; head: string }
  | { type: "historyRead"; ticket: string; raw: string | null };

type ToPage =
  | { type: "recalled"; ticket: string; prompt: string | null }
  | { type: "fallback"; ticket: string; prompt: string }
  | { type: "readHistory"; ticket: string; conversation: string };

// biome-ignore lint/suspicious/noExplicitAny: each handler declares the message that it takes
type Handlers = Record<string, (message: any, sender: chrome.runtime.MessageSender) => unknown>;

interface IntersectionObserverEntry {
  isVisible: boolean;
}

interface Navigator {
  userAgentData: { brands: { brand: string }[]; platform: string };
}

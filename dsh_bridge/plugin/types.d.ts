/** DSH's plugin context. The plugin imports nothing from the host, so it has no types for it. */
// biome-ignore lint/suspicious/noExplicitAny: the host's objects and the service's JSON
export type Untyped = any;
export type Context = Untyped;
export type Session = Untyped;

export type Language = "zh" | "en";

/** Written beside the plugin by `ecolink dsh install`. */
export interface Installation {
  python: string;
  /** The folder that holds Ecolink's packages. */
  code: string;
  home: string;
  /** The SQLite file, or null on PostgreSQL. */
  database: string | null;
  environment: Record<string, string>;
  serviceUrl: string;
  language: Language;
  /** How the user runs Ecolink's commands. */
  program: string;
  instruction: Record<Language, string>;
  tool: { name: string; description: string; parameters: object };
  commands: Record<Language, Command[]>;
}

export interface Command {
  name: string;
  description: string;
  hint: string;
  /** Whether running it twice would differ from running it once. */
  changes: boolean;
}

export interface Outcome {
  kind: "success" | "error";
  text: string;
}

export interface LastCommand {
  line: string;
  outcome: Outcome;
}

export interface Settings {
  enabled: boolean;
  injectEnabled: boolean;
  instructionEnabled: boolean;
  maxInjectionChars: number;
  /** Empty for the installation's own database. */
  poolPath: string;
  serviceUrl: string;
  serviceToken: string;
  serviceAutoStart: boolean;
}

export interface Endpoint {
  url: string;
  token: string;
}

export interface RequestOptions {
  body?: unknown;
  language?: string;
  signal?: AbortSignal;
  /** It changes something, so it must not be repeated. */
  once?: boolean;
}

export interface Reply {
  status: number;
  body: Untyped;
}

/** What the sidebar's route is given. */
export interface Bridge {
  service: import("./service.js").Service;
  lastCommand(sessionId: string): Promise<LastCommand | undefined>;
  /** Report a conversation's log to the service. Never rejects. */
  sync(sessionId: string): Promise<void>;
  setLanguage(language: string): void;
}

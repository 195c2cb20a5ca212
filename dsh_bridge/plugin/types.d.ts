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
  instruction: string;
  tool: { name: string; description: string; parameters: object };
  commands: Record<Language, { name: string; description: string; hint: string }[]>;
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
}

export interface Reply {
  status: number;
  body: Untyped;
}

/** What the sidebar's route is given. `request` and `endpoint` reject with `Unavailable`. */
export interface Bridge {
  /** `path` is under /api/v1. A refusal resolves too. */
  request(method: string, path: string, options?: RequestOptions): Promise<Reply>;
  endpoint(): Promise<Endpoint>;
  /** Hear of a switch between the service and the private read-only one. */
  onChange(listener: () => void): () => void;
  /** Report a conversation's log to the service. Never rejects. */
  sync(sessionId: string): Promise<void>;
  setLanguage(language: string): void;
}

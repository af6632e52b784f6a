// The parts of OpenCode V2's plugin interface that this adapter uses, in its `effect` form.

/** An Effect that gives `Value` when it is run. */
export interface Effect<Value> {
  readonly value?: Value;
}

/** The `effect` package, which the host supplies. */
export interface Effects {
  Effect: Record<string, any>;
  Stream: Record<string, any>;
}

export interface Registration {
  dispose: Effect<void>;
}

type OfSession<Value, More = object> = (input: { sessionID: string } & More) => Effect<Value>;

export interface Context {
  options: unknown;
  location: { directory: string };
  session: {
    hook(name: string, callback: (event: any) => Effect<void>): Effect<Registration>;
    get: OfSession<Session>;
    context: OfSession<Row[]>;
    generate: OfSession<{ text: string }, { prompt: string }>;
    interrupt: OfSession<unknown>;
  };
  generate: { text(input: { prompt: string; model: ModelRef }): Effect<{ text: string }> };
  model: { list(): Effect<{ data: ModelInfo[] }> };
  provider: { list(): Effect<{ data: { id: string; settings?: Settings }[] }> };
  tool: { transform(edit: (tools: { add(tool: object): void }) => void): Effect<Registration> };
  event: { subscribe(input: { types: string[] }): unknown };
  rpc: { register(definition: object, handlers: object): Effect<any> };
  storage: {
    get(key: string): Effect<any>;
    set(key: string, value: unknown): Effect<void>;
    remove(key: string): Effect<void>;
  };
}

export interface Session {
  parentID?: string;
  subpath?: string;
  fork?: { sessionID: string };
}

export interface ModelRef {
  id: string;
  providerID: string;
}

interface Settings {
  baseURL?: string;
  apiKey?: string;
}

export interface ModelInfo extends ModelRef {
  modelID?: string;
  settings?: Settings;
  limit?: { context?: number; input?: number; output?: number };
}

/** A stored message. */
export interface Row {
  id: string;
  type: string;
  status?: string;
  reason?: string;
  snapshot?: { files?: string[] };
  tokens?: unknown;
  model?: ModelRef;
}

/** A message as hooks see it. */
export interface Sent {
  id?: string;
  role: string;
  content: Part[];
  metadata?: object;
}

export interface Part {
  type: string;
  text?: string;
  [other: string]: unknown;
}

/** A message with the tool messages that answer it: the unit that Rust counts in. */
export interface Step {
  messages: Sent[];
  snapshot?: Row["snapshot"];
  /** The session's folder within its repository, from whose root a snapshot names files. */
  subpath?: string;
  tokens?: unknown;
  model?: ModelRef;
}

/** The event of the `context`, `generate` and `compaction` hooks. */
export interface RequestEvent {
  sessionID: string;
  model: ModelRef;
  system: { text: string }[];
  messages: Sent[];
  tools: Record<string, unknown>;
  options: { maxTokens?: number; [other: string]: unknown };
  result?: { summary: string; metadata?: object };
}

export interface HttpEvent {
  sessionID: string;
  kind: string;
  request: Request;
  response: Response;
}

export interface HostEvent {
  type: string;
  data: {
    sessionID: string;
    parentID: string;
    assistantMessageID: string;
    files?: string[];
    tokens?: unknown;
    model?: ModelRef;
  };
}

export interface Hooks {
  prompt: { sessionID: string };
  context: RequestEvent;
  generate: RequestEvent;
  compaction: RequestEvent;
  "http.request": HttpEvent;
  "http.response": HttpEvent;
  retry: { sessionID: string; decision: { retry: boolean; delay?: number } };
  "experimental.idle": { sessionID: string };
}

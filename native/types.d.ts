// Generated from the Rust types: UPDATE_TYPES=1 cargo test declarations

export type JsonValue = unknown;

/** The options as they may be given; each is optional. */
export type GivenOptions = Partial<Omit<Options, "idleThreshold">> & { idleThreshold?: number | false };

/**
 * Every option, with defaults filled in. `docs/options.md` explains each.
 */
export type Options = { enabled: boolean, models: Array<string>, threshold: number, idleThreshold: IdleThreshold, contextLimit: number, keepTokens: number, summaryPrompt: string | null, summaryMaxTokens: number, summaryModel: string | null, verifyModel: string | null, minYield: number, timeoutMs: number, autoResume: boolean, resumePrompt: string, abortOnTrip: boolean, abortSettleMs: number, disablePrune: boolean, debug: boolean, };

/**
 * When to compact between turns.
 */
export type IdleThreshold = "auto" | "off" | number;

/**
 * Whose messages these are.
 */
export type Format = "v1" | "v2";

export type MachineEvent = { "type": "request", setting: Setting, } | { "type": "hostCompaction", setting: Setting, compaction: HostCompaction, } | { "type": "turnEnded" } | { "type": "command", command: Command, } | { "type": "prompt" } | { "type": "interrupted" } | { "type": "refused", message: string, } | { "type": "done" } | { "type": "refreshed", setting: Setting, } | { "type": "fetched", bodies: Array<string | null>, } | { "type": "lookedUp", model: Model | null, } | { "type": "answered", reply: Reply, } | { "type": "failed", message: string, } | { "type": "timedOut" };

export type Action = { "type": "send", view: View | null, 
/**
 * Whether the model is to see the `recall` tool.
 */
offerRecall: boolean, 
/**
 * The output that there is room for, when the host's own figure predates the cut.
 */
outputTokens: number | null, } | { "type": "summarize", handoff: string, } | { "type": "abstain", view: View | null, } | { "type": "show", text: string, } | { "type": "wait", ms: number, } | { "type": "refresh" } | { "type": "stop" } | { "type": "fetch", requests: Array<ServerQuery>, timeoutMs: number, } | { "type": "lookUp", model: string, } | { "type": "ask", request: SideRequest, timeoutMs: number, } | { "type": "askElsewhere", model: string, prompt: string, maxTokens: number, timeoutMs: number, } | { "type": "store", record: JsonValue, } | { "type": "cancel" } | { "type": "retry" } | { "type": "warn", text: string, } | { "type": "log", text: string, } | { "type": "status", status: Status, } | { "type": "report", report: Report, line: string, };

/**
 * What a request is sent to, and with.
 */
export type Setting = { model: Model, 
/**
 * The system prompt and the tool definitions, as far as they are known.
 */
overheadBytes: number, };

/**
 * A model as the host describes it. A limit of 0 is unknown.
 */
export type Model = { 
/**
 * `provider/model`.
 */
id: string, 
/**
 * The name that the server knows it by.
 */
servedAs: string, 
/**
 * Of its endpoint; empty for a provider's built-in one.
 */
hostname: string, context: number, input: number, output: number, 
/**
 * V1's `compaction` config. V2 does not reveal its own.
 */
hostConfig?: HostConfig, };

export type HostConfig = { auto: boolean, reserved: number | null, };

export type HostCompaction = { 
/**
 * The host's size trigger set it off, not the user.
 */
automatic: boolean, 
/**
 * It runs beside a step, so a side request would compete with that step.
 */
background: boolean, };

export type Command = { "name": "compact", focus?: string, } | { "name": "handoff" } | { "name": "status" } | { "name": "undo" };

export type ServerQuery = { 
/**
 * Relative to the base URL.
 */
path: string, 
/**
 * Posted as JSON; null for a GET.
 */
body: JsonValue | null, };

/**
 * The previous request's messages, through `view`, up to `end`; then `turns`.
 */
export type SideRequest = { view: View | null, 
/**
 * One past the newest step.
 */
end: number, 
/**
 * Stands for each result of that step.
 */
placeholder: string, 
/**
 * One more call for that step.
 */
call: SideCall | null, turns: Array<Turn>, maxTokens: number, 
/**
 * Add `enable_thinking: false` to the request's `chat_template_kwargs`.
 */
withoutThinking: boolean, 
/**
 * It stands for the next prompt's request, not the previous one.
 */
isWarmUp: boolean, };

export type SideCall = { id: string, tool: string, input: JsonValue, result: string, };

export type Turn = { "role": "user", text: string, } | { "role": "assistant", text: string, call: SideCall | null, };

/**
 * A model's reply, in the form that the host hands over.
 */
export type Reply = { "form": "message", json: string, finish: string, } | { "form": "text", text: string, body: string, };

export type Status = { compacting: boolean, tokens: number, tripTokens: number, window: number, };

/**
 * What the model is sent in place of the host's list: `handoff` as a user message, then the
 * host's messages from `start` on.
 */
export type View = { handoff: string, start: number, 
/**
 * Messages whose signed reasoning the provider would refuse after the cut.
 */
withoutReasoning: Array<number>, };

/**
 * One compaction, or one decision not to.
 */
export type Report = { atMs: number, cause: Cause, applied: boolean, 
/**
 * Why nothing was applied, or why the handoff has no new note.
 */
reason: string | null, tokensBefore: number, tokensAfter: number, 
/**
 * How long a prompt or a running turn was held up.
 */
waitedMs: number, sideRequests: number, sidePromptTokens: number, sideCachedTokens: number, sideOutputTokens: number, 
/**
 * The likely cause, when the server read the conversation again.
 */
cacheMiss: string | null, 
/**
 * Sentences that the verifier took out of the note.
 */
repaired: number, };

/**
 * What set a compaction off.
 */
export type Cause = "threshold" | "idle" | "command" | "host";

export type Preview = { handoff: string, messages: number, 
/**
 * Estimated, at four bytes a token.
 */
tokensBefore: number, tokensAfter: number, 
/**
 * The newest request, unread results and host instructions come on top of it.
 */
budgetTokens: number, 
/**
 * Whether the saving passes `minYield`.
 */
worthwhile: boolean, 
/**
 * What the verifier took out of the given note.
 */
removed: Array<Finding>, };

/**
 * The ledger, as callers of the native API see it.
 */
export type Facts = { goal: string | null, kind: SessionKind, words: Array<Words>, 
/**
 * By path, relative to the project where the file lies inside it.
 */
files: { [key in string]?: FileFact }, errors: Array<Failure>, commands: Array<CommandFact>, todos: Array<Todo>, skills: Array<string>, subagents: Array<Subagent>, };

export type SessionKind = "implementation" | "debugging" | "review" | "discussion";

export type Words = { text: string, channel: Channel, rank: Rank, 
/**
 * The proposal, question or call that these words answer.
 */
answers: string | null, reference: string, 
/**
 * The index of the message.
 */
at: number, };

export type Channel = "prompt" | "answer" | "refusal";

/**
 * How long a message is kept when there is not room for all.
 */
export type Rank = "acknowledgement" | "plain" | "decision" | "constraint";

export type FileFact = { state: FileState, 
/**
 * The index of the message that last touched the file.
 */
at: number, };

export type FileState = "read" | "changedOnDisk" | "changed" | "deleted" | "restored";

export type Failure = { 
/**
 * The command, or what else failed.
 */
what: string, 
/**
 * The line of output that shows it.
 */
evidence: string, reference: string, 
/**
 * The index of the message with the latest failure.
 */
at: number, attempts: number, status: FailureStatus, 
/**
 * What a success would have been evidence of.
 */
blocks: Array<Achievement>, };

export type FailureStatus = "open" | "retried" | "resolved";

/**
 * What a successful run is evidence of.
 */
export type Achievement = "tests" | "build" | "lint" | "commit" | "push" | "merge" | "pullRequest" | "deploy";

export type CommandFact = { 
/**
 * As typed, without redirections, filters or a leading `cd`.
 */
command: string, 
/**
 * Relative to the project, whose root is "".
 */
folder: string, runs: number, 
/**
 * The index of the message with the latest run.
 */
at: number, 
/**
 * A test, build or lint.
 */
isCheck: boolean, 
/**
 * A `grep` or `find`, whose answer is seldom needed twice.
 */
isSearch: boolean, 
/**
 * The file that it prints, if that is all it does.
 */
shows: string | null, };

export type Todo = { content: string, status: string, };

export type Subagent = { task: string, 
/**
 * The id that resumes it.
 */
session: string | null, 
/**
 * The conclusion of its report, or else its start.
 */
result: string, reference: string, };

export type Finding = { kind: FindingKind, 
/**
 * The sentence at fault, or what is missing.
 */
subject: string, };

export type FindingKind = "missingSection" | "uncoveredFile" | "uncoveredError" | "uncoveredConstraint" | "uncoveredGoal" | "inventedFile" | "contradiction" | "unsupportedSuccess" | "unsupportedAuthority";

/**
 * A note with its unsupported sentences taken out.
 */
export type Repair = { note: string, removed: Array<Finding>, };

/**
 * Where `doctor` runs.
 */
export type Surroundings = { directory: string, home: string, 
/**
 * As Node names it.
 */
platform: string, environment: { [key in string]?: string }, executables: Array<Executable>, 
/**
 * The host that the user named.
 */
host: HostKind | null, };

export type HostKind = "v1" | "v2";

export type Executable = { path: string, 
/**
 * What `--version` printed.
 */
printed: string, };

/**
 * What is at a path or a `file:` URL.
 */
export type Found = { "type": "nothing" } | { "type": "file", text: string, } | { "type": "folder", names: Array<string>, } | { "type": "unreadable", reason: string, };

export type Check = { topic: string, level: Level, text: string, 
/**
 * Null only when the level is `ok`.
 */
fix: string | null, };

export type Level = "ok" | "warning" | "problem";

/**
 * The server that the user named.
 */
export type Target = { baseUrl: string, hostname: string, model: string | null, nowMs: number, };

/**
 * The next request to send.
 */
export type Probe = { query: ServerQuery, 
/**
 * The one that the config has for this same server.
 */
apiKey: string | null, timeoutMs: number, };

/**
 * What came of a probe.
 */
export type Exchange = { "type": "answered", status: number, body: string, firstByteMs: number, totalMs: number, } | { "type": "failed", message: string, } | { "type": "timedOut" };

// The adapter for OpenCode V2: its hooks, wired to the runtime.
import { loadAddon } from "../addon.js";
import { enlist } from "../instances.js";
import { throughView } from "../requests.js";
import { createEngine, Runtime } from "../runtime.js";
import { Service, standIn } from "../tui/service.js";
import { Bridge } from "./bridge.js";
import { serve } from "./channel.js";
import { V2Host } from "./host.js";
import { dialect, fromSteps, toSteps } from "./messages.js";
import { refusalIn } from "./refusal.js";
import { Usage } from "./usage.js";

/** @import { Context, Effects, Hooks, HostEvent, RequestEvent, Step } from "./types.js" */
/** @typedef {{ [Name in keyof Hooks]?: (event: Hooks[Name], signal: AbortSignal) => unknown }} Handlers */

/**
 * @param {Context} context
 * @param {Effects} effects
 * @param {unknown} services
 */
export async function start(context, effects, services) {
  const bridge = new Bridge(context, effects, services);
  const { addon, problem } = loadAddon();
  if (!addon) return explain(bridge, problem);
  const engine = createEngine(addon, context.options);
  if (!engine.options.enabled) return;

  const host = new V2Host(bridge);
  const runtime = new Runtime(engine, host);
  const service = new Service(runtime, { carriesWarnings: true });
  const instance = enlist(host.directory, {
    recall: (id, query) => runtime.recall(id, query),
    answer: (question) => service.answer(question),
  });
  await bridge.onUnload(async () => {
    await runtime.dispose();
    instance.leave();
  });

  /** @param {Handlers} handlers */
  const register = (handlers) =>
    Promise.all(
      Object.entries(handlers).map(([name, handle]) =>
        bridge.hook(
          /** @type {keyof Hooks} */ (name),
          runtime.guard(
            (/** @type {any} */ event, signal) => instance.isLeader() && handle(event, signal),
          ),
        ),
      ),
    );
  // Hooks run in order of registration. Ours must see, and replay, what other plugins add.
  const requestHandlers = requestHooks(runtime, host);
  const early = await register(requestHandlers);
  /** @type {Promise<unknown> | undefined} */
  let movedLast;
  const moveLast = async () => {
    await register(requestHandlers);
    await Promise.all(early.map(({ dispose }) => bridge.run(dispose)));
  };
  await register({
    ...wireHooks(runtime, host),
    "experimental.idle": ({ sessionID }) => runtime.turnEnded(sessionID),
    prompt({ sessionID }) {
      runtime.signal(sessionID, { type: "prompt" });
      movedLast ??= moveLast();
      return movedLast;
    },
  });

  const observe = runtime.guard(async (/** @type {HostEvent} */ event) => {
    const { sessionID, parentID } = event.data;
    if (event.type === "session.forked") return host.storage.inherit(sessionID, parentID);
    if (event.type !== "session.deleted") return host.usage.observe(event);
    await runtime.forget(sessionID);
    await host.storage.delete(sessionID);
  });
  await bridge.subscribe([...Usage.EVENTS, "session.forked", "session.deleted"], observe);

  const query = { type: "string", description: addon.RECALL_QUERY_DESCRIPTION };
  const recall = {
    name: "recall",
    description: addon.RECALL_DESCRIPTION,
    options: { codemode: false },
    input: { type: "object", properties: { query }, required: ["query"] },
    /**
     * @param {{ query?: unknown }} input
     * @param {{ sessionID: string }} call
     */
    execute: (input, { sessionID }) =>
      bridge.effect(async () => {
        const text = await instance.leader().recall(sessionID, input?.query);
        return { content: [{ type: "text", text }] };
      }),
  };
  await bridge.run(context.tool.transform((tools) => tools.add(recall)));

  // The host calls whichever instance registered last. Compaction works without an interface.
  await runtime.guard(async () => {
    service.send = (await serve(bridge, (question) => instance.leader().answer(question))).send;
  })();
}

/**
 * In the log at once, and in each TUI when it attaches.
 * @param {Bridge} bridge
 * @param {string} problem
 */
async function explain(bridge, problem) {
  bridge.log("logWarning", problem);
  const instance = standIn(bridge.context.location.directory, problem, { carriesWarnings: true });
  await serve(bridge, (question) => instance.leader().answer(question)).catch(() => {});
}

/**
 * The hooks that see a request's messages.
 * @param {Runtime<Step>} runtime
 * @param {V2Host} host
 * @returns {Handlers}
 */
function requestHooks(runtime, host) {
  /**
   * A request that is no step offers `recall` only if the steps do.
   * @param {RequestEvent} event
   */
  const matchTools = ({ sessionID, model, tools }) => {
    const previous = host.previous.get(sessionID);
    const isOffered = previous
      ? previous.tools.recall
      : runtime.engine.covers(`${model.providerID}/${model.id}`);
    if (!isOffered) delete tools.recall;
  };
  return {
    async context(event, signal) {
      const { sessionID, model, system, tools, options } = event;
      const send = await runtime.request(
        sessionID,
        toSteps(event.messages),
        host.setting(event),
        signal,
      );
      event.messages = fromSteps(send.messages);
      if (!send.offerRecall) delete tools.recall;
      // The host has worked its own figure out from the size before the cut.
      if (send.outputTokens && options.maxTokens) {
        options.maxTokens = Math.max(options.maxTokens, send.outputTokens);
      }
      host.previous.set(sessionID, { model, system, tools, options });
    },

    async generate(event) {
      if (host.sides.fill(event)) return;
      matchTools(event);
      event.messages = fromSteps(await runtime.cut(event.sessionID, toSteps(event.messages)));
    },

    async compaction(event, signal) {
      const id = event.sessionID;
      matchTools(event);
      const steps = toSteps(event.messages);
      const rows = await host.rows(id);
      const running = rows.findLast((row) => row.status === "running" && row.type === "compaction");
      const compaction = {
        automatic: running?.reason === "auto",
        background: !running,
      };
      if (event.tools.recall) {
        await host.usage.addFrom(id, rows, steps);
        await host.storage.archive(id, steps).catch((error) => runtime.reportError(error));
      }
      if (event.result) return;
      const { summary, view } = await runtime.hostCompaction(
        id,
        steps,
        host.setting(event),
        compaction,
        signal,
      );
      // Without this the host would add its own flattened, truncated tail.
      const metadata = running ? { keepID: null } : {};
      if (summary !== undefined) event.result = { summary, metadata };
      else event.messages = fromSteps(throughView(dialect, steps, view));
    },
  };
}

/**
 * The hooks that see HTTP.
 * @param {Runtime<Step>} runtime
 * @param {V2Host} host
 * @returns {Handlers}
 */
function wireHooks(runtime, host) {
  return {
    "http.request": (event) => host.sides.beforeRequest(event),

    async "http.response"(event, signal) {
      const { sessionID, kind, response } = event;
      if (kind !== "primary") return host.sides.afterResponse(event);
      const message = await refusalIn(event.request, response, signal);
      if (message === undefined) return;
      runtime.signal(sessionID, { type: "refused", message });
      if (!host.retrying.has(sessionID)) return;
      // The host never retries a refusal for size, and runs `context` again only on a retry.
      const error = { message: "Compacting before another attempt" };
      event.response = Response.json({ error }, { status: 503 });
    },

    retry(event) {
      if (host.retrying.delete(event.sessionID)) event.decision = { retry: true, delay: 0 };
    },
  };
}

// What the shared loop needs, done through V2's plugin context.
import { hostnameOf } from "../server.js";
import { dialect, fromSteps, hasSignedThinking, toSteps } from "./messages.js";
import { SideRequests } from "./side.js";
import { Storage } from "./storage.js";
import { Usage } from "./usage.js";

/** @import { Setting, SideRequest } from "../../native/types.js" */
/** @import { ActionOf, Described, Host } from "../host.js" */
/** @import { RequestEvent, Step } from "./types.js" */

/** Listing the models costs more than a whole step of ours, and the list seldom changes. */
const MODEL_LIFETIME_MS = 60_000;

/** @implements {Host<Step>} */
export class V2Host {
  dialect = dialect;
  /** @type {Map<string, Pick<RequestEvent, "system" | "tools" | "options" | "model">>} */
  previous = new Map();
  /** @type {Set<string>} Conversations whose refused step is to be sent again. */
  retrying = new Set();
  /** @type {Map<string, { described: Described, at: number }>} */
  #models = new Map();

  /** @param {import("./bridge.js").Bridge} bridge */
  constructor(bridge) {
    this.bridge = bridge;
    this.context = bridge.context;
    this.directory = bridge.context.location.directory;
    this.storage = new Storage(bridge);
    this.sides = new SideRequests(bridge);
    this.usage = new Usage(
      (id) => this.rows(id),
      (id) => this.session(id),
    );
  }

  /** @param {string} sessionID */
  rows(sessionID) {
    return this.bridge.run(this.context.session.context({ sessionID }));
  }

  /** @param {string} sessionID */
  session(sessionID) {
    return this.bridge.run(this.context.session.get({ sessionID }));
  }

  /** @param {string} sessionID */
  async open(sessionID) {
    const { parentID, fork } = await this.session(sessionID);
    if (fork) await this.storage.inherit(sessionID, fork.sessionID);
    return { record: await this.storage.record(sessionID), isSubagent: Boolean(parentID) };
  }

  /** @type {Host<Step>["store"]} */
  store(id, record) {
    return this.storage.storeRecord(id, record);
  }

  /** @type {Host<Step>["hidden"]} */
  hidden(id, shown) {
    return this.storage.hidden(id, shown);
  }

  /**
   * @param {string} id
   * @param {Step[]} steps
   */
  complete(id, steps) {
    return this.usage.addTo(id, steps);
  }

  /** @param {string} id */
  async refresh(id) {
    const event = await this.sides.peek(id);
    return { messages: toSteps(event.messages), setting: await this.setting(event) };
  }

  /**
   * @param {RequestEvent} event
   * @returns {Promise<Setting>}
   */
  async setting({ model, system, tools }) {
    const name = `${model.providerID}/${model.id}`;
    const described = await this.lookUp(name);
    if (!described) throw new Error(`OpenCode lists no model ${name}`);
    const texts = [JSON.stringify(tools), ...system.map(({ text }) => text)];
    const overheadBytes = texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0);
    return { model: described.model, overheadBytes };
  }

  /** @param {string} name */
  async lookUp(name) {
    const known = this.#models.get(name);
    if (known && Date.now() - known.at < MODEL_LIFETIME_MS) return known.described;
    const { run } = this.bridge;
    const [models, providers] = await Promise.all([
      run(this.context.model.list()),
      run(this.context.provider.list()),
    ]);
    const found = models.data.find(({ providerID, id }) => `${providerID}/${id}` === name);
    if (!found) return undefined;
    const provider = providers.data.find(({ id }) => id === found.providerID);
    const { baseURL, apiKey } = { ...provider?.settings, ...found.settings };
    const { context = 0, input = 0, output = 0 } = found.limit ?? {};
    const where = { id: name, servedAs: found.modelID ?? found.id, hostname: hostnameOf(baseURL) };
    const described = { model: { ...where, context, input, output }, baseURL, apiKey };
    this.#models.set(name, { described, at: Date.now() });
    return described;
  }

  /**
   * @param {string} id
   * @param {Step[]} steps
   * @param {SideRequest} request
   * @param {AbortSignal} signal
   */
  ask(id, steps, { maxTokens, withoutThinking }, signal) {
    const fill = (/** @type {RequestEvent} */ event) => {
      const previous = this.previous.get(id);
      const { system, tools, options } = previous?.model.id === event.model.id ? previous : event;
      // The host shrinks a thinking budget to fit a cap, and Claude's cache needs the same budget.
      const cap = steps.some(hasSignedThinking) ? {} : { maxTokens };
      Object.assign(event, {
        system,
        tools,
        messages: fromSteps(steps),
        options: { ...options, ...cap },
      });
    };
    return this.sides.ask(id, fill, withoutThinking, signal);
  }

  /**
   * @param {string} _
   * @param {ActionOf<"askElsewhere">} action
   * @param {AbortSignal} signal
   * @returns {Promise<import("../../native/types.js").Reply>}
   */
  async askElsewhere(_, { model, prompt }, signal) {
    const [providerID, ...rest] = model.split("/");
    const call = this.context.generate.text({ prompt, model: { providerID, id: rest.join("/") } });
    return { form: "text", text: (await this.bridge.run(call, { signal })).text, body: "" };
  }

  /** @param {string} sessionID */
  async stop(sessionID) {
    await this.bridge.run(this.context.session.interrupt({ sessionID }));
  }

  /** @param {string} id */
  async retry(id) {
    this.retrying.add(id);
  }

  /** @param {string} id */
  forget(id) {
    this.previous.delete(id);
    this.retrying.delete(id);
    this.usage.forget(id);
  }

  /** @param {string} text */
  warn(text) {
    this.bridge.log("logWarning", text);
  }

  /** @param {string} text */
  log(text) {
    this.bridge.log("logInfo", text);
  }
}

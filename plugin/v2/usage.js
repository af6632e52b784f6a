// V2's hook messages carry neither token counts nor the files that a step changed. Events bring
// them, a moment after the next hook has begun; the stored rows have them too, but reading those
// costs the whole history.

/** @import { HostEvent, Row, Step } from "./types.js" */

const EVENT_LAG_LIMIT_MS = 25;

export class Usage {
  static EVENTS = ["session.step.started", "session.step.ended", "session.step.failed"];
  /** @type {Map<string, Partial<Row> & { ended: PromiseWithResolvers<unknown> }>} Newest steps. */
  #steps = new Map();

  /**
   * @param {(id: string) => Promise<Row[]>} rows
   * @param {(id: string) => Promise<{ subpath?: string }>} session
   */
  constructor(rows, session) {
    this.rows = rows;
    this.session = session;
  }

  /** @param {HostEvent} event */
  observe({ type, data }) {
    const { sessionID, assistantMessageID: id, model, tokens, files } = data;
    if (type === "session.step.started") {
      this.#steps.set(sessionID, { id, model, ended: Promise.withResolvers() });
      return;
    }
    const step = this.#steps.get(sessionID);
    if (step?.id !== id) return;
    Object.assign(step, { tokens, snapshot: { files } });
    step.ended.resolve(true);
  }

  /**
   * @param {string} id
   * @param {Step[]} steps
   */
  async addTo(id, steps) {
    const answers = steps.filter(({ messages: [first] }) => first.role === "assistant" && first.id);
    if (answers.length === 0) return;
    const newest = this.#steps.get(id);
    const isEnough = answers.length === 1 && newest && newest.id === answers[0].messages[0].id;
    const rows = isEnough && (await endsSoon(newest.ended)) ? [newest] : await this.rows(id);
    await this.addFrom(id, rows, answers);
  }

  /**
   * @param {string} id
   * @param {Partial<Row>[]} rows
   * @param {Step[]} steps
   */
  async addFrom(id, rows, steps) {
    const byID = new Map(rows.map((row) => [row.id, row]));
    const hasFiles = rows.some(({ snapshot }) => snapshot?.files?.length);
    const subpath = hasFiles ? (await this.session(id)).subpath : undefined;
    for (const step of steps) {
      const { tokens, model, snapshot } = byID.get(step.messages[0].id) ?? {};
      Object.assign(step, { tokens, model, snapshot, subpath });
    }
  }

  /** @param {string} id */
  forget(id) {
    this.#steps.delete(id);
  }
}

/** @param {PromiseWithResolvers<unknown>} ended */
async function endsSoon({ promise, resolve }) {
  const timer = setTimeout(resolve, EVENT_LAG_LIMIT_MS, false);
  return promise.finally(() => clearTimeout(timer));
}

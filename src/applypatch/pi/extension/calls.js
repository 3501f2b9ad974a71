// Running a call through the child, and answering for one that was cut short.

import { recall } from "./conversation.js";

const INTENT = "applypatch-intent";
const VERDICT = "applypatch-verdict";

export class Calls {
  #pi;
  #child;

  constructor(pi, child) {
    this.#pi = pi;
    this.#child = child;
  }

  async run(call, patch, signal, onUpdate, ctx) {
    let intent;
    const show = (blocks) => {
      onUpdate?.({ content: [{ type: "text", text: plain(blocks) }], details: { short: blocks } });
    };
    const on = {
      progress: show,
      confirm: ({ title, message, shown }) => {
        // The terminal's dialog cannot scroll, so there the diff goes in the transcript above it.
        if (shown) show(shown);
        const words = shown && ctx.mode !== "tui" ? `${message}\n\n${plain(shown)}` : message;
        return ctx.ui.confirm(title, words, { signal });
      },
      remember: (value) => {
        if (signal?.aborted) return false;
        this.#pi.appendEntry(INTENT, { call, intent: value });
        intent = value;
        return true;
      },
    };
    const settings = this.#pi.getSettings().applypatch;
    const request = { patch, cwd: ctx.cwd, settings, attended: ctx.hasUI };
    try {
      return await this.#child.request("apply", request, { on, signal });
    } catch (error) {
      const cause = signal?.aborted ? "the user aborted it" : error.message;
      return this.#settle(intent, cause).catch(unsettled);
    }
  }

  /** The result for a call that pi did not live to finish. It is worked out once, and kept. */
  async answerLate(call, ctx) {
    const kept = recall(ctx, VERDICT, call);
    if (kept) return kept.reply;
    try {
      const intent = recall(ctx, INTENT, call)?.intent;
      const reply = await this.#settle(intent, "pi stopped before the call returned");
      this.#pi.appendEntry(VERDICT, { call, reply });
      return reply;
    } catch (error) {
      return unsettled(error);
    }
  }

  #settle(intent, cause) {
    return this.#child.request("settle", { intent, cause });
  }
}

function plain(blocks) {
  return blocks.map(([, text]) => text).join("\n");
}

/** The one answer that Python cannot word. */
function unsettled(error) {
  const text =
    `apply_patch was interrupted and could not be restarted: ${error.message}. The patch may be ` +
    "partly applied. Run `apply_patch recover`, then read the files.";
  return { content: [{ type: "text", text }], details: {}, isError: true };
}

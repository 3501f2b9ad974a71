// Drawing a call in pi's terminal. The child decides what is shown; this only colours it.

import { renderDiff } from "@earendil-works/pi-coding-agent";
import { Container, Text } from "@earendil-works/pi-tui";
import { patchIn } from "./conversation.js";

export function renderers(name, child) {
  return {
    renderCall(args, theme, context) {
      const { state } = context;
      state.patch = patchIn(args) ?? "";
      count(child, context);
      state.counters = new Text(paint(state.counts ?? [], theme), 0, 0);
      const call = new Container();
      call.addChild(new Text(theme.fg("toolTitle", theme.bold(name)), 0, 0));
      call.addChild(state.counters);
      return call;
    },

    renderResult({ content, details }, { expanded }, theme, { state, keyHint }) {
      state.answered = true;
      state.counters?.setText("");
      // A result with no details is one of pi's own, such as for an abort.
      const short = details?.short ?? [["error", withoutControls(content[0]?.text ?? "")]];
      let text = paint((expanded && details?.expanded) || short, theme);
      if (details?.expanded && !expanded) text += `\n${keyHint("app.tools.expand", "to expand")}`;
      return new Text(text, 0, 0);
    },
  };
}

/** Send the child what is new of the patch, one piece at a time, and redraw with its counts. */
async function count(child, { state, toolCallId, invalidate }) {
  if (state.counting) return;
  state.counting = true;
  state.sent ??= 0;
  await null; // a call from an earlier session gets its result by now, and needs no counting
  try {
    while (!state.answered && state.patch.length > state.sent) {
      const { patch, sent } = state;
      const piece = { call: toolCallId, text: patch.slice(sent), first: sent === 0 };
      const counts = await child.request("count", piece);
      state.sent = counts ? patch.length : 0;
      state.counts = counts ?? state.counts;
      invalidate();
    }
  } catch {
    // The counters stand still until the next frame, which starts a new child.
  } finally {
    state.counting = false;
  }
}

function paint(blocks, theme) {
  const counter = (_, added, removed, path) =>
    [
      theme.fg("toolDiffAdded", added),
      theme.fg("toolDiffRemoved", removed),
      theme.fg("accent", theme.bold(path)),
    ].join(" ");
  const painted = blocks.map(([style, text], n) => {
    // A blank line keeps the next file's counter from reading as one more row.
    if (style === "diff") return renderDiff(text) + (n < blocks.length - 1 ? "\n" : "");
    if (style === "count") return text.replace(/^(\S+) (\S+) (.*)$/gm, counter);
    return text.replace(/.+/g, (line) => theme.fg(style, line));
  });
  return painted.join("\n");
}

function withoutControls(text) {
  return text.slice(0, 2000).replace(/(?!\n)\p{C}/gu, "\ufffd");
}

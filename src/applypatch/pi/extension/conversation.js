// Keeping pi's record of the conversation true, and fit to send.

/** Arguments that pass pi's validation. Irregular ones go as JSON, for the child to judge. */
export function prepared(args) {
  const isRegular = typeof args?.input === "string" && Object.keys(args).length === 1;
  return isRegular ? args : { input: JSON.stringify(args ?? {}) };
}

/** The text of a call, for showing it. */
export function patchIn(args) {
  return [args?.input, args?.patch].find((value) => typeof value === "string");
}

export function resultsOf(name, messages) {
  return messages.filter((message) => message?.role === "toolResult" && message.toolName === name);
}

/**
 * The messages with two faults mended. A call with no string `input` would make pi fail every
 * request to a grammar model. A call with no result, left by a killed pi, gets `answer(id)`.
 */
export async function mended(name, messages, answer) {
  const answered = new Set(resultsOf(name, messages).map((result) => result.toolCallId));
  const whole = [];
  for (const message of messages) {
    whole.push(message);
    if (message.role !== "assistant") continue;
    const isSent = !["aborted", "error"].includes(message.stopReason);
    for (const call of message.content) {
      if (call.type !== "toolCall" || call.name !== name) continue;
      call.arguments = { input: patchIn(call.arguments) ?? JSON.stringify(call.arguments ?? {}) };
      if (isSent && !answered.has(call.id)) {
        const result = { role: "toolResult", toolName: name, toolCallId: call.id };
        whole.push({ ...result, timestamp: message.timestamp, ...(await answer(call.id)) });
      }
    }
  }
  return whole;
}

/** The data of the latest entry of a type that was appended to the session for a call. */
export function recall(ctx, type, call) {
  const isIt = (entry) => entry.customType === type && entry.data?.call === call;
  return ctx.sessionManager.getEntries().findLast(isIt)?.data;
}

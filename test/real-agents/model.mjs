import { execFileSync } from "node:child_process";
import http from "node:http";
import { PROMPT } from "./clients.mjs";

export const ERRAND = "Find the switch.";

const sse = (events) =>
  events.map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`).join("");

/**
 * A turn is `{ text }` or `{ tool, input }`, with the number of input `tokens` to report. Before it is given, the command
 * `meanwhile` is run as if by a person, and `afterSubagent` waits for a subagent's first request. `FOUND` in its input
 * stands for the first match of the pattern `find` in the request.
 */
const PROTOCOLS = [
  [
    /\/v1\/messages(?:\?|$)/,
    ({ text, tool, input, tokens }, id) =>
      sse([
        {
          type: "message_start",
          message: {
            id: `msg_${id}`,
            type: "message",
            role: "assistant",
            model: "scripted",
            content: [],
            usage: { input_tokens: tokens, output_tokens: 1 },
          },
        },
        {
          type: "content_block_start",
          index: 0,
          content_block: tool
            ? { type: "tool_use", id: `toolu_${id}`, name: tool, input: {} }
            : { type: "text", text: "" },
        },
        {
          type: "content_block_delta",
          index: 0,
          delta: tool
            ? { type: "input_json_delta", partial_json: JSON.stringify(input) }
            : { type: "text_delta", text },
        },
        { type: "content_block_stop", index: 0 },
        { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage: { output_tokens: 1 } },
        { type: "message_stop" },
      ]),
  ],
  [
    /\/v1\/responses/,
    ({ text, tool, input, namespace, tokens }, id) => {
      const call = { call_id: `call_${id}`, name: tool, namespace };
      const asCall =
        typeof input === "string"
          ? { type: "custom_tool_call", ...call, input }
          : { type: "function_call", ...call, arguments: JSON.stringify(input) };
      return sse([
        { type: "response.created", response: { id: `resp_${id}` } },
        {
          type: "response.output_item.done",
          item: tool
            ? asCall
            : { type: "message", role: "assistant", id: `msg_${id}`, content: [{ type: "output_text", text }] },
        },
        {
          type: "response.completed",
          response: { id: `resp_${id}`, usage: { input_tokens: tokens, output_tokens: 1, total_tokens: tokens + 1 } },
        },
      ]);
    },
  ],
  [/:streamGenerateContent/, (turn) => sse([geminiReply(turn)])],
  [/:generateContent/, (turn) => JSON.stringify(geminiReply(turn))],
];

function geminiReply({ text, tool, input, tokens }) {
  return {
    candidates: [
      {
        content: { role: "model", parts: [tool ? { functionCall: { name: tool, args: input } } : { text }] },
        finishReason: "STOP",
      },
    ],
    usageMetadata: { promptTokenCount: tokens, candidatesTokenCount: 1, totalTokenCount: tokens + 1 },
  };
}

/** Requests for a summary are compaction. They are answered with a text that has lost the goal. */
const SUMMARY =
  /create a detailed summary of the conversation|CONTEXT CHECKPOINT COMPACTION|<state_snapshot>|detailed summary of (?:the|our) conversation|summarize the conversation/i;

/** Plays the turns of a script, one for each request of the main conversation, and keeps those requests. */
export function scriptedModel(turns) {
  const requests = [];
  const subagent = Promise.withResolvers();
  let [ids, next] = [0, 0];
  const server = http.createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const reply = PROTOCOLS.find(([path]) => path.test(request.url))?.[1];
    if (!reply) return response.writeHead(404).end("{}");
    const json = JSON.parse(body);
    const last = JSON.stringify((json.messages ?? json.input ?? json.contents).slice(-2));
    let kind = json.tools?.length ? "main" : "aside";
    if (request.url.includes(":generateContent") || SUMMARY.test(last)) kind = "summary";
    else if (kind === "main" && body.includes(ERRAND) && !body.includes(PROMPT)) kind = "subagent";
    requests.push({ kind, body });
    let turn = { text: "<summary>SUMMARY: some work was done.</summary>" };
    if (kind === "main") turn = turns[next++] ?? { text: "Done." };
    if (kind === "subagent") subagent.resolve();
    if (turn.afterSubagent) await subagent.promise;
    if (turn.find) turn = JSON.parse(JSON.stringify(turn).replace("FOUND", new RegExp(turn.find).exec(body)?.[0]));
    if (turn.meanwhile) execFileSync(turn.meanwhile[0], turn.meanwhile.slice(1));
    response.writeHead(200, {
      "content-type": request.url.includes(":generateContent") ? "application/json" : "text/event-stream",
    });
    response.end(reply({ tokens: 100, ...turn }, ++ids));
  });
  return new Promise((resolve) =>
    server.listen(0, "127.0.0.1", () => resolve({ url: `http://127.0.0.1:${server.address().port}`, requests })),
  );
}

// The calls that an agent makes over MCP to get from a topic to a published episode. A language model would choose them.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

/** `approve` stands for the person at the console. The agent's own key could not do that. */
export async function makeEpisode({ url, key, approve }) {
  const client = new Client({ name: "demo-agent", version: "1.0.0" });
  const requestInit = { headers: { Authorization: `Bearer ${key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));

  async function call(name, given, expected = "success") {
    const result = (await client.callTool({ name, arguments: given })).structuredContent;
    console.log(`${name}: ${result.status}. ${result.published_url ?? result.message}`);
    if (result.status !== expected) throw new Error(`${name} should have given ${expected}.`);
    return result;
  }

  async function buy(name, given) {
    const { request_id } = await call(name, given, "quoted");
    return (await call(name, { ...given, request_id, confirm_execution: request_id })).task_id;
  }

  try {
    const [topic] = (await call("search_topics", { query: "lighthouse" })).results;
    const audio = await buy("synthesize_multi_voice", {
      script: `Ana: This show's voices are synthetic. ${topic.title}.\nBen: ${topic.summary}`,
      voice_mapping: { Ana: "guest", Ben: "narrator" },
      format: "mp3",
    });
    const cover = await buy("generate_image", { prompt: topic.title, title: "The last keeper" });
    const content = `${topic.summary}\n\n[Read the story](${topic.url}).`;
    const { draft_id } = await call("create_draft", {
      platform: "show",
      title: topic.title,
      content,
      audio,
      images: [cover],
    });
    await call("publish_draft", { draft_id }, "error");
    await approve(draft_id);
    console.log("The admin approves the draft.");
    await call("publish_draft", { draft_id });
  } finally {
    await client.close();
  }
}

import { join } from "node:path";
import type { Catalogue } from "@onetake/catalogue";

const shellQuote = (text: string): string => (/^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`);

/** The first request to try. It runs only if it is free; with a price, it asks for a quote. */
function firstRequest({ voices, imageModels }: Catalogue): [kind: string, body: object] | undefined {
  const [voice] = [...voices.values()].sort((a, b) => a.pricePerMillionChars - b.pricePerMillionChars);
  const [model] = imageModels.values();
  const envelope = (name: string, price: number): object => {
    const requestId = `hello-${name}`;
    return { requestId, confirmExecution: price === 0 ? requestId : undefined };
  };
  if (voice)
    return [
      "speech",
      { ...envelope(voice.id, voice.pricePerMillionChars), voiceId: voice.id, text: "Hello from Onetake." },
    ];
  if (model)
    return ["image", { ...envelope(model.id, model.pricePerImage), model: model.id, prompt: "A quiet harbour" }];
}

/** Names the files that hold the keys, never the keys: this output often ends up in a log. */
export function welcome(url: string, dataDir: string, catalogue: Catalogue, hasOwnAdminKey: boolean): string {
  const lines = [
    `Onetake is up at ${url}`,
    "",
    `  API reference  ${url}/docs`,
    `  Admin pages    ${url}/admin`,
    `  Admin key      ${hasOwnAdminKey ? join(dataDir, "admin-key") : "ONETAKE_ADMIN_KEY"}`,
    `  Caller key     ${join(dataDir, "caller-key")}`,
  ];
  const request = firstRequest(catalogue);
  if (request) {
    const [kind, body] = request;
    const key = `"Authorization: Bearer $(cat ${shellQuote(join(dataDir, "caller-key"))})"`;
    const target = shellQuote(`${url}/v1/jobs/${kind}`);
    lines.push(
      "",
      "Try it:",
      "",
      `curl -sS ${target} -H ${key} -H 'Prefer: wait=30' -d ${shellQuote(JSON.stringify(body))}`,
    );
  }
  return `\n${lines.join("\n")}\n`;
}

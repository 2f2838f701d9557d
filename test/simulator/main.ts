import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "yaml";
import { z } from "zod";
import { FAULTS } from "./faults.ts";
import { PROVIDER_TYPES, startSimulator } from "./index.ts";

const root = join(import.meta.dirname, "../..");
const folder = join(root, ".onetake/simulator");

function quit(message: string): never {
  console.error(message);
  process.exit(1);
}

const port =
  z.coerce
    .number()
    .int()
    .min(0)
    .max(65_535)
    .safeParse(process.env.PORT || 8790).data ?? quit("PORT must be a whole number up to 65535.");
const simulator = await startSimulator({ port }).catch((error: Error) =>
  quit(`The simulator cannot listen (${error.message}). Set PORT to a free port.`),
);

const catalogue = { providers: {}, voices: {}, imageModels: {} };
const variables: string[] = [];
for (const name of PROVIDER_TYPES) {
  const account = simulator.account(name, { name, latencyMs: 300, taskMs: 2_000 });
  const { provider, voice, imageModel } = account;
  // Short, so that nobody waits minutes to see what a timeout does.
  Object.assign(catalogue.providers, { [name]: { ...provider, timeoutSeconds: 10, lateReplySeconds: 30 } });
  if (voice) Object.assign(catalogue.voices, { [name]: { provider: name, ...voice } });
  if (imageModel) {
    Object.assign(catalogue.imageModels, { [name]: { provider: name, ...imageModel, default: name === "minimax" } });
  }
  variables.push(`${provider.apiKeyEnv}=${account.key}\n`);
}
await mkdir(folder, { recursive: true });
await writeFile(join(folder, "onetake.yaml"), stringify(catalogue));
await writeFile(join(folder, ".env"), variables.join(""));

console.log(`Simulating ${PROVIDER_TYPES.join(", ")} at ${simulator.url}
Each is also the name of a voice, an image model or both, in ${join(folder, "onetake.yaml")}

Start Onetake on them, from the repository in another terminal:
  cd .onetake/simulator && node ../../dist/onetake.js up

Make the next call fail, read the bills, and clear the faults:
  curl -X POST '${simulator.url}/control/minimax/fail?fault=reset_after'
  curl ${simulator.url}/control/minimax
  curl -X POST ${simulator.url}/control/minimax/heal

/fail also takes times (a count, or always), step (generate, poll or download) and match (a part of the text).
Faults: ${FAULTS.join(", ")}`);

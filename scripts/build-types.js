// Bundles the client's types. That takes seconds, and only a package that is packed or installed needs it.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { root } from "./bundling.js";

// The first `npm start` in a clone runs `npm ci`, and `npx onetake` there links the clone. Neither should wait for this.
if (["ci", "exec"].includes(process.env.npm_command)) process.exit(0);

const { generateDtsBundle } = await import("dts-bundle-generator");
const [types] = generateDtsBundle(
  [{ filePath: join(root, "packages/client/src/index.ts"), output: { exportReferencedTypes: false, noBanner: true } }],
  { preferredConfigPath: join(root, "packages/client/tsconfig.json") },
);
await writeFile(join(root, "dist/client.d.ts"), types);

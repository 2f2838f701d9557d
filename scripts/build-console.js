// Builds the console's pages into dist/console.
import { join } from "node:path";
import { build } from "vite";
import { root } from "./bundling.js";

// Vite would follow the shell's NODE_ENV, and ship React's development build.
process.env.NODE_ENV = "production";

await build({
  root: join(root, "services/console"),
  configFile: false,
  // Relative addresses work under any sub-path.
  base: "./",
  logLevel: "warn",
  build: {
    outDir: join(root, "dist/console"),
    // Fixed names replace the last build in place, so a running service is never without its pages.
    emptyOutDir: false,
    rolldownOptions: {
      output: { entryFileNames: "console.js", assetFileNames: "console[extname]" },
      checks: { moduleLevelDirective: false },
    },
    license: { fileName: "licenses.md" },
    reportCompressedSize: false,
  },
});

// The browser that the console's tests drive.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";

const onPath = (name) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));

// The headless shell opens a page in a fraction of the time that the whole browser takes.
export const findChromium = () => process.env.CHROMIUM || onPath("chromium-headless-shell") || onPath("chromium");

/** Where there is no apt-get, the tests say how to name a browser. */
export async function installChromium() {
  if (findChromium() || !onPath("apt-get")) return;
  const sudo = process.getuid() === 0 ? "" : "sudo ";
  const command = `${sudo}apt-get update && ${sudo}DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends chromium-headless-shell`;
  console.error(`The console's tests need Chromium, on the PATH or named by CHROMIUM. Running:\n\n  ${command}\n`);
  await execa(command, { shell: true, stdio: "inherit" });
}

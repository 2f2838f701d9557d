// The programs that only the tests need.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";

const onPath = (name) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));

// The headless shell opens a page in a fraction of the time that the whole browser takes.
export const findChromium = () => process.env.CHROMIUM || onPath("chromium-headless-shell") || onPath("chromium");

/** Debian's packages, and whether each is here. */
const PACKAGES = {
  "chromium-headless-shell": findChromium,
  "festival festvox-kallpc16k": () => onPath("text2wave"),
  "libimage-exiftool-perl": () => onPath("exiftool"),
  "tesseract-ocr tesseract-ocr-chi-sim": () => existsSync("/usr/share/tesseract-ocr/5/tessdata/chi_sim.traineddata"),
};

/** Where there is no apt-get, a test that lacks its program says so. */
export async function installTestPrograms() {
  const missing = Object.keys(PACKAGES).filter((names) => !PACKAGES[names]());
  if (missing.length === 0 || !onPath("apt-get")) return;
  const sudo = process.getuid() === 0 ? "" : "sudo ";
  const command = `${sudo}apt-get update && ${sudo}DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ${missing.join(" ")}`;
  console.error(`The tests need more programs. Running:\n\n  ${command}\n`);
  await execa(command, { shell: true, stdio: "inherit" });
}

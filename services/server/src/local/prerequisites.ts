import { existsSync } from "node:fs";
import { findProgram, findRedis } from "@onetake/config";
import { SetupError } from "@onetake/input";
import { hasChineseFont, hasEmojiFont } from "@onetake/media";
import { execa } from "execa";
import sharp from "sharp";

type PackageManager = "apt-get" | "brew";

interface Prerequisite {
  name: string;
  packages: Record<PackageManager, string>;
  isPresent(): boolean | Promise<boolean>;
}

const REDIS: Prerequisite = {
  name: "Redis or Valkey",
  // redis-tools holds the server too; redis-server would also start a system service on port 6379.
  packages: { "apt-get": "redis-tools", brew: "redis" },
  isPresent: () => findRedis() !== undefined,
};

/** `file` is where apt puts it. */
const FONTS: (Prerequisite & { file: string })[] = [
  {
    name: "a font with Chinese glyphs",
    packages: { "apt-get": "fonts-wqy-microhei fonts-dejavu-core", brew: "font-noto-sans-cjk-sc" },
    isPresent: hasChineseFont,
    file: "/usr/share/fonts/truetype/wqy/wqy-microhei.ttc",
  },
  {
    name: "a font with emoji",
    packages: { "apt-get": "fonts-noto-color-emoji", brew: "font-noto-color-emoji" },
    // macOS has its own.
    isPresent: () => process.platform === "darwin" || hasEmojiFont(),
    file: "/usr/share/fonts/truetype/noto/NotoColorEmoji.ttf",
  },
];

const MEDIA_PROGRAMS = ["ffmpeg", "espeak-ng", "flite"].map((name): Prerequisite => ({
  name,
  packages: { "apt-get": name, brew: name },
  isPresent: () => findProgram(name) !== undefined,
}));

export interface MissingPrograms {
  missing: string[];
  /** A shell command that installs them all; undefined if nothing is missing, or neither apt-get nor brew is here. */
  command: string | undefined;
}

export async function missingPrograms({ redis }: { redis: boolean }): Promise<MissingPrograms> {
  const absent: Prerequisite[] = [];
  for (const prerequisite of [...(redis ? [REDIS] : []), ...MEDIA_PROGRAMS, ...FONTS]) {
    if (!(await prerequisite.isPresent())) absent.push(prerequisite);
  }
  const manager = (["apt-get", "brew"] as const).find((name) => findProgram(name));
  return {
    missing: absent.map(({ name }) => name),
    command: manager && absent.length > 0 ? installCommand(manager, absent) : undefined,
  };
}

/** Resolves once everything that Onetake runs is here. Installs what is missing only if `install` is set. */
export async function ensurePrograms({ redis, install }: { redis: boolean; install: boolean }): Promise<void> {
  const { missing, command } = await missingPrograms({ redis });
  if (missing.length === 0) return;
  const problem = `Onetake needs ${listed(missing)}.`;
  if (!command) throw new SetupError(`${problem} Install what is missing with your system's package manager.`);
  if (!install) throw new SetupError(`${problem} Run "onetake up --install", or this yourself:\n\n  ${command}`);

  process.stderr.write(`${problem} Running:\n\n  ${command}\n\n`);
  // Its output goes to standard error, to keep standard output for our own.
  const { failed } = await execa(command, { shell: true, stdio: ["inherit", 2, 2], reject: false });
  if (failed) throw new SetupError(`${problem} This failed, for the reason above; it may need root:\n\n  ${command}`);

  for (const { name, file } of FONTS) if (missing.includes(name)) await loadInstalledFont(file);
  const { missing: stillMissing } = await missingPrograms({ redis });
  if (stillMissing.length > 0) {
    throw new SetupError(`Installed, but cannot find ${listed(stillMissing)} yet. Start again, in a new terminal.`);
  }
}

function installCommand(manager: PackageManager, prerequisites: Prerequisite[]): string {
  const packages = prerequisites.map(({ packages }) => packages[manager]).join(" ");
  if (manager === "brew") return `brew install ${packages}`;
  const sudo = process.getuid?.() === 0 ? "" : "sudo ";
  const install = `DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ${packages}`;
  return `${sudo}apt-get update && ${sudo}${install}`;
}

/** A process lists the system's fonts once, and ours did so to find this one missing. Naming a font's file adds it. */
async function loadInstalledFont(fontfile: string): Promise<void> {
  if (!existsSync(fontfile)) return;
  await sharp({ text: { text: "国", fontfile } }).metadata();
  // libvips still remembers the boxes that the check drew. Turning its cache off and on empties it.
  sharp.cache(false);
  sharp.cache(true);
}

function listed(names: string[]): string {
  return new Intl.ListFormat("en").format(names);
}

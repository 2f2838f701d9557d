/** A program on the worker's machine, which the catalogue describes. */
import { readFile, stat, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { findProgram } from "@onetake/config";
import { type Failure, LIMITS, type Medium, type Order } from "@onetake/contracts";
import { parseSettings, SetupError } from "@onetake/input";
import { inScratch, withWavHeaderIfBare } from "@onetake/media";
import type { Adapter, AdapterSetup, Attempt, Outcome, Generation, Vendor } from "../../adapter.ts";
import { Attachment, embeddedIn, fillText, placeholdersIn, type Values } from "../../templates/placeholders.ts";
import {
  checkTemplate,
  describedModel,
  describedVoice,
  type Description,
  knownPlaceholders,
  type Limits,
  requireWords,
} from "../../templates/rules.ts";
import { valuesOf, withSeed } from "../../templates/values.ts";
import { argumentsOf, checkCommand, objectionTo } from "./arguments.ts";
import { environmentOf, type Launch, runProgram } from "./program.ts";
import { type Command, Settings } from "./settings.ts";
import { FESTIVAL_STARTER, OTHER_STARTERS } from "./starters.ts";

/** Many programs choose a format by the name's extension. */
const OUTPUT_NAMES: Record<Medium, string> = { tts: "output.wav", image: "output.png" };

function open(setup: AdapterSetup): Adapter {
  const { apiKey, folder, variables, at } = setup;
  const { env: named, speech, image } = parseSettings(Settings, setup.settings, at);
  if (!speech && !image) throw new SetupError(`${at} needs speech or image, which describes the command.`);
  const env = environmentOf(variables, [...named, setup.apiKeyEnv ?? ""]);

  function describe(medium: Medium, given: Command & Limits, at: string): Description {
    const { maxChars, refuse, billing, ...request } = given;
    // One run makes one file.
    const known = knownPlaceholders(setup, [medium], ["output", ...setup.optionNames[medium]]).filter(
      (name) => name !== "count",
    );
    checkTemplate(request, known, at);
    requireWords(request, medium, at);
    checkCommand(request, at);
    return {
      request,
      needed: embeddedIn(request.stdin),
      maxChars,
      refuse,
      billing,
      objection: (text, name) => objectionTo(request.run, name, text),
    };
  }

  /** A file's placeholder is its path in `scratch`. */
  function launchOf(order: Order, attempt: Attempt, scratch: string): Launch & { files: Attachment[] } {
    const command = attempt.template?.request as Command;
    const given = withSeed(valuesOf(order, attempt, apiKey), attempt);
    const values: Values = (name) => {
      const value = name === "output" ? join(scratch, OUTPUT_NAMES[order.medium]) : given(name);
      return value instanceof Attachment ? join(scratch, value.name) : value;
    };
    const used = placeholdersIn(command);
    const files = used.map(given).filter((value) => value instanceof Attachment);
    const input = fillText(command.stdin ?? "", values);
    return {
      words: argumentsOf(command.run, values),
      input,
      cwd: folder,
      env,
      printsResult: !used.includes("output"),
      files,
    };
  }

  async function run(order: Order, attempt: Attempt, scratch: string): Promise<Outcome> {
    // The whole text has passed, but this may be a piece of it.
    const objection =
      order.medium === "tts" && objectionTo((attempt.template?.request as Command).run, "text", order.text);
    if (objection) return { kind: "content_refused", message: `A piece of the text ${objection}.` };
    const launch = launchOf(order, attempt, scratch);
    for (const { name, bytes } of launch.files) await writeFile(join(scratch, name), bytes);
    const ending = await runProgram(launch, attempt);
    const program = basename(launch.words[0] ?? "");
    if ("fault" in ending) return failureOf(`${program} ${ending.fault}.`, ending, attempt);
    const file = launch.printsResult ? ending.stdout : await readOutput(join(scratch, OUTPUT_NAMES[order.medium]));
    if (!file?.length)
      return failureOf(`${program} made no file, or one that is too large.`, { hasRun: true }, attempt);
    const { pcm } = (attempt.template?.request as Command).result ?? {};
    return { kind: "delivered", files: [pcm ? withWavHeaderIfBare(file, pcm) : file] };
  }

  const generation: Generation<Order> = {
    send: (order, attempt) =>
      inScratch((scratch) => run(order, attempt, scratch)).catch((error: NodeJS.ErrnoException) =>
        failureOf(`The worker's temporary folder cannot be used (${error.code}).`, { hasRun: true }, attempt),
      ),
    show: (order, attempt) => shown(launchOf(order, attempt, ".")),
  };
  const ofSpeech = speech && describe("tts", speech, `${at}.speech`);
  const ofImage = image && describe("image", image, `${at}.image`);
  return {
    tts: ofSpeech && { rules: (voice, at) => describedVoice(setup, voice, at, ofSpeech), ...generation },
    image: ofImage && { rules: (model, at) => describedModel(setup, model, at, ofImage), ...generation },
    ping() {
      const programs = [speech, image].flatMap((each) => each?.run[0] ?? []);
      const missing = programs.find((name) => !findProgram(name.includes("/") ? resolve(folder, name) : name));
      return Promise.resolve(missing ? { kind: "unavailable", message: `${missing} is not installed.` } : undefined);
    },
  };
}

async function readOutput(path: string): Promise<Buffer | undefined> {
  const found = await stat(path).catch(() => undefined);
  return found?.isFile() && found.size <= LIMITS.providerReplyBytes ? readFile(path) : undefined;
}

/** A program that has a price may have spent it before it failed. */
function failureOf(
  fact: string,
  { hasRun, timedOut }: { hasRun: boolean; timedOut?: boolean },
  { isPriced }: Attempt,
): Failure {
  if (!hasRun)
    return { kind: "provider_rejected", message: `${fact} Check the provider's run, on each worker's machine.` };
  const message = `${fact} To see why, run the command that \`onetake doctor --show\` prints.`;
  return isPriced
    ? { kind: "unknown", cause: timedOut ? "timeout" : "unclear_answer", message }
    : { kind: "unavailable", message };
}

/** As a line for a shell. */
function shown({ words, input, cwd, env, files }: Launch & { files: Attachment[] }): string {
  const quote = (word: string): string => (/^[\w./:=+,@%-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);
  const feed = input ? `printf %s ${quote(input)} | ` : "";
  const copies = files.map(({ name }) => `# ${name} stands for a copy of the sample.\n`).join("");
  return `${copies}# It runs in ${cwd}, with only these variables: ${Object.keys(env).join(", ")}\n${feed}${words.map(quote).join(" ")}`;
}

export const command: Vendor = {
  address: "local",
  needsKey: () => false,
  settings: Settings,
  templates: "always",
  open,
  starter: FESTIVAL_STARTER,
  otherStarters: OTHER_STARTERS,
};

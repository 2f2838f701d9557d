/** Simulated providers that say which job each bill was for, and give each reading a pitch by which it can be known again. */
import { AsyncLocalStorage } from "node:async_hooks";
import { type Account, type Fault, startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { describedOpenAi } from "../support/described.ts";

export interface Bill {
  provider: string;
  jobId: string;
  call: number;
  text: string;
  micros: number;
  fault?: Fault;
  /** By the service's clock. */
  at: number;
}

const ACCOUNTS = { main: "openai", spare: "elevenlabs", painter: "replicate", sketcher: "fal" } as const;
export type ProviderName = keyof typeof ACCOUNTS;
export const PROVIDER_NAMES = Object.keys(ACCOUNTS) as ProviderName[];

/** For a character or a picture. Each fallback is the dearer one. */
const MICROS = { main: 1_000, spare: 2_000, painter: 30_000, sketcher: 40_000 };

const LOWEST_HZ = 500;
const STEP_HZ = 12;
const WAV_HEADER_BYTES = 44;

export interface Setting {
  voiceVersion: number;
  hasFallbacks: boolean;
}

export const RETENTION = { piecesDays: 1, filesDays: 2, jobsDays: 4 };

export async function startProviders(now: () => number) {
  const simulator = await startSimulator();
  const bills: Bill[] = [];
  const request = new AsyncLocalStorage();
  const open = (name: ProviderName) =>
    watch(simulator.account(ACCOUNTS[name], { name, lateMs: 1_300, distinctPictures: true }), { bills, now, request });
  const accounts = Object.fromEntries(PROVIDER_NAMES.map((name) => [name, open(name)]));

  function catalogueFor({ voiceVersion, hasFallbacks }: Setting, channels: object) {
    const settings = { timeoutSeconds: 1, lateReplySeconds: 1, maxRetries: 1, concurrency: 64 };
    const entries = Object.fromEntries(PROVIDER_NAMES.map((name) => [name, [accounts[name], settings]]));
    const { catalogue, variables } = catalogueOf(entries, { retention: RETENTION, channels });
    catalogue.providers.main = { ...describedOpenAi(accounts.main.provider, voiceVersion), ...settings };
    const priced = (name: ProviderName, fallback?: string) => ({
      ...(accounts[name].voice
        ? { ...catalogue.voices[name], pricePerMillionChars: MICROS[name], version: `${name} ${voiceVersion}` }
        : { ...catalogue.imageModels[name], pricePerImage: MICROS[name] / 1e6 }),
      ...(hasFallbacks && fallback && { fallback }),
    });
    catalogue.voices = { main: priced("main", "spare"), spare: priced("spare") };
    catalogue.imageModels = { painter: priced("painter", "sketcher"), sketcher: priced("sketcher") };
    return { catalogue, variables };
  }
  return { accounts, bills, catalogueFor, stop: () => simulator.stop().then(() => request.disable()) };
}

function watch(account: Account, { bills, now, request }): Account {
  for (const route of account.api.routes) {
    const { answer } = route;
    route.answer = (call) =>
      request.run({ id: String(call.headers["x-client-request-id"]), fault: call.fault }, () => answer(call));
  }
  const { name: provider } = account.options;
  account.bill = (text, units) => {
    const { id, fault } = request.getStore()!;
    const [jobId, call] = id.split(".");
    bills.push({ provider, jobId, call: Number(call), text, micros: units * MICROS[provider], fault, at: now() });
  };
  const speak = account.speak.bind(account);
  account.speak = async (text, wanted, fault) => {
    const hertz = LOWEST_HZ + STEP_HZ * (bills.length - 1);
    const spoken = await speak(text, wanted, fault);
    if (wanted.format === "mp3" || fault === "bad_payload") return spoken;
    const audio = Buffer.from(spoken.audio);
    const start = wanted.format === "wav" ? WAV_HEADER_BYTES : 0;
    // A silence stays silent. The simulator's tone has no two zeros in a row.
    for (let at = start; at + 4 <= audio.length; at += 2)
      if (spoken.audio.readInt32LE(at) !== 0)
        audio.writeInt16LE(8_000 * Math.sin((Math.PI * hertz * at) / spoken.sampleRate), at);
    return { ...spoken, audio };
  };
  return account;
}

/** The numbers of the bills whose readings a mono WAV plays, in order. One that is cut short is left out. */
export function billsHeardIn(wav: Buffer): number[] {
  if (wav.length < WAV_HEADER_BYTES) return [];
  const rate = wav.readUInt32LE(24);
  const start = wav.indexOf("data") + 8;
  const sounds: number[][] = [];
  let lastRise = -Infinity;
  for (let at = start + 2; at + 1 < wav.length; at += 2) {
    if (wav.readInt16LE(at - 2) >= 200 || wav.readInt16LE(at) < 200) continue;
    const seconds = (at - start) / 2 / rate;
    if (seconds - lastRise > 0.05) sounds.push([]);
    sounds.at(-1)!.push((lastRise = seconds));
  }
  // The ends of a sound may be faded.
  const middles = sounds.map((rises) => rises.slice(20, -20)).filter((rises) => rises.at(-1)! - rises[0] > 0.05);
  return middles.map((rises) => Math.round(((rises.length - 1) / (rises.at(-1)! - rises[0]) - LOWEST_HZ) / STEP_HZ));
}

import { createHash } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { type Fault, type FaultOptions, isAmong, type Step, TASK_FAULTS } from "./faults.ts";
import { type ImageFormat, picture, tone, type Tone, UNDECODABLE } from "./media.ts";
import { type Api, bytes, characters, newId, type Protocol, type Reply } from "./protocol.ts";

export interface AccountOptions {
  /** Names the path prefix and the key's variable. */
  name?: string;
  latencyMs?: number;
  /** How long a Replicate or Microi task runs. */
  taskMs?: number;
  /** A sliding window. */
  requestsPerMinute?: number;
  concurrency?: number;
  /** The share of generating requests that are billed and then reset, drawn from `seed`. */
  dropRate?: number;
  /** The share whose replies are whole and come `lateMs` later than the rest. */
  lateRate?: number;
  lateMs?: number;
  seed?: number;
  /** Wins over the rate that a request asks for. Without this or `secondsPerChar`, a WAV is coarse, to keep it small. */
  sampleRate?: number;
  /** The same for every character. By default, speech is about as long as a voice would make it. */
  secondsPerChar?: number;
  /** Speech comes in two halves, this far apart. */
  streamMs?: number;
  /** Each picture has a colour of its own, which takes time to draw. */
  distinctPictures?: boolean;
  /** Each reading is 10 ms longer than the last, so that two of one text can be told apart. */
  distinctReadings?: boolean;
  /** How long a Microi token lives before it is replaced, and for how long it works after that. */
  tokenMs?: number;
}

const COARSE_RATE = 8_000;

/** A Chinese character or a digit is a syllable or more. */
const usualSeconds = (text: string) =>
  (6 * characters(text) + 16 * (text.match(/[\p{sc=Han}\d]/gu)?.length ?? 0)) / 100;

/** One customer of one vendor: its key, its limits, its bills and the faults that await it. */
export class Account {
  readonly key: string;
  readonly url: string;
  readonly provider: { type: string; baseUrl: string; apiKeyEnv: string } & Record<string, unknown>;
  readonly variables: Record<string, string>;
  readonly voice: Protocol["voice"];
  readonly imageModel: Protocol["imageModel"];
  readonly bills: { text: string; units: number; at: number }[] = [];
  readonly stats = {
    requests: 0,
    polls: 0,
    downloads: 0,
    rateLimited: 0,
    dropped: 0,
    late: 0,
    inFlight: 0,
    maxInFlight: 0,
  };
  readonly files = new Map<string, { text: string; reply: Reply }>();
  /** The bodies of the last generating requests, and when the first byte of each reply was written. */
  readonly bodies: unknown[] = [];
  readonly firstBytes: { text: string; at: number }[] = [];
  /** The reference pictures that came with the last request for a picture. */
  references: Buffer[] = [];
  readonly api: Api;
  latencyMs: number;
  dropRate: number;

  #faults: ({ fault: Fault } & Required<FaultOptions>)[] = [];
  #admittedAt: number[] = [];
  #draws = 0;
  #released: Promise<unknown> = Promise.resolve();
  #halfway?: Promise<void>;
  #pictures = 0;
  #readings = 0;

  constructor(
    type: string,
    readonly protocol: Protocol,
    origin: string,
    readonly options: AccountOptions & { name: string },
  ) {
    const apiKeyEnv = `SIMULATOR_${options.name.toUpperCase().replace(/\W/g, "_")}_KEY`;
    this.key = `simulated-key-of-${options.name}`;
    this.url = `${origin}/${options.name}`;
    this.provider = { type, baseUrl: this.url + (protocol.basePath ?? ""), apiKeyEnv, ...protocol.provider };
    this.variables = { [apiKeyEnv]: this.key };
    this.voice = protocol.voice;
    this.imageModel = protocol.imageModel;
    this.latencyMs = options.latencyMs ?? 0;
    this.dropRate = options.dropRate ?? 0;
    this.api = protocol.open(this);
  }

  /** Faults are used up in the order in which they were asked for. */
  fail(fault: Fault, { times = 1, step = "generate", match = "" }: FaultOptions = {}) {
    if (isAmong(TASK_FAULTS, fault) && !(this.protocol.taskFaults?.includes(fault) && step === "generate")) {
      throw new RangeError(`${this.provider.type} has no ${fault} at the ${step} step`);
    }
    this.#faults.push({ fault, times, step, match });
  }

  heal() {
    this.#faults = [];
  }

  /** Until the release, work is billed and never ends: a reply is withheld, or a task is accepted and stays running. */
  hold(): () => void {
    let release = () => {};
    this.#released = Promise.all([this.#released, new Promise<void>((resolve) => (release = resolve))]);
    return release;
  }

  /** Until the release, each reply stops after its first half. */
  holdHalfway(): () => void {
    let release = () => {};
    this.#halfway = new Promise<void>((resolve) => (release = resolve));
    return release;
  }

  // The rest is for the protocols and the server.

  takeFault(step: Step, text: string, only?: Fault) {
    const next = this.#faults.find((entry) => entry.times > 0 && entry.step === step && text.includes(entry.match));
    if (!next || (only && next.fault !== only)) return undefined;
    next.times -= 1;
    return next.fault;
  }

  /** The refusal that a generating request gets for passing a limit, if it does. */
  throttle(): Reply | undefined {
    const { concurrency = Infinity, requestsPerMinute } = this.options;
    const { refusals, tooManyAtOnce = refusals.rate_limit } = this.protocol;
    if (this.stats.inFlight >= concurrency) return tooManyAtOnce;
    if (requestsPerMinute === undefined) return undefined;
    const now = Date.now();
    if (now - (this.#admittedAt.at(-requestsPerMinute) ?? 0) < 60_000) return refusals.rate_limit;
    this.#admittedAt.push(now);
    return undefined;
  }

  /** What the second half of a reply waits for. Undefined if replies are sent at once. */
  secondHalf(): Promise<void> | undefined {
    const { streamMs } = this.options;
    return this.#halfway ?? (streamMs === undefined ? undefined : delay(streamMs, undefined, { ref: false }));
  }

  drawFault(): Fault | undefined {
    const { seed = 1, lateRate = 0 } = this.options;
    if (this.dropRate + lateRate === 0) return undefined;
    const draw = createHash("sha256").update(`${seed} ${this.#draws++}`).digest().readUInt32BE() / 2 ** 32;
    return draw < this.dropRate ? "reset_after" : draw < this.dropRate + lateRate ? "late" : undefined;
  }

  async beLate() {
    this.stats.late += 1;
    await delay(this.options.lateMs ?? 15_000, undefined, { ref: false });
  }

  bill(text: string, units: number) {
    this.bills.push({ text, units, at: Date.now() });
  }

  async finishRequest() {
    if (this.latencyMs > 0) await delay(this.latencyMs, undefined, { ref: false });
    if (!this.protocol.taskFaults) await this.#released;
  }

  async finishTask() {
    await delay(this.options.taskMs ?? 0, undefined, { ref: false });
    await this.#released;
  }

  async speak(text: string, wanted: Omit<Tone, "seconds">, fault?: Fault) {
    const extra = this.options.distinctReadings ? (this.#readings++ % 40) / 100 : 0;
    const { secondsPerChar } = this.options;
    const isCoarse = wanted.format === "wav" && secondsPerChar === undefined;
    const sampleRate = this.options.sampleRate ?? (isCoarse ? COARSE_RATE : wanted.sampleRate);
    const whole =
      Math.max(0.1, secondsPerChar === undefined ? usualSeconds(text) : characters(text) * secondsPerChar) + extra;
    const spoilt: Partial<Record<Fault, Pick<Tone, "seconds" | "silence">>> = {
      silent: { seconds: whole, silence: [0, whole] },
      cut_short: { seconds: whole / 10 },
      looped: { seconds: whole * 8 },
      long_pause: { seconds: whole + 10, silence: [whole / 2, whole / 2 + 10] },
    };
    const { seconds, silence } = (fault && spoilt[fault]) ?? { seconds: whole };
    const audio = fault === "bad_payload" ? UNDECODABLE : await tone({ ...wanted, seconds, sampleRate, silence });
    return { audio, seconds, sampleRate };
  }

  /** Bills the pictures at once, and gives them when they are drawn. */
  async draw(
    prompt: string,
    wanted: { width: number; height: number; format: ImageFormat; count: number; references?: (Buffer | string)[] },
    fault?: Fault,
  ) {
    // One that is text is a data URL, or bare base64.
    this.references = (wanted.references ?? []).map((each) =>
      typeof each === "string" ? Buffer.from(each.split(",").at(-1)!, "base64") : each,
    );
    const count = fault === "fewer_images" ? wanted.count - 1 : wanted.count;
    if (count > 0) this.bill(prompt, count);
    const next = () =>
      picture(wanted.width, wanted.height, wanted.format, this.options.distinctPictures ? ++this.#pictures : 0);
    return Promise.all(Array.from({ length: count }, () => (fault === "bad_payload" ? UNDECODABLE : next())));
  }

  /** Gives a file an address. */
  publish(text: string, content: Buffer, mediaType: string) {
    const name = `${newId()}.${mediaType.split("/")[1]}`;
    this.files.set(name, { text, reply: bytes(content, mediaType) });
    return `${this.url}/files/${name}`;
  }
}

/** Tells from its length and its silences whether audio can be its text. `npm run calibrate` measures these limits. */
import type { Suspect } from "@onetake/contracts";
import type { Hearing } from "@onetake/media";
import { type SpokenLength, spokenLengthOf } from "./spoken-length.ts";

/** The audio is whole, and cannot be its text. The message never quotes the text. */
export class BadAudioError extends Error {
  override readonly name = "BadAudioError";
}

/** How many times shorter or longer than expected a line may be, and the seconds that spare a short line. */
interface Limits {
  shorter: number;
  longer: number;
  spareSeconds: number;
}

const FOR_ANY_VOICE: Limits = { shorter: 4, longer: 4.5, spareSeconds: 3 };
const FOR_A_NEW_VOICE: Limits = { shorter: 1.8, longer: 1.9, spareSeconds: 0.8 };
const FOR_A_KNOWN_VOICE: Limits = { shorter: 1.6, longer: 1.6, spareSeconds: 0.8 };

/** A line may fall short by this much besides, which is more than a word that is swallowed. */
const SWALLOWED_SECONDS = 0.15;
const LONGEST_SILENCE_SECONDS = 3;

/** A voice's pace is the median of its last lines, of those that are long and plain enough to show it. */
const PACE_LINES = { fewest: 3, most: 15 };
const SHORTEST_FOR_PACE_SECONDS = 1.2;

/** A voice that loops or skips in every line must not make that its pace. */
const FURTHEST_PACE = 1.6;
const MOST_VOICES = 2_000;

export interface Line {
  /** Equal for the lines that should have one pace. */
  voice: string;
  text: string;
  speed: number;
}

export interface Flaw extends Pick<Suspect, "time" | "reason"> {
  /** Why it is no result at all. Without this, it is only suspect. */
  fault?: string;
}

/** A pace is a multiple of the time that a usual voice takes. */
type Paces = [quickest: number, slowest: number];
type Bounds = Pick<SpokenLength, "least" | "most">;

/** Leaves out the rarer ways to read a text. To take one of them makes a line suspect at most. */
const likely = ({ least, usual, most }: SpokenLength): Bounds => ({
  least: (least + usual) / 2,
  most: Math.min(most, 1.2 * usual),
});

function misfit(seconds: number, length: Bounds, [quickest, slowest]: Paces, limits: Limits): Flaw | undefined {
  if (seconds < (length.least * quickest) / limits.shorter - SWALLOWED_SECONDS * quickest)
    return { time: 0, reason: "too_short" };
  if (seconds > (length.most * limits.longer + limits.spareSeconds) * slowest) return { time: 0, reason: "too_long" };
}

/** Learns each voice's pace in this process alone, so that a check costs no request. Only what is suspect depends on it. */
export class LineChecker {
  /** Each voice's paces by their text's length, so that a text which is bought again and again counts once. */
  private readonly voices = new Map<string, Map<number, number>>();

  check({ voice, text, speed }: Line, { spokenSeconds, silence }: Hearing): Flaw | undefined {
    const length = spokenLengthOf(text);
    if (spokenSeconds === 0 && length.least > 0)
      return { time: 0, reason: "long_silence", fault: "The provider's audio has no sound." };
    // Some servers take a speed and ignore it.
    const asked: Paces = [Math.min(1, 1 / speed), Math.max(1, 1 / speed)];
    const bad = misfit(spokenSeconds, length, asked, FOR_ANY_VOICE);
    if (bad) {
      const usual = length.usual / speed;
      const fault = `The provider's audio speaks for ${spokenSeconds.toFixed(1)} s, and its text takes about ${usual.toFixed(1)} s.`;
      return { ...bad, fault };
    }

    const key = `${length.isSyllabic} ${voice}`;
    const [paces, limits] = this.expectedOf(key, speed, asked);
    this.learn(key, length, spokenSeconds);
    if (silence.seconds > LONGEST_SILENCE_SECONDS * asked[1] && !length.mayPause)
      return { time: Number(silence.at.toFixed(2)), reason: "long_silence" };
    return misfit(spokenSeconds, likely(length), paces, limits);
  }

  private expectedOf(key: string, speed: number, asked: Paces): [Paces, Limits] {
    const heard = [...(this.voices.get(key)?.values() ?? [])].sort((a, b) => a - b);
    const median = heard[heard.length >> 1];
    if (median === undefined) return [asked, FOR_A_NEW_VOICE];
    const own = Math.min(Math.max(median, asked[0] / FURTHEST_PACE), asked[1] * FURTHEST_PACE);
    if (heard.length >= PACE_LINES.fewest) return [[own, own], FOR_A_KNOWN_VOICE];
    // A line or two may be faulty themselves, and show only whether the speed is heeded.
    const isHeeded = Math.abs(Math.log(own * speed)) < Math.abs(Math.log(own));
    return [isHeeded ? [1 / speed, 1 / speed] : asked, FOR_A_NEW_VOICE];
  }

  private learn(key: string, { least, usual }: SpokenLength, seconds: number): void {
    if (usual < SHORTEST_FOR_PACE_SECONDS || least < usual / 2) return;
    const paces = this.voices.get(key) ?? new Map<number, number>();
    setNewest(paces, usual, seconds / usual, PACE_LINES.most);
    setNewest(this.voices, key, paces, MOST_VOICES);
  }
}

function setNewest<K, V>(map: Map<K, V>, key: K, value: V, most: number): void {
  map.delete(key);
  map.set(key, value);
  if (map.size > most) map.delete(map.keys().next().value as K);
}

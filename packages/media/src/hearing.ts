/** Finds where a plain WAV or MP3 has sound. Nothing is decoded, so a sender can afford it for every reply. */
import { frameAt, levelOfFrame } from "./mp3-frames.ts";
import { mp3Parts } from "./mp3.ts";
import { isWav, type WavPart, wavParts } from "./wav.ts";

/** A block of a WAV is judged by about this many of its samples. */
const BLOCK_SECONDS = 0.05;
const SAMPLES_PER_BLOCK = 40;

/** Below either is silence: 60 dB under full scale, or in a WAV, 40 dB under its loudest. An MP3's levels are too rough for that. */
const FAINTEST = 0.001;
const FAINTEST_SHARE = 0.01;

/** A gap between words counts as speech, and so does this much of a longer pause. */
const LONGEST_GAP_SECONDS = 0.2;

export interface Hearing {
  /** How long it speaks, without its pauses. 0 if it has no sound. */
  spokenSeconds: number;
  /** The longest silence, and the second at which it begins. */
  silence: { at: number; seconds: number };
}

/** The level of each stretch of `seconds`, where full scale is 1. */
interface Levels {
  levels: number[];
  seconds: number;
  floor: number;
}

/** Takes the bytes that `inspectAudio` gave. */
export function hear(bytes: Buffer): Hearing {
  const { levels, seconds, floor } = isWav(bytes) ? levelsOfWav(wavParts(bytes)[0] as WavPart) : levelsOfMp3(bytes);
  const silence = { at: 0, seconds: 0 };
  let [spokenSeconds, quietFrom] = [0, 0];
  for (let at = 0; at <= levels.length; at++) {
    const isEnd = at === levels.length;
    if (!isEnd && !((levels[at] ?? 0) >= floor)) continue;
    const gap = (at - quietFrom) * seconds;
    if (gap > silence.seconds) Object.assign(silence, { at: quietFrom * seconds, seconds: gap });
    if (!isEnd) spokenSeconds += seconds + (quietFrom > 0 ? Math.min(gap, LONGEST_GAP_SECONDS) : 0);
    quietFrom = at + 1;
  }
  return { spokenSeconds, silence };
}

/** Gives the sample at a byte's offset, as exactly as telling sound from silence needs. */
function sampleReader({ audio, encoding }: WavPart, size: number): (at: number) => number {
  const view = new DataView(audio.buffer, audio.byteOffset, audio.length);
  if (encoding === "float") return (at) => (size === 8 ? view.getFloat64(at, true) : view.getFloat32(at, true));
  if (encoding === "integer")
    return size === 1 ? (at) => view.getUint8(at) / 0x80 : (at) => view.getInt16(at + size - 2, true) / 0x8000;
  // A-law and mu-law hold a sign and a three-bit exponent, with some of their bits inverted.
  const inverted = encoding === "a-law" ? 0x55 : 0xff;
  return (at) => {
    const byte = view.getUint8(at) ^ inverted;
    return ((byte & 0x80 ? -1 : 1) * (2 ** ((byte >> 4) & 7) - 1)) / 0x80;
  };
}

function levelsOfWav(part: WavPart): Levels {
  const { audio, format, frameBytes, sampleRate } = part;
  const size = Math.ceil(format.readUInt16LE(14) / 8);
  const sampleAt = sampleReader(part, size);
  const blockFrames = Math.ceil(sampleRate * BLOCK_SECONDS);
  // The one sample more moves each step on to the next channel.
  const step = Math.floor(blockFrames / SAMPLES_PER_BLOCK) * frameBytes + size;
  const levels: number[] = [];
  for (let start = 0; start < audio.length; start += blockFrames * frameBytes) {
    const last = Math.min(start + blockFrames * frameBytes, audio.length) - size;
    let [lowest, highest] = [Infinity, -Infinity];
    for (let at = start; at <= last; at += step) {
      const sample = sampleAt(at);
      if (sample < lowest) lowest = sample;
      if (sample > highest) highest = sample;
    }
    // A steady offset is no sound.
    levels.push((highest - lowest) / 2);
  }
  const loudest = levels.reduce((most, level) => (level > most ? Math.min(level, 1) : most), 0);
  return { levels, seconds: blockFrames / sampleRate, floor: Math.max(FAINTEST, FAINTEST_SHARE * loudest) };
}

function levelsOfMp3(bytes: Buffer): Levels {
  const levels: number[] = [];
  let seconds = 0;
  for (const run of mp3Parts(bytes).parts.flatMap(({ runs }) => runs)) {
    for (let offset = 0, frame; (frame = frameAt(run, offset)); offset += frame.size) {
      levels.push(levelOfFrame(run, offset, frame));
      seconds = frame.samples / frame.sampleRate;
    }
  }
  return { levels, seconds, floor: FAINTEST };
}

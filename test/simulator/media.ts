import { execa } from "execa";
import sharp from "sharp";

export type ImageFormat = "png" | "jpeg" | "webp";

const made = new Map<string, Promise<Buffer>>();

function once(key: string, make: () => Promise<Buffer>) {
  const result = made.get(key) ?? make();
  made.set(key, result);
  return result;
}

export const UNDECODABLE = Buffer.from("These bytes are neither a sound nor a picture. ".repeat(40));

export interface Tone {
  format: "wav" | "pcm" | "mp3";
  seconds: number;
  sampleRate: number;
  /** What a streaming server writes in a WAV's two size fields. */
  placeholder?: number;
  /** The seconds between which it has no sound. */
  silence?: [from: number, to: number];
}

async function wav({ seconds, sampleRate, placeholder, silence }: Tone) {
  const oneSecond = await once(`sine ${sampleRate}`, async () => {
    const samples = Int16Array.from(
      { length: sampleRate },
      (_, index) => 8_000 * Math.sin((2 * Math.PI * 440 * index) / sampleRate),
    );
    return Buffer.from(samples.buffer);
  });
  const size = 2 * Math.round(seconds * sampleRate);
  const file = Buffer.allocUnsafe(44 + size).fill(oneSecond, 44);
  if (silence) file.subarray(44).fill(0, ...silence.map((second) => 2 * Math.round(second * sampleRate)));
  file.write("RIFF", 0);
  file.writeUInt32LE(placeholder ?? 36 + size, 4);
  file.write("WAVEfmt ", 8);
  file.writeUInt32LE(16, 16);
  file.writeUInt16LE(1, 20); // PCM
  file.writeUInt16LE(1, 22); // mono
  file.writeUInt32LE(sampleRate, 24);
  file.writeUInt32LE(sampleRate * 2, 28);
  file.writeUInt16LE(2, 32);
  file.writeUInt16LE(16, 34);
  file.write("data", 36);
  file.writeUInt32LE(placeholder ?? size, 40);
  return file;
}

export function tone(wanted: Tone): Promise<Buffer> {
  if (wanted.format === "wav") return wav(wanted);
  if (wanted.format === "pcm") return wav(wanted).then((file) => file.subarray(44));
  return once(`mp3 ${wanted.seconds} ${wanted.sampleRate} ${wanted.silence}`, async () => {
    const input = await wav(wanted);
    const { stdout } = await execa("ffmpeg", ["-f", "wav", "-i", "-", "-f", "mp3", "-"], { input, encoding: "buffer" });
    return Buffer.from(stdout);
  });
}

export const picture = (width: number, height: number, format: ImageFormat, variant = 0): Promise<Buffer> =>
  once(`${format} ${width}x${height} ${variant}`, () => {
    const background = { r: (0x35 + 16 * variant) % 256, g: (0x60 + 16 * (variant >> 4)) % 256, b: 0x7a };
    return sharp({ create: { width, height, channels: 3, background } })
      .toFormat(format)
      .toBuffer();
  });

export const audioType = (format: Tone["format"]) => (format === "mp3" ? "audio/mpeg" : `audio/${format}`);

/** Writes the ID3 tag at the start of an MP3. */

const sevenBits = (size: number): Buffer => Buffer.from([21, 14, 7, 0].map((shift) => (size >> shift) & 0x7f));

export const word = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer).swap32();

export function id3Frame(id: string, body: Buffer, version = 3): Buffer {
  return Buffer.concat([Buffer.from(id), (version === 4 ? sevenBits : word)(body.length), Buffer.alloc(2), body]);
}

/** The frame that holds the label of a model's work. */
export const aigcFrame = (aigc: string, version?: number): Buffer =>
  id3Frame("TXXX", Buffer.concat([Buffer.of(1), Buffer.from(`\ufeffAIGC\0\ufeff${aigc}`, "utf16le")]), version);

export function id3Tag(frames: Buffer[], version = 3): Buffer {
  // A tag may not be empty, and some readers overlook a last frame that has no padding after it.
  const body = Buffer.concat([...frames, Buffer.alloc(16)]);
  return Buffer.concat([Buffer.from("ID3"), Buffer.of(version, 0, 0), sevenBits(body.length), body]);
}

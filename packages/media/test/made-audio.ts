/** Audio files that are built byte by byte, with whatever sizes and counts a test wants in their headers. */

export function chunk(id: string, body: Buffer, size = body.length) {
  const header = Buffer.from(`${id}....`);
  header.writeUInt32LE(size, 4);
  return Buffer.concat([header, body, Buffer.alloc(body.length % 2)]);
}

export function madeWav({ frames, rate = 8_000, channels = 1, bits = 16, encoding = 1, size = undefined }) {
  const frameBytes = (channels * bits) / 8;
  const format = Buffer.alloc(16);
  format.writeUInt16LE(encoding, 0);
  format.writeUInt16LE(channels, 2);
  format.writeUInt32LE(rate, 4);
  format.writeUInt32LE(rate * frameBytes, 8);
  format.writeUInt16LE(frameBytes, 12);
  format.writeUInt16LE(bits, 14);
  const audio = Buffer.alloc(frames * frameBytes, "\x01\x02\x03\x04", "latin1");
  return chunk("RIFF", Buffer.concat([Buffer.from("WAVE"), chunk("fmt ", format), chunk("data", audio, size)]), size);
}

/** Silent mono frames of 24 ms at 24 kHz. With `count`, a Xing frame that declares so many comes first. */
export function madeMp3({ frames, count = undefined, isVariable = false }) {
  const frame = (isSmall) => {
    const bytes = Buffer.alloc(isSmall ? 96 : 192);
    bytes.writeUInt32BE(isSmall ? 0xfff344c0 : 0xfff384c0);
    return bytes;
  };
  const xing = frame(false);
  xing.write("Xing\0\0\0\x01", 13, "latin1");
  xing.writeUInt32BE(count ?? 0, 21);
  const sound = Array.from({ length: frames }, (_, at) => frame(isVariable && at % 2 === 1));
  return Buffer.concat(count === undefined ? sound : [xing, ...sound]);
}

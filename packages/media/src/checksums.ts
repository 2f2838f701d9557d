/** Ogg and FLAC use checksums that start at 0 and take each byte's high bit first. Node's `crc32` does neither. */
function checksumOf(polynomial: number): (bytes: Buffer, sum?: number) => number {
  const steps = Int32Array.from({ length: 256 }, (_, byte) => {
    let step = byte << 24;
    for (let bit = 0; bit < 8; bit++) step = step < 0 ? (step << 1) ^ polynomial : step << 1;
    return step;
  });
  return (bytes, sum = 0) => {
    for (let at = 0; at < bytes.length; at++) sum = (sum << 8) ^ (steps[(sum >>> 24) ^ (bytes[at] ?? 0)] ?? 0);
    return sum;
  };
}

export const oggChecksum = checksumOf(0x04c11db7);

/** Its 16 bits are the high ones. */
export const flacChecksum = checksumOf(0x8005 << 16);

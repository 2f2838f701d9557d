import { execa } from "execa";

/** What ffmpeg makes of audio in any format: 16-bit mono samples at 24 kHz, and the codec that it found. */
export async function decode(bytes: Uint8Array) {
  const { stdout, stderr } = await execa("ffmpeg", ["-i", "-", "-ac", "1", "-ar", "24000", "-f", "s16le", "-"], {
    input: bytes,
    encoding: "buffer",
    stripFinalNewline: false,
  });
  const codec = /Audio: (\w+)/.exec(Buffer.from(stderr).toString())![1];
  return { codec, samples: Buffer.from(stdout), seconds: stdout.length / 48_000 };
}

/** Opens a stream, and resolves with its first chunk. `whole` reads on, and gives all of it. */
export async function tuneIn(answer: Response | Promise<Response>) {
  const response = await answer;
  if (!response.ok) throw new Error(`${response.status}: ${await response.text()}`);
  const reader = response.body!.getReader();
  const chunks = [(await reader.read()).value!];
  async function whole() {
    for (let next = await reader.read(); !next.done; next = await reader.read()) chunks.push(next.value);
    return Buffer.concat(chunks);
  }
  return { response, first: Buffer.from(chunks[0]), whole, hangUp: () => reader.cancel() };
}

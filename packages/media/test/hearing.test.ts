import { execa } from "execa";
import { it } from "vitest";
import { cleanAudio, hear } from "../src/index.ts";

/** A second of sound, two of faint hiss, and a second of sound. Where there are two channels, the first is empty. */
const SPEECH = "if(between(t,1,3),0.0001*random(0),0.2*sin(2*PI*330*t))";

async function heard(sound: string, encoding: string) {
  const args = ["-f", "lavfi", "-i", `aevalsrc='${sound}':d=4`, ...encoding.split(" "), "-"];
  const { stdout } = await execa("ffmpeg", args, { encoding: "buffer", stripFinalNewline: false });
  return hear((await cleanAudio(Buffer.from(stdout), "wav")).bytes);
}

it.concurrent.for([
  ...["s16le", "s24le", "u8", "f32le", "alaw", "mulaw"].map((name) => [SPEECH, `-c:a pcm_${name} -f wav`]),
  [`0|${SPEECH}`, "-ar 48000 -f wav"],
  [SPEECH, "-ar 24000 -f mp3"],
  [SPEECH, "-ar 44100 -f mp3"],
  [`0|${SPEECH}`, "-ar 24000 -f mp3"],
  [`0|${SPEECH}`, "-ar 44100 -f mp3"],
])("finds the speech and the silence of %s as %s", async ([sound, encoding], { expect }) => {
  const { spokenSeconds, silence } = await heard(sound, encoding);
  expect([spokenSeconds, silence.at, silence.seconds]).toEqual([2.2, 1, 2].map((each) => expect.closeTo(each, 0)));
});

it.concurrent.for([
  ["0", "-f mp3"],
  ["0.3", "-f wav"],
  ["0.0003*random(0)", "-f wav"],
  ["0.0003*(random(0)-0.5)", "-f mp3"],
])("hears nothing in %s as %s", async ([sound, encoding], { expect }) => {
  expect((await heard(sound, encoding)).spokenSeconds).toBe(0);
});

import { execa } from "execa";
import sharp from "sharp";
import { expect, it } from "vitest";
import { aigcIn, labelIn } from "../src/ai-label/label.ts";
import { cleanAudio, finishPicture, labelled, toReference, withLabel } from "../src/index.ts";

const THEIRS = JSON.stringify({ Label: "1", ContentProducer: "某厂 <A&B>", ProduceID: "}7", ReservedCode1: "c2ln" });
const plain = () => sharp({ create: { width: 200, height: 100, channels: 4, background: "#3366cc80" } });
const exiftool = async (input, ...options) =>
  (await execa("exiftool", ["-u", "-s", ...options, "-"], { input })).stdout;
const tone = async (...output) =>
  Buffer.from(
    (await execa("ffmpeg", ["-v", "error", "-f", "lavfi", "-i", "sine=d=1", ...output, "-"], { encoding: "buffer" }))
      .stdout,
  );

it.for(["png", "jpeg", "webp"])("carries a provider's label into a titled %s, within its bytes", async (format) => {
  const source = await withLabel(await plain().png().toBuffer(), { aigc: THEIRS });
  const made = await finishPicture(source, {
    format,
    title: "存钱✨",
    maxBytes: 20_000,
    labelling: { isGenerated: true },
  });
  expect(await labelIn(made)).toEqual({ aigc: THEIRS, sourceType: "compositeSynthetic" });
  const report = await exiftool(made);
  expect([report.includes(THEIRS), /Warning/.test(report), made.length <= 20_000]).toEqual([true, false, true]);
});

it.for(["png", "jpeg", "webp"])(
  "labels a %s that passes through only for a producer, and keeps its pixels and its XMP",
  async (format) => {
    const xmp = `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/" dc:source="The pier"/></rdf:RDF></x:xmpmeta>`;
    const source = await plain().withXmp(xmp).toFormat(format).toBuffer();
    expect(await finishPicture(source, { labelling: { isGenerated: true } })).toBe(source);
    const labelling = { isGenerated: true, producer: "书店" };
    const made = await finishPicture(source, { labelling });
    expect(await exiftool(made)).toMatch(/The pier[^]*"ContentProducer":"书店"[^]*trainedAlgorithmicMedia/);
    expect((await sharp(made).raw().toBuffer()).equals(await sharp(source).raw().toBuffer())).toBe(true);
    const signed = Buffer.concat([source, Buffer.from("jumdc2pa")]);
    expect(await finishPicture(signed, { labelling })).toBe(signed);
  },
);

it("does not call a photo a model's work, and keeps the label of an upload that loses its Exif", async () => {
  expect(await labelIn(await finishPicture(await plain().png().toBuffer(), { title: "Mine" }))).toEqual({});
  const inExif = `{"AIGC":{"Label":"1","ContentProducer":"x"}}`;
  const kept = await toReference(
    await plain()
      .withExif({ IFD2: { UserComment: inExif } })
      .jpeg()
      .toBuffer(),
  );
  expect([(await sharp(kept).metadata()).exif, (await labelIn(kept)).aigc]).toEqual([undefined, inExif.slice(8, -1)]);
});

it("carries a label through the decoding of audio, and adds to an MP3's own tag", async () => {
  const flac = await tone("-metadata", `AIGC=${THEIRS}`, "-f", "flac");
  for (const format of ["wav", "mp3"]) expect(aigcIn((await cleanAudio(flac, format)).bytes)).toBe(THEIRS);
  const mp3 = await tone("-metadata", "title=Tide", "-f", "mp3");
  expect(await exiftool(await labelled(mp3, mp3, { isGenerated: true, producer: "书店" }))).toMatch(
    /\(AIGC\) .*书店[^]*Title +: Tide/,
  );
  expect(aigcIn(Buffer.from(`\ufeffAIGC\0${THEIRS}`, "utf16le").swap16())).toBe(THEIRS);
});

it.for(["wav", "mp3"])("puts the operator's name in the one label of a %s that we have decoded", async (format) => {
  const { bytes } = await cleanAudio(await tone("-f", "flac"), format);
  expect(aigcIn(bytes)).toContain('"Onetake"');
  const report = await exiftool(await labelled(bytes, bytes, { isGenerated: true, producer: "书店" }), "-a", "-b");
  expect(report.match(/"ContentProducer":".*?"/g)).toEqual(['"ContentProducer":"书店"']);
});

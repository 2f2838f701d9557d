import { expect, it } from "vitest";
import { toSrt, toWebVtt } from "../src/subtitle-files.ts";

it("writes cues in which markup, arrows and blank lines stay text", () => {
  const cues = [
    { start: 0, end: 59.9996, speaker: "旁白", text: "天亮了。" },
    { start: 3661.5, end: 90000, speaker: "A>\n\n<B", text: "<b>&amp;\r\n \r\n00:01.000 --> 00:02.000\n" },
  ];
  expect(toWebVtt(cues).split("\n\n")).toEqual([
    "WEBVTT",
    "00:00:00.000 --> 00:01:00.000\n<v 旁白>天亮了。",
    "01:01:01.500 --> 25:00:00.000\n<v A&gt; &lt;B>&lt;b&gt;&amp;amp;\n00:01.000 --&gt; 00:02.000\n",
  ]);
});

it("writes SRT in which no words are taken for markup or for times", () => {
  const srt = toSrt([{ start: 3_661.5, end: 3_662, speaker: "Ana", text: "<b>1 < 2 & {\\an8}\n\na --> b" }]);
  expect(srt).toBe("1\n01:01:01,500 --> 01:01:02,000\n<\u2060b>1 < 2 & {\u2060\\an8}\na --\u2060> b\n");
});

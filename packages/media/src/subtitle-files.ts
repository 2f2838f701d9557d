export interface Cue {
  /** Seconds. */
  start: number;
  end: number;
  speaker: string;
  text: string;
}

export function toWebVtt(cues: readonly Cue[]): string {
  const blocks = cues.map(({ start, end, speaker, text }) => {
    const voice = escapedLines(speaker).join(" ");
    return `${timestamp(start)} --> ${timestamp(end)}\n<v ${voice}>${escapedLines(text).join("\n")}`;
  });
  return `${["WEBVTT", ...blocks].join("\n\n")}\n`;
}

/** SRT has no place for a speaker and no escapes, so an invisible joiner breaks up what a player would obey. */
export function toSrt(cues: readonly Cue[]): string {
  const blocks = cues.map(({ start, end, text }, at) => {
    const times = [start, end].map((seconds) => timestamp(seconds).replace(".", ",")).join(" --> ");
    return [
      at + 1,
      times,
      ...linesOf(text.replace(/<(?=[a-z/])|\{(?=\\|\w:)|\\(?=[Nnh])|--(?=>)/gi, "$&\u2060")),
      "",
    ].join("\n");
  });
  return blocks.join("\n");
}

const CUE = /^(?:\d+\n)?([\d:]+)[.,](\d{3}) --> ([\d:]+)[.,](\d{3})\n([^]*)/;

/** The cues of a file that we wrote, later by `seconds`, as blocks of `format`. An SRT's are numbered from `first`. */
export function shiftSubtitles(file: string, seconds: number, format: "vtt" | "srt", first: number): string[] {
  const moved = (clock = "", ms = ""): string => {
    const time = timestamp(
      clock.split(":").reduce((sum, part) => 60 * sum + Number(part), 0) + Number(ms) / 1_000 + seconds,
    );
    return format === "srt" ? time.replace(".", ",") : time;
  };
  const cues = file
    .trimEnd()
    .split("\n\n")
    .flatMap((block) => [CUE.exec(block) ?? []].filter(({ length }) => length > 0));
  return cues.map(
    ([, from, fromMs, to, toMs, text], at) =>
      `${format === "srt" ? `${first + at}\n` : ""}${moved(from, fromMs)} --> ${moved(to, toMs)}\n${text}\n\n`,
  );
}

/** A blank line would end the cue, so there are none. */
const linesOf = (text: string): string[] =>
  text
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter((line) => line !== "");

/** Escaping ">" also disarms "-->". */
const escapedLines = (text: string): string[] =>
  linesOf(text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"));

function timestamp(seconds: number): string {
  const ms = Math.round(seconds * 1000);
  const hours = String(Math.floor(ms / 3_600_000)).padStart(2, "0");
  return `${hours}:${new Date(ms).toISOString().slice(14, 23)}`;
}

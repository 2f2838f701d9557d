interface Cue {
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

/** A blank line would end the cue, so there are none. Escaping ">" also disarms "-->". */
function escapedLines(text: string): string[] {
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return escaped
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter((line) => line !== "");
}

function timestamp(seconds: number): string {
  const ms = Math.round(seconds * 1000);
  const hours = String(Math.floor(ms / 3_600_000)).padStart(2, "0");
  return `${hours}:${new Date(ms).toISOString().slice(14, 23)}`;
}

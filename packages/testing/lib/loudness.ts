import { execa } from "execa";

/** A file's integrated loudness and true peak, by ffmpeg's own meter. */
export async function measureLoudness(path: string): Promise<{ lufs: number; truePeak: number }> {
  const { stderr } = await execa("ffmpeg", [
    "-i",
    path,
    "-vn",
    "-af",
    "ebur128=peak=true:framelog=verbose",
    "-f",
    "null",
    "-",
  ]);
  return { lufs: Number(/I: +(\S+) LUFS/.exec(stderr)?.[1]), truePeak: Number(/Peak: +(\S+) dBFS/.exec(stderr)?.[1]) };
}

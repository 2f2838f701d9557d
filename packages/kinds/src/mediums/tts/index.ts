import type { SpeechOrder } from "@onetake/contracts";
import { cleanAudio, inspectAudio, isHeavyAudio } from "@onetake/media";
import type { MediumRules } from "../../medium.ts";

export const tts: MediumRules<SpeechOrder> = {
  offeredIn: ({ voices }) => voices,
  workToInspect: (files) => (files.some(isHeavyAudio) ? "ffmpeg" : "headers"),
  async inspect({ format, voiceVersion }, bytes, source) {
    const audio = await (source === "storage" ? inspectAudio(bytes) : cleanAudio(bytes, format));
    return { ...audio, voiceVersion };
  },
  billedUnits: (_order, _fileCount, counted) => counted,
  warningsFor: () => [],
};

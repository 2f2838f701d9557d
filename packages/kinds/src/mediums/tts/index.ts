import { type SpeechOrder, targetOf } from "@onetake/contracts";
import { cleanAudio, hear, inspectAudio, isHeavyAudio } from "@onetake/media";
import type { MediumRules } from "../../medium.ts";
import { BadAudioError, LineChecker } from "./line-checker.ts";

const checker = new LineChecker();

export const tts: MediumRules<SpeechOrder> = {
  offeredIn: ({ voices }) => voices,
  workToInspect: (files) => (files.some(isHeavyAudio) ? "ffmpeg" : "headers"),
  async inspect(order, bytes, { source, tenant, speed }) {
    const { provider, options, text, format, voiceVersion } = order;
    const audio = await (source === "storage" ? inspectAudio(bytes) : cleanAudio(bytes, format));
    const voice = JSON.stringify([tenant, provider, targetOf(order), options]);
    const flaw = checker.check({ voice, text, speed }, hear(audio.bytes));
    if (flaw?.fault && source === "provider") throw new BadAudioError(flaw.fault);
    return { ...audio, voiceVersion, suspect: flaw && [{ time: flaw.time, reason: flaw.reason }] };
  },
  billedUnits: (_order, _fileCount, counted) => counted,
  warningsFor: () => [],
};

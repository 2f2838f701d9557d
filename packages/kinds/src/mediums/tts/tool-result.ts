import type { Output, ToolResult } from "@onetake/contracts";

export const AUDIO_RESULT_FIELDS = ["audio_path", "duration", "voice_version"] as const;

export const audioResult = (audio?: Output): Partial<ToolResult> => ({
  audio_path: audio?.url,
  duration: audio?.duration,
  voice_version: audio?.voiceVersion ?? "",
});

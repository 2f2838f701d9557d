export const AUDIO_TYPES = { wav: "audio/wav", mp3: "audio/mpeg", m4b: "audio/mp4" };
export const SUBTITLE_TYPES = { vtt: "text/vtt", srt: "application/x-subrip" };

import type { Starter } from "../../adapter.ts";

const UNTRIED = "Written from its reference, and not run with the real program";

const voice = (id: string, provider: string, name: string, description: string): string => `${id}:
  provider: ${provider}
  voice: ${name}
  description: ${description}
  pricePerMillionChars: 0
  consent: synthetic voice (${provider})`;

export const FESTIVAL_STARTER: Starter = {
  provider: `festival: # An example to change, which was run with Debian's festival and festvox-kallpc16k
  type: command
  concurrency: 2
  speech:
    run: [text2wave, -eval, "(voice_{{voice}})", -o, "{{output}}"]
    stdin: "{{text}}"`,
  voices: voice("kal", "festival", "kal_diphone", "English, male"),
};

const PIPER: Starter = {
  provider: `piper: # Free and natural, on any CPU. ${UNTRIED}
  # First, in this folder: pip install piper-tts, and then
  # python3 -m piper.download_voices en_US-lessac-medium zh_CN-huayan-medium
  type: command
  concurrency: 2
  speech:
    run: [piper, -m, "{{voice}}", -f, "{{output}}"]
    stdin: "{{text}}"
    refuse: ["[["] # Piper reads what follows as phonemes`,
  voices: [
    voice("lessac", "piper", "en_US-lessac-medium", "English, female"),
    voice("huayan", "piper", "zh_CN-huayan-medium", "Mandarin, female"),
  ].join("\n"),
};

const EDGE_TTS: Starter = {
  provider: `edge-tts: # Free and natural. It is unofficial, and sends the text to Microsoft. ${UNTRIED}
  type: command # First: pip install edge-tts
  speech:
    run: [edge-tts, --voice, "{{voice}}", --file, "-"]
    stdin: "{{text}}"`,
  voices: [
    voice("edge_aria", "edge-tts", "en-US-AriaNeural", "English, female"),
    voice("edge_guy", "edge-tts", "en-US-GuyNeural", "English, male"),
    voice("edge_xiaoxiao", "edge-tts", "zh-CN-XiaoxiaoNeural", "Mandarin, female"),
    voice("edge_yunxi", "edge-tts", "zh-CN-YunxiNeural", "Mandarin, male"),
  ].join("\n"),
};

export const OTHER_STARTERS: Record<string, Starter> = { piper: PIPER, "edge-tts": EDGE_TTS };

import type { Starter } from "../../adapter.ts";

const voice = (id: string, name: string, description: string): string => `${id}:
  provider: kokoro
  model: kokoro
  voice: ${name}
  description: ${description}
  pricePerMillionChars: 0
  consent: synthetic voice (Kokoro)`;

export const KOKORO_STARTER: Starter = {
  provider: `kokoro: # Natural voices from a Kokoro-FastAPI server of your own. Untried against the real server
  type: openai
  baseUrl: http://127.0.0.1:8880/v1 # With Docker Compose: http://kokoro:8880/v1
  concurrency: 2
  timeoutSeconds: 300 # It is slow without a GPU`,
  voices: [
    voice("michael", "am_michael", "English, male"),
    voice("heart", "af_heart", "English, female"),
    voice("yunxi", "zm_yunxi", "Mandarin, male"),
    voice("xiaoxiao", "zf_xiaoxiao", "Mandarin, female"),
  ].join("\n"),
};

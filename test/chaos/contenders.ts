/** The services that go through the same plan. */
import { type Install, installBaseline, installOnetake } from "../support/programs.ts";

export interface Contender {
  name: string;
  provider: "openai" | "elevenlabs" | "microi";
  hasTargets: boolean;
  /** A worker's kill takes the process that holds its calls with it. The baseline's worker is that process. */
  losesCalls: boolean;
  install: Install;
}

function onetake(name: string, provider: Contender["provider"], losesCalls: boolean): Contender {
  const install = installOnetake(provider === "microi" ? "image" : "tts");
  return { name: losesCalls ? `${name}, senders killed` : name, provider, hasTargets: true, losesCalls, install };
}

export const CONTENDERS: Contender[] = [
  { name: "Baseline", provider: "openai", hasTargets: false, losesCalls: true, install: installBaseline },
  onetake("OpenAI-style", "openai", false),
  onetake("OpenAI-style", "openai", true),
  onetake("ElevenLabs", "elevenlabs", false),
  onetake("ElevenLabs", "elevenlabs", true),
  onetake("Microi", "microi", true),
];

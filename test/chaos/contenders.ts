/** The three services that go through the same plan. */
import { type Install, installBaseline, installOnetake } from "../support/programs.ts";

export interface Contender {
  name: string;
  provider: "openai" | "microi";
  hasTargets: boolean;
  install: Install;
}

export const CONTENDERS: Contender[] = [
  { name: "Baseline", provider: "openai", hasTargets: false, install: installBaseline },
  { name: "Onetake, OpenAI-style", provider: "openai", hasTargets: true, install: installOnetake("tts") },
  { name: "Onetake, Microi", provider: "microi", hasTargets: true, install: installOnetake("image") },
];

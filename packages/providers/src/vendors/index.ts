/** One line for each `type` of provider. This is the only list of them. */
export { builtin } from "./builtin/index.ts";
export { comfyui } from "./comfyui/index.ts";
export { command } from "./command/index.ts";
export { dashscope } from "./dashscope/index.ts";
export { elevenlabs } from "./elevenlabs/index.ts";
export { fal } from "./fal/index.ts";
export { gemini } from "./gemini/index.ts";
export { http } from "./http/index.ts";
export { microi } from "./microi/index.ts";
export { minimax } from "./minimax/index.ts";
export { openai } from "./openai/index.ts";
export { replicate } from "./replicate/index.ts";
export { vbox } from "./vbox/index.ts";

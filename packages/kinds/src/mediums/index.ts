/** One line for each medium. The compiler checks this list against `Medium`. */
export { image } from "./image/index.ts";
export { tts } from "./tts/index.ts";

export { type AudioFormat, inspectAudio } from "./audio.ts";
export { BrokenMediaError } from "./broken-media.ts";
export { convertAudio } from "./convert-audio.ts";
export { inspectImage } from "./image.ts";
export { typesetTitle } from "./title.ts";
export { hasChineseFont } from "./title-font.ts";
export { undrawnCharacters } from "./title-coverage.ts";
export { joinAudio } from "./join.ts";
export { toWebVtt } from "./subtitles.ts";

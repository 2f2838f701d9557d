/** One line for each kind of job. The compiler checks this list against `JOB_REQUESTS`. */
export { book } from "./book/index.ts";
export { cards } from "./cards/index.ts";
export { dialogue } from "./dialogue/index.ts";
export { image } from "./image/index.ts";
export { publish } from "./publish/index.ts";
export { speech } from "./speech/index.ts";

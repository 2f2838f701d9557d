export { ATTEMPT_SECONDS, Meters, type Readings } from "./meters.ts";

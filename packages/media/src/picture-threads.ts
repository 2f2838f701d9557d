import pLimit from "p-limit";

/**
 * sharp works on Node's pool of four threads, which also reads files and looks up names. A large picture holds its
 * thread for seconds, so pictures get at most three: one to draw, one to finish and one to check.
 */
export const oneAtATime = { drawing: pLimit(1), finishing: pLimit(1), checking: pLimit(1) };

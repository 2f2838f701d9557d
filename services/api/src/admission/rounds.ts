/** Enough to share Redis's round trips, and little enough that other callers' commands do not time out behind them. */
const JOBS_PER_ROUND = 250;
const CHARS_PER_ROUND = 60_000;

/** What reading an earlier job is reckoned to cost, in characters of a script. */
const BASE_CHARS = 5_000;

/** Likewise for planning and storing a turn, however short. Each line break or bracket may begin one. */
const TURN_CHARS = 60;
const TURN_START = /\\n|[[【]/g;

/** Parts a batch, in order, into rounds that each take a moment to plan. */
export function* roundsOf(jobs: unknown[]): Generator<unknown[]> {
  let round: unknown[] = [];
  let chars = 0;
  for (const job of jobs) {
    const json = JSON.stringify(job);
    round.push(job);
    chars +=
      json.length + TURN_CHARS * (json.match(TURN_START)?.length ?? 0) + (json.includes('"basedOn":') ? BASE_CHARS : 0);
    if (round.length < JOBS_PER_ROUND && chars < CHARS_PER_ROUND) continue;
    yield round;
    [round, chars] = [[], 0];
  }
  if (round.length > 0) yield round;
}

/** Follows each line of an episode into its earlier recordings, where the line's number may differ. */
import type { EpisodeLine, JobCalls, Quote, QuotedTurn } from "@onetake/contracts";
import { type Job, nextActionOf } from "@onetake/ledger";

type Said = Pick<QuotedTurn, "turn" | "role" | "text">;

/** By turn, a name that stays while other lines come and go: the role, the words, and which of its equals it is. */
export function namesOf(turns: Said[]): Map<number, string> {
  const counts = new Map<string, number>();
  return new Map(
    turns.map(({ turn, role, text }) => {
      const name = `${role} ${text.replace(/[\s\p{P}]/gu, "")}`;
      counts.set(name, (counts.get(name) ?? 0) + 1);
      return [turn, `${counts.get(name)} ${name}`];
    }),
  );
}

/** A job's turns by their names. A turn may have been several calls. */
function turnsByName(calls: JobCalls["calls"] = []): Map<string | undefined, Said & { states: string[] }> {
  const turns = new Map<number, Said & { states: string[] }>();
  for (const { turn = 0, role = "", text = "", state } of calls) {
    const before = turns.get(turn);
    turns.set(turn, { turn, role, text: (before?.text ?? "") + text, states: [...(before?.states ?? []), state] });
  }
  const names = namesOf([...turns.values()]);
  return new Map([...turns].map(([turn, said]) => [names.get(turn), said]));
}

interface History {
  /** The recording on show. */
  heard?: JobCalls;
  /** The newest recording, if it went wrong. */
  troubled?: JobCalls & { job: Job };
}

export function linesOf(quote: Quote, retake: number[], { heard, troubled }: History): EpisodeLine[] {
  const { turns = [], ignoredDirections = [], inDoubt = [] } = quote;
  const names = namesOf(turns);
  const [heardTurns, triedTurns] = [turnsByName(heard?.calls), turnsByName(troubled?.calls)];
  const advice = troubled && nextActionOf(troubled.job, { isAdmin: true }) === "retry" ? "failed" : "refused";
  return turns.map((each) => {
    const { turn, action } = each;
    const name = names.get(turn) ?? "";
    const states = triedTurns.get(name)?.states ?? [];
    return {
      ...each,
      name,
      isMarked: retake.includes(turn),
      ignored: ignoredDirections.flatMap((direction) => (direction.turn === turn ? direction.text : [])),
      heardAs: heardTurns.get(name)?.turn,
      // The quote names no doubt over a retake, since the line has its earlier reading.
      doubtfulJobId: states.includes("uncertain") ? troubled?.job.id : inDoubt.find((job) => job.turn === turn)?.jobId,
      failure: states.includes("failed") ? (action === "reuse" ? "retakeFailed" : advice) : undefined,
    };
  });
}

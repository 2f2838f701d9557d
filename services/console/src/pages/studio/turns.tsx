import type { AdminJob, Quote, QuotedTurn } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { Field } from "../../parts/basics.tsx";
import { FormDialog, textIn } from "../../parts/forms.tsx";
import { t } from "../../words/index.ts";
import type { Episode } from "./episode.ts";
import type { Player } from "./recording.tsx";

const BADGES = { buy: "Pending", reuse: "Succeeded", skip: "" };

interface TurnsProps {
  quote: Quote;
  episode: Episode;
  change: (change: Partial<Episode>) => void;
  job?: AdminJob;
  player: Player;
  /** The quote's line numbers may not be the script's any more. */
  isLocked: boolean;
}

export function Turns({
  quote: { turns = [], ignoredDirections = [] },
  episode,
  change,
  job,
  player,
  isLocked,
}: TurnsProps): ReactNode {
  const [mending, setMending] = useState<QuotedTurn>();
  const { retake, recorded } = episode;
  const lines = episode.script.split("\n");

  /** Where the same words lie in the last recording, although lines may have been added above them since. */
  function timesOf({ turn, role, text }: QuotedTurn): number[] | undefined {
    const same = recorded.filter((each) => each.role === role && each.text === text);
    const was = same.find((each) => each.turn === turn) ?? same[0];
    return job?.turnTimes?.find(([number]) => number === was?.turn)?.slice(1);
  }

  /** The script's lines that hold a turn, as indexes for `slice`. */
  function linesOf({ line }: QuotedTurn): [from: number, to: number] {
    let to = (turns.find((each) => each.line > line)?.line ?? lines.length + 1) - 1;
    while (to > line && /^\s*(?:#|$)/.test(lines[to - 1] ?? "")) to--;
    return [line - 1, to];
  }

  function mend(turn: QuotedTurn, form: FormData): Promise<void> {
    const [from, to] = linesOf(turn);
    const words = textIn(form, "words").replaceAll("\r", "");
    // The other turns keep their numbers only if the mended lines are still one turn.
    const keepsNumbers = words.trim() !== "" && words.split("\n").length === to - from;
    change({ script: lines.toSpliced(from, to - from, words).join("\n"), retake: keepsNumbers ? retake : [] });
    return Promise.resolve();
  }

  return (
    <>
      <ul>
        {turns.map((each) => {
          const { turn, role, text, action } = each;
          const [start, end] = timesOf(each) ?? [];
          const ignored = ignoredDirections.filter((direction) => direction.turn === turn);
          const isRetaken = retake.includes(turn);
          return (
            <li key={turn} className="row wrapping" aria-label={t.studio.line(turn)}>
              <div className="grow">
                <p className="muted">
                  {turn} · {role} <span className={`badge ${BADGES[action]}`}>{t.studio.actions[action]}</span>
                </p>
                <p className="words">{text}</p>
                {ignored.length > 0 && (
                  <p className="muted">{t.studio.noEffect(ignored.map((direction) => direction.text).join(" · "))}</p>
                )}
              </div>
              <div className="buttons">
                {start !== undefined && end !== undefined && (
                  <button onClick={() => player.play(start, end)}>{t.studio.listen}</button>
                )}
                <button disabled={isLocked} onClick={() => setMending(each)}>
                  {t.studio.mend}
                </button>
                {(action === "reuse" || isRetaken) && (
                  <button
                    disabled={isLocked}
                    onClick={() =>
                      change({ retake: isRetaken ? retake.filter((other) => other !== turn) : [...retake, turn] })
                    }
                  >
                    {isRetaken ? t.studio.keep : t.studio.retake}
                  </button>
                )}
              </div>
            </li>
          );
        })}
      </ul>
      {mending && (
        <FormDialog
          title={t.studio.line(mending.turn)}
          onSubmit={(form) => mend(mending, form)}
          onClose={() => setMending(undefined)}
        >
          <Field label={t.text}>
            <textarea name="words" rows={5} defaultValue={lines.slice(...linesOf(mending)).join("\n")} />
          </Field>
        </FormDialog>
      )}
    </>
  );
}

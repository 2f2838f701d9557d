import type { AdminJob, EpisodeContent, QuotedTurn } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { newRequestId } from "../../api.ts";
import { Card, Field } from "../../parts/basics.tsx";
import { FormDialog, textIn } from "../../parts/forms.tsx";
import { errorText } from "../../parts/messages.tsx";
import { t } from "../../words/index.ts";
import { useCalls } from "../job/calls.tsx";
import type { Change } from "./autosave.ts";
import { namesOf, type Span, spanOfWords, turnsByName } from "./lines.ts";
import { merge } from "./merge.ts";
import type { Plan } from "./plan.ts";
import type { Player } from "./recording.tsx";

const BADGES = { buy: "Pending", reuse: "Succeeded", skip: "" };

interface TurnsProps {
  plan: Plan;
  offer: NonNullable<Plan["offer"]>;
  episode: EpisodeContent;
  change: Change;
  newest?: AdminJob;
  player: Player;
  /** Otherwise the quote's line numbers may not be the script's any more. */
  isFresh: boolean;
  onShow: (line: number) => void;
}

export function Turns({ plan, offer, episode, change, newest, player, isFresh, onShow }: TurnsProps): ReactNode {
  const { turns = [], ignoredDirections = [], inDoubt = [] } = offer.quote;
  const [mending, setMending] = useState<QuotedTurn & { script: string; span: Span }>();
  const names = namesOf(turns);
  const heardAs = turnsByName(useCalls(player.job));
  const tried = useCalls(newest?.error ? newest : undefined);
  const triedAs = turnsByName(tried);

  function mark(name: string): void {
    const { lines = [], requestId = newRequestId("studio") } = episode.marks ?? {};
    const toggled = lines.includes(name) ? lines.filter((other) => other !== name) : [...lines, name];
    change({ marks: { requestId, lines: toggled } });
  }

  function beginMending(turn: QuotedTurn): void {
    const span = spanOfWords(plan.script, offer.quote, turn, plan.outline.roles.length > 0);
    if (span) setMending({ ...turn, script: plan.script, span });
    else onShow(turn.line);
  }

  function mend(script: string, [from, to]: Span, form: FormData): Promise<void> {
    const mended = script.slice(0, from) + textIn(form, "words").replaceAll("\r", "").trim() + script.slice(to);
    // Another tab may have changed the script while the dialog was open.
    change(merge({ ...episode, script }, { ...episode, script: mended }, episode));
    return Promise.resolve();
  }

  return (
    <Card title={t.studio.lines}>
      <ul>
        {turns.map((each) => {
          const { turn, role, text, action } = each;
          const name = names.get(turn) ?? "";
          const [, start, end] = player.job?.turnTimes?.find(([number]) => number === heardAs.get(name)) ?? [];
          const ignored = ignoredDirections.filter((direction) => direction.turn === turn);
          const isMarked = offer.retake.includes(turn);
          const states = tried.flatMap((call) => (call.turn === triedAs.get(name) ? call.state : []));
          // The quote names no doubt over a retake, since the line has its earlier reading.
          const doubtfulId = states.includes("uncertain")
            ? newest?.id
            : inDoubt.find((job) => job.turn === turn)?.jobId;
          const failure = states.includes("failed") && newest?.error;
          const advice = action === "reuse" ? "retakeFailed" : newest?.nextAction === "retry" ? "failed" : "refused";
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
                {doubtfulId && (
                  <p className="notice">
                    {t.studio.inDoubt} <Link href={`/jobs/${doubtfulId}`}>{t.studio.checkJob}</Link>
                  </p>
                )}
                {failure && <p className="notice bad">{t.studio[advice](errorText(failure))}</p>}
              </div>
              <div className="buttons">
                {start !== undefined && end !== undefined && player.job?.outputs[0] && (
                  <button onClick={() => player.play(start, end)}>{t.studio.listen}</button>
                )}
                <button disabled={!isFresh} onClick={() => beginMending(each)}>
                  {t.studio.mend}
                </button>
                {(action === "reuse" || isMarked || doubtfulId) && (
                  <button disabled={!isFresh} onClick={() => mark(name)}>
                    {isMarked ? t.studio.keep : t.studio.retake}
                  </button>
                )}
              </div>
            </li>
          );
        })}
      </ul>
      {mending && (
        <FormDialog
          title={`${t.studio.line(mending.turn)} · ${mending.role}`}
          onSubmit={(form) => mend(mending.script, mending.span, form)}
          onClose={() => setMending(undefined)}
        >
          <Field label={t.text}>
            <textarea name="words" rows={5} required defaultValue={mending.script.slice(...mending.span)} />
          </Field>
        </FormDialog>
      )}
    </Card>
  );
}

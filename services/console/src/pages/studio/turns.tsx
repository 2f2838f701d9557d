import type { EpisodeLine } from "@onetake/contracts";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { openDialog } from "../../parts/dialog.tsx";
import { TextArea } from "../../parts/fields.tsx";
import { FormDialog, textIn } from "../../parts/forms.tsx";
import { List } from "../../parts/lists.tsx";
import { errorText } from "../../parts/messages.tsx";
import { toggled } from "../../view-state.ts";
import { t } from "../../words/index.ts";
import type { Editing } from "./editing.ts";
import { playBetween } from "./recording.tsx";
import { showLine } from "./script.tsx";

const BADGES = { buy: "Pending", reuse: "Succeeded", skip: "" };

export function Turns({ plan, episode, change, isFresh, newest, recording: shown, box, player }: Editing): ReactNode {
  if (!plan) return null;
  const recording = shown?.id === plan.recordingId ? shown : undefined;
  const mark = (name: string): void => change({ marks: { ...plan.marks, lines: toggled(plan.marks.lines, name) } });

  function mend({ turn, role, line, span }: EpisodeLine): void {
    if (!span) return showLine(box.current, line);
    const [before, after] = [episode.script.slice(0, span[0]), episode.script.slice(span[1])];
    const save = (form: FormData): void =>
      change({ script: before + textIn(form, "words").replaceAll("\r", "").trim() + after }, episode);
    openDialog(
      <FormDialog title={`${t.studio.line(turn)} · ${role}`} onSubmit={save}>
        <TextArea label={t.text} name="words" rows={5} required defaultValue={episode.script.slice(...span)} />
      </FormDialog>,
    );
  }

  return (
    <List title={t.studio.lines}>
      {plan.lines.map((each) => {
        const { turn, role, text, action, name, isMarked, ignored, heardAs, doubtfulJobId, failure } = each;
        const [, start, end] = recording?.turnTimes?.find(([number]) => number === heardAs) ?? [];
        const suspect = action === "reuse" && recording?.suspect.find((line) => line.turn === heardAs);
        return (
          <li key={turn} className="row wrapping" aria-label={t.studio.line(turn)}>
            <div className="grow">
              <p className="muted">
                {turn} · {role} <span className={`badge ${BADGES[action]}`}>{t.studio.actions[action]}</span>
              </p>
              <p className="words">{text}</p>
              {ignored.length > 0 && <p className="muted">{t.studio.noEffect(ignored.join(" · "))}</p>}
              {suspect && <p className="notice">{t.studio.suspect(t.suspect[suspect.reason])}</p>}
              {doubtfulJobId && (
                <p className="notice">
                  {t.studio.inDoubt} <Link href={`/jobs/${doubtfulJobId}`}>{t.studio.checkJob}</Link>
                </p>
              )}
              {failure && newest?.error && <p className="notice bad">{t.studio[failure](errorText(newest.error))}</p>}
            </div>
            <div className="buttons">
              {start !== undefined && end !== undefined && recording?.outputs[0] && (
                <button onClick={() => playBetween(player.current, start, end)}>{t.studio.listen}</button>
              )}
              {/* The places in a plan that is not fresh may not be the script's any more. */}
              <button disabled={!isFresh} onClick={() => mend(each)}>
                {t.studio.mend}
              </button>
              {(action === "reuse" || isMarked || doubtfulJobId) && (
                <button disabled={!isFresh} onClick={() => mark(name)}>
                  {isMarked ? t.studio.keep : t.studio.retake}
                </button>
              )}
            </div>
          </li>
        );
      })}
    </List>
  );
}

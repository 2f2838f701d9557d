import { AdminJob, type JobRequestInput, type ModelList, Quote, Receipt, ScriptOutline } from "@onetake/contracts";
import { type ReactNode, useEffect, useState } from "react";
import useSWR from "swr";
import type { z } from "zod";
import { Refusal, request } from "../../api.ts";
import { described, money } from "../../format.ts";
import { useChange, useJobs, useModels } from "../../live.ts";
import { Card, Field, Loaded, Options, Page } from "../../parts/basics.tsx";
import { FormDialog } from "../../parts/forms.tsx";
import { Alert } from "../../parts/messages.tsx";
import { useOnceTyped } from "../../view-state.ts";
import { t } from "../../words/index.ts";
import { castOf, newEpisode, requestOf, useEpisode, voicesFitting, withJob } from "./episode.ts";
import { Extras } from "./extras.tsx";
import { Recording, usePlayer } from "./recording.tsx";
import { Turns } from "./turns.tsx";

/** The answer to a POST that changes nothing, with what was asked. The last one stays on show while the next is fetched. */
const useAnswer = <Body extends object, Answer>(
  path: string,
  schema: z.ZodType<Answer>,
  body?: Body,
): { data?: { body: Body; answer: Answer }; error?: Error } =>
  useSWR(
    body && [path, body],
    async ([, asked]: [string, Body]) => ({ body: asked, answer: await request("POST", path, schema, asked) }),
    {
      keepPreviousData: true,
      shouldRetryOnError: false,
    },
  );

export function StudioPage(): ReactNode {
  return (
    <Page title={t.pages.studio} hint={t.studio.hint}>
      <Loaded from={useModels()}>{(models) => <Studio models={models} />}</Loaded>
    </Page>
  );
}

function Studio({ models }: { models: ModelList }): ReactNode {
  const [episode, change] = useEpisode();
  const [isClearing, setClearing] = useState(false);
  const { busy, error, run } = useChange();
  const player = usePlayer();

  // A job whose answer was lost is found by its requestId.
  const found = useJobs({ tenant: "console", requestId: episode.requestId }).data?.jobs[0];
  useEffect(() => {
    if (found?.requestId === episode.requestId) change(withJob(episode, found.id));
  });
  const [jobId] = episode.jobIds;
  const { data: job, error: jobError } = useSWR<AdminJob, Error>(
    jobId && `admin/jobs/${jobId}`,
    (path: string) => request("GET", path, AdminJob),
    {
      refreshInterval: (last) => (last?.finishedAt ? 0 : 1_000),
    },
  );
  const isRecording = job?.status === "Pending";

  const script = useOnceTyped(episode.script);
  const hasScript = episode.script.trim() !== "" && script.trim() !== "";
  const outlined = useAnswer("admin/scripts/outline", ScriptOutline, hasScript ? { script } : undefined);
  const outline = hasScript ? outlined.data?.answer : undefined;
  const cast = outline ? castOf(episode, outline, models) : {};
  const wanted = outline && requestOf(episode, outline, cast);
  const mayQuote = jobId === undefined || (job !== undefined && !isRecording);
  const quoted = useAnswer("admin/jobs", Quote, mayQuote ? wanted : undefined);
  const quote = hasScript ? quoted.data?.answer : undefined;
  // Recordings expire oldest first, and one that has gone cannot be built on.
  const isGone = (failure?: Error, path?: string): boolean =>
    failure instanceof Refusal && failure.problem.code === "not_found" && failure.problem.errors?.[0]?.path === path;
  useEffect(() => {
    if (isGone(jobError) || isGone(quoted.error, "basedOn"))
      change({ jobIds: episode.jobIds.slice(0, -1), retake: [] });
  });
  // Only what is on show, at the price on show, can be bought.
  const isCurrent =
    outlined.data?.body.script === episode.script && JSON.stringify(quoted.data?.body) === JSON.stringify(wanted);
  const mistake = hasScript ? (outlined.error ?? quoted.error) : undefined;

  const fitting = voicesFitting(script, models.voices);
  const misfits =
    fitting.length > 0 ? Object.values(cast).filter((id) => id && !fitting.some((voice) => voice.id === id)) : [];

  async function record(asked: JobRequestInput, { turns = [] }: Quote): Promise<void> {
    // The voices that were only suggested are now the cast, so that a new role does not move them.
    change({ sent: turns, usualVoices: { ...episode.usualVoices, ...cast } });
    const { id } = await request("POST", "admin/jobs", Receipt, { ...asked, confirmExecution: asked.requestId });
    change(withJob({ ...episode, sent: turns }, id));
  }

  return (
    <>
      <div className="card stack padded">
        <Field label={t.studio.script}>
          <textarea
            rows={9}
            value={episode.script}
            placeholder={t.studio.example}
            onChange={({ target }) => change({ script: target.value, retake: [] })}
          />
        </Field>
        {outline && (
          <div className="cast">
            {Object.entries(cast).map(([role, id]) => (
              <Field key={role} label={outline.roles.length > 0 && !episode.isProse ? t.studio.voiceOf(role) : t.voice}>
                <select
                  value={id}
                  onChange={({ target }) => change({ voices: { ...episode.voices, [role]: target.value } })}
                >
                  <Options
                    names={{
                      ...described([
                        ...fitting,
                        ...models.voices,
                        ...(models.voices.some((voice) => voice.id === id) || !id ? [] : [{ id }]),
                      ]),
                      "": t.studio.leaveOut,
                    }}
                  />
                </select>
              </Field>
            ))}
          </div>
        )}
        <label className="check muted">
          <input
            type="checkbox"
            checked={episode.isProse}
            onChange={({ target }) => change({ isProse: target.checked, retake: [] })}
          />
          {t.studio.prose}
        </label>
        <Extras episode={episode} change={change} named={outline?.settings} />
        <Alert error={mistake ?? error} />
        {quoted.error && misfits[0] && fitting[0] && (
          <p className="notice">{t.studio.mayNotRead(misfits[0], fitting[0].id)}</p>
        )}
        <div className="buttons end">
          {episode.script && (
            <button className="quiet" onClick={() => setClearing(true)}>
              {t.studio.newEpisode}
            </button>
          )}
        </div>
      </div>
      {job && <Recording job={job} player={player} name={episode.title || outline?.settings.tags?.title} />}
      {quote && !mistake && (
        <Card title={t.studio.lines}>
          <Turns
            quote={quote}
            episode={episode}
            change={change}
            job={job}
            player={player}
            isLocked={!isCurrent || isRecording}
          />
        </Card>
      )}
      {quote && wanted && !mistake && !isRecording && (
        <div className="card padded spread price">
          <p aria-live="polite">
            {t.studio.toRecord(quote.turns?.filter(({ action }) => action === "buy").length ?? 0)} ·{" "}
            <strong>{money(quote.cost.estimated, quote.cost.currency)}</strong>
          </p>
          <button className="primary" disabled={busy || !isCurrent} onClick={() => run(() => record(wanted, quote))}>
            {t.studio.record}
          </button>
        </div>
      )}
      {isClearing && (
        <FormDialog
          title={t.studio.newEpisode}
          hint={t.studio.newEpisodeHint}
          verb={t.studio.clear}
          onSubmit={() => Promise.resolve(change(newEpisode(episode.usualVoices, episode.files)))}
          onClose={() => setClearing(false)}
        />
      )}
    </>
  );
}

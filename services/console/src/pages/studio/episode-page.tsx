import { Episode, type ModelList } from "@onetake/contracts";
import { type ReactNode, useId, useRef } from "react";
import useSWR from "swr";
import { Link } from "wouter";
import { request } from "../../api.ts";
import { REFRESHING, useJobs, useModels } from "../../live.ts";
import { Loaded, Page } from "../../parts/basics.tsx";
import { t } from "../../words/index.ts";
import { useAutosave } from "./autosave.ts";
import { pathOf, projectOf } from "./episodes.ts";
import { Extras } from "./extras.tsx";
import { Mistakes } from "./mistakes.tsx";
import { usePlan } from "./plan.ts";
import { RecordBar } from "./record-bar.tsx";
import { Recording, usePlayer } from "./recording.tsx";
import { CastFields, ScriptBox, showLine } from "./script.tsx";
import { Turns } from "./turns.tsx";

export function EpisodePage({ id }: { id: string }): ReactNode {
  const models = useModels();
  // The key is this visit's own, so that writing never starts from what an earlier visit saw.
  const load = (): Promise<Episode> => request("GET", pathOf(id), Episode);
  const { data: saved, error = models.error } = useSWR<Episode, Error>([useId(), id], load, REFRESHING);
  if (saved && models.data) return <Editor saved={saved} models={models.data} />;
  return <Loaded from={{ error }}>{() => null}</Loaded>;
}

function Editor({ saved, models }: { saved: Episode; models: ModelList }): ReactNode {
  const { content, change, isSaved, wasMerged, error: saveError } = useAutosave(saved);
  const box = useRef<HTMLTextAreaElement>(null);
  const project = projectOf(saved.id);
  const jobs = useJobs({ tenant: "console", project }, 1);
  const newest = jobs.data?.jobs[0];
  const lastGood = useJobs({ tenant: "console", project, status: "Succeeded" }, 1).data?.jobs[0];

  // Marks are spent once their job exists, even if the answer that said so was lost.
  const episode = newest && newest.requestId === content.marks?.requestId ? { ...content, marks: undefined } : content;
  const { plan, error, isFresh } = usePlan(project, episode, models, [newest?.id, newest?.status, lastGood?.id]);
  const { sameJob, isOutdated } = plan?.offer?.quote ?? {};
  const made = sameJob?.status === "Succeeded" && !isOutdated ? sameJob : undefined;
  const isMade = isFresh && made !== undefined;
  const player = usePlayer((made ?? lastGood)?.id);
  const name = episode.title.trim() || plan?.outline.settings.tags?.title;

  const tools = <Link href="/studio">{t.studio.allEpisodes}</Link>;
  return (
    <Page title={name ?? t.studio.untitled} hint={isSaved ? t.studio.isSaved : t.studio.notSaved} tools={tools}>
      <div className="card stack padded">
        <ScriptBox box={box} script={episode.script} change={change} />
        {plan && <CastFields plan={plan} episode={episode} models={models} change={change} />}
        <label className="check muted">
          <input
            type="checkbox"
            checked={episode.isProse}
            onChange={({ target }) => change({ isProse: target.checked })}
          />
          {t.studio.prose}
        </label>
        <Extras episode={episode} change={change} named={plan?.outline.settings} />
      </div>
      <Recording player={player} name={name ?? project} isCurrent={isMade} />
      {plan?.offer?.quote.turns && (
        <Turns
          {...{ plan, episode, change, newest, player, isFresh }}
          offer={plan.offer}
          onShow={(line) => showLine(box.current, line)}
        />
      )}
      <RecordBar {...{ plan, episode, change, newest, isFresh, isMade }}>
        {wasMerged && <p className="notice">{t.studio.merged}</p>}
        <Mistakes
          error={saveError ?? jobs.error ?? error}
          {...{ models, script: episode.script }}
          onShow={(line) => showLine(box.current, line)}
        />
      </RecordBar>
    </Page>
  );
}

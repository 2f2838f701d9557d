import { Episode, type ModelList, projectOfEpisode } from "@onetake/contracts";
import { type ReactNode, useId, useRef } from "react";
import useSWR from "swr";
import { Link } from "wouter";
import { request } from "../../api.ts";
import { REFRESHING, useJobs, useModels } from "../../live.ts";
import { Loading, Page } from "../../parts/basics.tsx";
import { Check } from "../../parts/fields.tsx";
import { t } from "../../words/index.ts";
import { useAutosave } from "./autosave.ts";
import { pathOf } from "./episodes.ts";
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
  return <Loading of={{ error }} />;
}

function Editor({ saved, models }: { saved: Episode; models: ModelList }): ReactNode {
  const { content: episode, change, isSaved, wasMerged, error: saveError } = useAutosave(saved);
  const box = useRef<HTMLTextAreaElement>(null);
  const project = projectOfEpisode(saved.id);
  const jobs = useJobs({ tenant: "console", project }, 1);
  const newest = jobs.data?.jobs[0];
  const lastGood = useJobs({ tenant: "console", project, status: "Succeeded" }, 1).data?.jobs[0];

  const { plan, error, isFresh } = usePlan(saved.id, episode, [newest?.id, newest?.status, lastGood?.id]);
  const isMade = isFresh && plan?.isMade === true;
  const player = usePlayer(plan?.isMade ? plan.recordingId : lastGood?.id);
  const name = episode.title.trim() || plan?.settings.tags?.title;
  const onShow = (line: number): void => showLine(box.current, line);

  const tools = <Link href="/studio">{t.studio.allEpisodes}</Link>;
  return (
    <Page title={name ?? t.studio.untitled} hint={isSaved ? t.studio.isSaved : t.studio.notSaved} tools={tools}>
      <div className="card stack padded">
        <ScriptBox box={box} script={episode.script} change={change} />
        {plan && <CastFields plan={plan} episode={episode} models={models} change={change} />}
        <Check
          label={t.studio.prose}
          className="muted"
          checked={episode.isProse}
          onValue={(isProse) => change({ isProse })}
        />
        <Extras episode={episode} change={change} named={plan?.settings} />
      </div>
      <Recording player={player} name={name ?? project} isCurrent={isMade} />
      {plan?.lines[0] && <Turns {...{ plan, episode, change, newest, player, isFresh, onShow }} />}
      <RecordBar {...{ plan, episode, change, newest, isFresh, isMade }}>
        {wasMerged && <p className="notice">{t.studio.merged}</p>}
        <Mistakes error={saveError ?? jobs.error ?? error} script={episode.script} {...{ plan, onShow }} />
      </RecordBar>
    </Page>
  );
}

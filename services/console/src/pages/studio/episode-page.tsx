import { AdminJob, Episode, projectOfEpisode } from "@onetake/contracts";
import { type ReactNode, useId, useRef } from "react";
import useSWR from "swr";
import { Link } from "wouter";
import { request } from "../../api.ts";
import { REFRESHING, useJobs } from "../../live.ts";
import { Loading, Page } from "../../parts/basics.tsx";
import { Check } from "../../parts/fields.tsx";
import { t } from "../../words/index.ts";
import { useAutosave } from "./autosave.ts";
import type { Editing } from "./editing.ts";
import { pathOf } from "./episodes.ts";
import { Extras } from "./extras.tsx";
import { Mistakes } from "./mistakes.tsx";
import { useEpisodePlan } from "./plans.ts";
import { RecordBar } from "./record-bar.tsx";
import { Recording } from "./recording.tsx";
import { CastFields, ScriptBox } from "./script.tsx";
import { Turns } from "./turns.tsx";

export function EpisodePage({ id }: { id: string }): ReactNode {
  // The key is this visit's own, so that writing never starts from what an earlier visit saw.
  const load = (): Promise<Episode> => request("GET", pathOf(id), Episode);
  const saved = useSWR<Episode, Error>([useId(), id], load, REFRESHING);
  return saved.data ? <Editor saved={saved.data} /> : <Loading of={saved} />;
}

function Editor({ saved }: { saved: Episode }): ReactNode {
  const { content: episode, change, isSaved, wasMerged, error: saveError } = useAutosave(saved);
  const [box, player] = [useRef<HTMLTextAreaElement>(null), useRef<HTMLAudioElement>(null)];
  const project = projectOfEpisode(saved.id);
  const jobs = useJobs({ tenant: "console", project }, 1);
  const newest = jobs.data?.jobs[0];
  const lastGood = useJobs({ tenant: "console", project, status: "Succeeded" }, 1).data?.jobs[0];

  const { data: plan, error, isFresh } = useEpisodePlan(saved.id, episode, [newest?.id, newest?.status, lastGood?.id]);
  const isMade = isFresh && plan?.isMade === true;
  const jobId = plan?.isMade ? plan.recordingId : lastGood?.id;
  const recording = useSWR(jobId && `admin/jobs/${jobId}`, (path: string) => request("GET", path, AdminJob)).data;
  const editing: Editing = { episode, change, plan, isFresh, newest, recording, isMade, box, player };
  const name = episode.title.trim() || plan?.settings.tags?.title;

  const tools = <Link href="/studio">{t.studio.allEpisodes}</Link>;
  return (
    <Page title={name ?? t.studio.untitled} hint={isSaved ? t.studio.isSaved : t.studio.notSaved} tools={tools}>
      <div className="card stack padded">
        <ScriptBox {...editing} />
        <CastFields {...editing} />
        <Check
          label={t.studio.prose}
          className="muted"
          checked={episode.isProse}
          onValue={(isProse) => change({ isProse })}
        />
        <Extras {...editing} />
      </div>
      <Recording {...editing} name={name ?? project} />
      <Turns {...editing} />
      <RecordBar {...editing}>
        {wasMerged && <p className="notice">{t.studio.merged}</p>}
        <Mistakes {...editing} error={saveError ?? jobs.error ?? error} />
      </RecordBar>
    </Page>
  );
}

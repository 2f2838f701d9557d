/** The episode on the bench. The browser keeps it, so that a reload loses neither the script nor what was paid for. */
import { type JobRequestInput, LIMITS, type ModelList, type QuotedTurn, type ScriptOutline } from "@onetake/contracts";
import { useState } from "react";
import { newRequestId } from "../../api.ts";

const KEY = "onetake.episode";

export const FILE_FIELDS = ["intro", "outro", "cover"] as const;

export interface Episode {
  script: string;
  /** By role. An empty ID leaves the role out. */
  voices: Record<string, string>;
  /** Those of earlier recordings, for the roles that nothing else casts. */
  usualVoices: Record<string, string>;
  isProse: boolean;
  title: string;
  files: Partial<Record<(typeof FILE_FIELDS)[number], { id: string; name: string }>>;
  retake: number[];
  /** For the next recording. It changes only once that job has been seen, so pressing again cannot buy twice. */
  requestId: string;
  /** The turns of the last recording that was asked for. */
  sent: QuotedTurn[];
  /** Newest first, with the turns of the newest. */
  jobIds: string[];
  recorded: QuotedTurn[];
}

export const newEpisode = (usualVoices = {}, files = {}): Episode => ({
  script: "",
  voices: {},
  usualVoices,
  isProse: false,
  title: "",
  files,
  retake: [],
  requestId: newRequestId("studio"),
  sent: [],
  jobIds: [],
  recorded: [],
});

/** An episode that an older release kept may lack a field. */
function stored(): Episode | null {
  const json = localStorage.getItem(KEY);
  return json ? { ...newEpisode(), ...(JSON.parse(json) as Partial<Episode>) } : null;
}

export function useEpisode(): [Episode, (change: Partial<Episode>) => void] {
  const [episode, setEpisode] = useState(() => stored() ?? newEpisode());
  return [
    episode,
    (change) => {
      // Another tab may have recorded meanwhile, and its jobs must not be forgotten.
      const changed = { ...(stored() ?? episode), ...change };
      localStorage.setItem(KEY, JSON.stringify(changed));
      setEpisode(changed);
    },
  ];
}

export const withJob = ({ jobIds, sent }: Episode, id: string): Partial<Episode> => ({
  jobIds: [...new Set([id, ...jobIds])].slice(0, LIMITS.bases),
  recorded: sent,
  retake: [],
  requestId: newRequestId("studio"),
});

/** Reads prose, and a text that names no roles. */
export const READER = "narrator";

/** The voices that, by their names and descriptions, speak Chinese if the script has any, and otherwise those that do not. */
export function voicesFitting(script: string, voices: ModelList["voices"]): ModelList["voices"] {
  const isChinese = /\p{sc=Han}/u.test(script);
  return voices.filter(
    ({ id, description }) => /(?<![a-z])zh|mandarin|chinese|\p{sc=Han}/iu.test(`${id} ${description}`) === isChinese,
  );
}

/** Each role's voice: the one that was picked, else the front matter's, else its usual one, else the next in the script's language. */
export function castOf(
  { voices: picked, usualVoices, isProse }: Episode,
  { roles, settings, script }: ScriptOutline,
  { voices }: ModelList,
): Record<string, string> {
  const fitting = voicesFitting(script, voices);
  const offered = fitting.length > 0 ? fitting : voices;
  const named = new Map([
    ...Object.entries(usualVoices),
    ...Object.entries(settings.voices ?? {}),
    ...Object.entries(picked),
  ]);
  return Object.fromEntries(
    (roles.length > 0 && !isProse ? roles : [READER]).map((role, at) => [
      role,
      (named.has(role) ? named.get(role) : offered[at % offered.length]?.id) ?? "",
    ]),
  );
}

export function requestOf(
  episode: Episode,
  { script, roles, settings }: ScriptOutline,
  cast: Record<string, string>,
): JobRequestInput {
  const { requestId, title, files, jobIds, retake, isProse } = episode;
  const { pronunciations, speed, gapSeconds, loudness, tags, subtitles = "srt" } = settings;
  return {
    kind: "dialogue",
    requestId,
    // Each line becomes a turn, so that directions and Markdown work as they do in a script.
    script: isProse || roles.length > 0 ? script : script.replace(/^(?=[^\S\n]*[^\s#-])/gm, `[${READER}] `),
    prose: isProse,
    voiceMapping: Object.fromEntries(Object.entries(cast).map(([role, id]) => [role, id || null])),
    format: "mp3",
    ...{ pronunciations, speed, gapSeconds, loudness, subtitles },
    ...Object.fromEntries(FILE_FIELDS.map((field) => [field, files[field]?.id])),
    tags: title.trim() ? { ...tags, title } : tags,
    basedOn: jobIds.length > 0 ? jobIds : undefined,
    retake,
  };
}

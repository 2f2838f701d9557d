/** What an episode holds when it begins. */
import { randomBytes } from "node:crypto";
import {
  DialogueRequest,
  type Episode,
  EPISODE_FILES,
  EpisodeContent,
  EpisodeId,
  parse,
  Problem,
  projectOfEpisode,
} from "@onetake/contracts";
import type { JobWithInput } from "@onetake/ledger";
import { z } from "zod";
import { CONSOLE } from "../../admission/policy.ts";
import type { ApiContext } from "../../context/index.ts";

type Beginning = Omit<Episode, "revision">;

/** A show keeps its voices, its music and its cover from one episode to the next. */
export async function nextEpisode({ ledger }: ApiContext, script?: string): Promise<Beginning> {
  const [last] = await ledger.episodes.list();
  const { usualVoices, files } = (last && (await ledger.episodes.get(last.id)))?.content ?? {};
  const id = `${ledger.usage.today()}-${randomBytes(4).toString("hex")}`;
  return { id, content: EpisodeContent.parse({ script, usualVoices, files }) };
}

/** A recording of Studio's has its own episode's ID. Any other dialogue's settings become front matter. */
export function episodeOfJob({ job: { id, tenant, project, createdAt }, input }: JobWithInput): Beginning {
  const dialogue = z.object(DialogueRequest.shape).safeParse({ ...input, requestId: id }).data;
  if (!dialogue) throw new Problem("wrong_state", "Only a dialogue that still has its script can become an episode.");
  const { script, prose, voiceMapping, ...rest } = dialogue;
  const { title, ...tags } = rest.tags ?? {};
  const settings = (["speed", "emotion", "instructions", "gapSeconds", "loudness", "quotes", "characters"] as const)
    .filter((name) => rest[name] !== DialogueRequest.shape[name].parse(undefined))
    .map((name) => `${name}: ${JSON.stringify(rest[name])}\n`);
  for (const [name, map] of Object.entries({ pronunciations: rest.pronunciations ?? {}, tags }))
    if (Object.keys(map).length > 0) settings.push(`${name}: ${JSON.stringify(map)}\n`);
  // No other tenant's files are the console's to use.
  const isOwn = tenant === CONSOLE.tenant;
  const files = EPISODE_FILES.flatMap((field) =>
    isOwn && rest[field] ? [[field, { id: rest[field], name: rest[field] }] as const] : [],
  );
  const day = new Date(createdAt).toISOString().slice(0, 10);
  const ownId = EpisodeId.safeParse(project?.split(" ")[1]).data;
  return {
    id: isOwn && ownId && project === projectOfEpisode(ownId) ? ownId : `${day}-${id.slice(-8)}`,
    content: parse(EpisodeContent, {
      script: (settings.length > 0 ? `---\n${settings.join("")}---\n` : "") + script.replace(/\r\n?/g, "\n"),
      title,
      isProse: prose,
      voices: Object.fromEntries(Object.entries(voiceMapping).map(([role, voice]) => [role, voice ?? ""])),
      files: Object.fromEntries(files),
    }),
  };
}

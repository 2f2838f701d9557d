/** The ways in which an episode begins. The service keeps it from then on. */
import { type AdminJob, DialogueRequest, Episode, EpisodeContent, type EpisodeSummary } from "@onetake/contracts";
import { z } from "zod";
import { isRefusal, randomHex, request } from "../../api.ts";

export const FILE_FIELDS = ["intro", "outro", "cover"] as const;

const PROJECT_PREFIX = "Studio ";

/** An ID begins with its day, so the name reads well in a list of projects, and holds none of the episode's words. */
export const projectOf = (id: string): string => PROJECT_PREFIX + id;

export const pathOf = (id: string): string => `admin/episodes/${encodeURIComponent(id)}`;

/** An episode that has this ID already stays as it is. */
async function ensure(id: string, content: Partial<EpisodeContent>): Promise<string> {
  await request("PUT", pathOf(id), Episode, { revision: 0, content }).catch((error: unknown) => {
    if (!isRefusal(error, "wrong_state")) throw error;
  });
  return id;
}

/** A show keeps its voices, its music and its cover from one episode to the next. */
export async function startAfter(last?: EpisodeSummary): Promise<string> {
  const before = last && (await request("GET", pathOf(last.id), Episode)).content;
  const id = `${new Date().toLocaleDateString("sv")}-${randomHex(4)}`;
  return ensure(id, { usualVoices: before?.usualVoices, files: before?.files });
}

/** A recording of Studio's opens its own episode. Any other dialogue becomes one, with its settings as front matter. */
export async function startFromJob({ id, tenant, project, input, createdAt }: AdminJob): Promise<string> {
  const { script, prose, voiceMapping, ...rest } = z.object(DialogueRequest.shape).parse({ ...input, requestId: id });
  const { title, ...tags } = rest.tags ?? {};
  const settings = (["speed", "gapSeconds", "loudness"] as const)
    .filter((name) => rest[name] !== DialogueRequest.shape[name].parse(undefined))
    .map((name) => `${name}: ${rest[name]}\n`);
  for (const [name, map] of Object.entries({ pronunciations: rest.pronunciations ?? {}, tags }))
    if (Object.keys(map).length > 0) settings.push(`${name}: ${JSON.stringify(map)}\n`);
  // No other tenant's files are the console's to use.
  const isOwn = tenant === "console";
  const files = FILE_FIELDS.flatMap((field) =>
    isOwn && rest[field] ? [[field, { id: rest[field], name: rest[field] }] as const] : [],
  );
  const ownId = isOwn && project?.startsWith(PROJECT_PREFIX) ? project.slice(PROJECT_PREFIX.length) : undefined;
  return ensure(Episode.shape.id.safeParse(ownId).data ?? `${createdAt.slice(0, 10)}-${id.slice(-8)}`, {
    script: (settings.length > 0 ? `---\n${settings.join("")}---\n` : "") + script.replace(/\r\n?/g, "\n"),
    title,
    isProse: prose,
    voices: Object.fromEntries(Object.entries(voiceMapping).map(([role, voice]) => [role, voice ?? ""])),
    files: Object.fromEntries(files),
  });
}

const RELEASED_KEY = "onetake.episode";

/** An earlier release kept one episode in the browser. Its requestId gives the ID, so that two tabs move it only once. */
export async function moveFromBrowser(): Promise<void> {
  const json = localStorage.getItem(RELEASED_KEY);
  if (json === null) return;
  const { requestId, ...content } = EpisodeContent.extend({ requestId: z.string() }).parse(JSON.parse(json));
  await ensure(requestId.replace("studio", "earlier"), content);
  localStorage.removeItem(RELEASED_KEY);
}

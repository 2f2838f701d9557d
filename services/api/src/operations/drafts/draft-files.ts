/** Gives a draft the files of the jobs that it names, in the forms that its platform takes. */
import { createWriteStream } from "node:fs";
import { stat } from "node:fs/promises";
import { extname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { Channel } from "@onetake/catalogue";
import { type NewDraft, Problem, type StoredFile } from "@onetake/contracts";
import { filePrefix, fileStem, type JobWithInput } from "@onetake/ledger";
import { convertWavFile, finishPicture, inScratch } from "@onetake/media";
import type { DraftFile, DraftRecord } from "@onetake/publishing";
import { removeAll } from "@onetake/storage";
import { expectOwnFiles, labellingOf } from "../../admission/inputs.ts";
import type { ApiContext } from "../../context/index.ts";
import { voicesOf } from "../jobs/receipts.ts";

/** Apple takes square art of these sizes. */
export const ART_EDGE = { least: 1_400, most: 3_000 };

/** Converting this much takes about as long as a tool may. */
const LONGEST_WAV_SECONDS = 40 * 60;

type Source = JobWithInput & { file: StoredFile };

async function sourceOf(
  { ledger }: ApiContext,
  tenant: string,
  path: string,
  id: string,
  type: "audio/" | "image/",
): Promise<Source> {
  const { job, input = null } = (await ledger.jobs.get(id)) ?? {};
  expectOwnFiles(job, tenant, path);
  const { status, stage, outputs: [file] = [] } = job;
  if (status !== "Succeeded" || !file)
    throw Problem.ofField(
      path,
      `names a job that is ${stage?.replace("_", " ") ?? status}; a draft takes only finished files`,
      "wrong_state",
    );
  if (!file.mediaType.startsWith(type))
    throw Problem.ofField(path, `names a job that made ${file.mediaType}; it must have made ${type.slice(0, -1)}`);
  return { job, input, file };
}

/** `store` gets the files. If a job loses its own meanwhile, the copies go too, since nothing else would remove them. */
export async function withDraftFiles(
  context: ApiContext,
  channel: Channel,
  draftId: string,
  wanted: NewDraft,
  replaced: DraftRecord | undefined,
  store: (files: Pick<DraftRecord, "audio" | "transcript" | "images" | "voices">) => Promise<DraftRecord>,
): Promise<DraftRecord> {
  const { storage, ledger } = context;
  const isPodcast = channel.type === "podcast";
  if (isPodcast && !wanted.audio)
    throw Problem.ofField("audio", "is required for a podcast: give the ID of a finished speech or dialogue job");
  if (isPodcast && wanted.images.length > 1)
    throw Problem.ofField("images", "may have only one for a podcast, which is the episode's cover");
  const sound = wanted.audio ? await sourceOf(context, channel.tenant, "audio", wanted.audio, "audio/") : undefined;
  const pictures = await Promise.all(
    wanted.images.map((id, at) => sourceOf(context, channel.tenant, `images.${at}`, id, "image/")),
  );

  /** Each draft has names of its own, since a directory ignores an episode whose address it has seen. */
  const nameFor = ({ job }: Source, extension: string, page = 0): string =>
    fileStem(job, "draft", draftId, extension, page) + extension;

  async function copy(source: Source, file: Omit<DraftFile, "jobId"> = source.file, page = 0): Promise<DraftFile> {
    const { name: from, mediaType, bytes, duration } = file;
    const name = nameFor(source, extname(from), page);
    await storage.copy(from, name);
    return { jobId: source.job.id, name, mediaType, bytes, duration };
  }

  async function asMp3(source: Source): Promise<DraftFile> {
    const { file, job } = source;
    if (file.mediaType === "audio/mpeg") return copy(source);
    if (file.mediaType !== "audio/wav")
      throw Problem.ofField("audio", "names an M4B; join the same chapters with the format mp3, which is free");
    // An edit of the words takes the MP3 that was made already, unless that has just been erased with its draft.
    const made = replaced?.audio?.jobId === job.id && (await copy(source, replaced.audio).catch(() => undefined));
    if (made) return made;
    if ((file.duration ?? 0) > LONGEST_WAV_SECONDS)
      throw Problem.ofField(
        "audio",
        `names a WAV of over ${LONGEST_WAV_SECONDS / 60} minutes; make it again as mp3 with basedOn set to it, which reuses its lines`,
      );
    return inScratch(async (folder) => {
      await pipeline(await storage.stream(file.name), createWriteStream(join(folder, "input")));
      const [path, name] = [
        await convertWavFile(folder, "input", { isGenerated: true, producer: context.catalogue.label.producer }),
        nameFor(source, ".mp3"),
      ];
      const { size: bytes } = await stat(path);
      await storage.putFile(name, path);
      return { jobId: job.id, name, mediaType: "audio/mpeg", bytes, duration: file.duration };
    });
  }

  async function asArt(source: Source): Promise<DraftFile> {
    const { width = 0, height = 0 } = source.file;
    const edge = Math.max(ART_EDGE.least, Math.min(Math.max(width, height), ART_EDGE.most));
    const art = await finishPicture(await buffer(await storage.stream(source.file.name)), {
      width: edge,
      height: edge,
      format: "jpeg",
      isWhole: true,
      labelling: labellingOf(context, source.job),
    });
    const name = nameFor(source, ".jpg");
    await storage.put(name, art);
    return { jobId: source.job.id, name, mediaType: "image/jpeg", bytes: art.length };
  }

  const subtitles = sound?.job.outputs?.[1];
  try {
    const audio = sound && (await asMp3(sound));
    const transcript = sound && subtitles && (await copy(sound, subtitles));
    const images = [];
    for (const picture of pictures) {
      const files = picture.job.kind === "cards" && !isPodcast ? (picture.job.outputs ?? []) : [picture.file];
      for (const [page, file] of files.entries())
        images.push(await (isPodcast ? asArt(picture) : copy(picture, file, page)));
    }
    return await store({ audio, transcript, images, voices: sound ? voicesOf(sound) : [] });
  } catch (error) {
    let refusal = error;
    for (const { job } of sound ? [sound, ...pictures] : pictures) {
      if (await ledger.jobs.versionWithFiles(job.id)) continue;
      await removeAll(storage, filePrefix(job));
      refusal = new Problem("not_found", `${job.id} was deleted, or its files have expired.`);
    }
    throw refusal;
  }
}

import { canonicalJson, type Clock, type Episode, EpisodeContent, EpisodeSummary, LIMITS } from "@onetake/contracts";
import type { Redis } from "ioredis";
import { KEYS } from "./redis-keys.ts";
import { SCRIPTS } from "./scripts/index.ts";

const FRONT_MATTER = /^\s*---\n[^]*?\n---/;
const OPENING = /^.{0,120}/u;

/** What people are writing in Studio. Their recordings are ordinary jobs, and are not kept here. */
export class Episodes {
  constructor(
    private readonly redis: Redis,
    private readonly now: Clock,
  ) {}

  /** The one that was changed last comes first. */
  async list(): Promise<EpisodeSummary[]> {
    const summaries = (await this.redis.hvals(KEYS.episodes)).map((json) => EpisodeSummary.parse(JSON.parse(json)));
    return summaries.sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
  }

  async get(id: string): Promise<Episode | undefined> {
    const { revision, content } = await this.redis.hgetall(KEYS.episode(id));
    return content ? { id, revision: Number(revision), content: EpisodeContent.parse(JSON.parse(content)) } : undefined;
  }

  /** Takes the revision that was changed, which is 0 for a new episode. Gives the next one, or why nothing was saved. */
  save({ id, revision, content }: Episode): ReturnType<typeof SCRIPTS.saveEpisode> {
    const summary: EpisodeSummary = {
      id,
      title: content.title.trim(),
      opening: OPENING.exec(content.script.replace(FRONT_MATTER, "").trim())?.[0] ?? "",
      updatedAt: new Date(this.now()).toISOString(),
    };
    return SCRIPTS.saveEpisode(this.redis, KEYS.episodes, [
      KEYS.episode(id),
      id,
      revision,
      canonicalJson(content),
      JSON.stringify(summary),
      LIMITS.episodes,
    ]);
  }

  /** It counts as an erasure, so that its text also leaves Redis's log. */
  async remove(id: string): Promise<void> {
    await SCRIPTS.removeEpisode(this.redis, KEYS.episodes, [KEYS.episode(id), id, KEYS.erasures]);
  }
}

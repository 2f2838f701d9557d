import {
  BookPlan,
  BookQuery,
  Episode,
  EpisodeChange,
  EpisodeContent,
  EpisodeId,
  EpisodeList,
  EpisodePlan,
  EpisodeStart,
  LIMITS,
  parse,
  Problem,
} from "@onetake/contracts";
import { leaveMarker } from "@onetake/storage";
import { z } from "zod";
import type { ApiContext } from "../../context/index.ts";
import { bytesReader } from "../../http/body.ts";
import { overSignal } from "../../http/chunks.ts";
import { admin, route } from "../../http/route.ts";
import { findJob } from "../../operations/jobs/actions.ts";
import { episodeOfJob, nextEpisode } from "../../operations/studio/beginnings.ts";
import { planManuscript } from "../../operations/studio/book.ts";
import { planEpisode } from "../../operations/studio/plan.ts";

const Params = z.object({ id: EpisodeId });

const readManuscript = bytesReader(LIMITS.fileBytes);

const REFUSALS = {
  missing: () => new Problem("not_found", "There is no episode with that ID. It may have been deleted."),
  stale: () => new Problem("wrong_state", "The episode has changed since that revision. Read it again."),
  full: () => new Problem("too_large", `Studio keeps up to ${LIMITS.episodes} episodes. Delete one first.`),
};

async function findEpisode({ ledger }: ApiContext, params: object): Promise<Episode> {
  const episode = await ledger.episodes.get(parse(Params, params).id);
  if (!episode) throw REFUSALS.missing();
  return episode;
}

export const episodeRoutes = [
  route({
    ...admin,
    id: "plan_book",
    method: "post",
    path: "/v1/admin/books/plan",
    summary: "Read a manuscript, sent as the body's raw bytes, and quote its chapters. It is not saved",
    rawBody: { "application/octet-stream": {} },
    query: BookQuery,
    responses: { 200: ["Its chapters, its cast and what is not read", BookPlan] },
    handle: async ({ context, baseUrl, query, request, response }) =>
      planManuscript(context, baseUrl, await readManuscript(request, response), query, overSignal(response)),
  }),
  route({
    ...admin,
    id: "list_episodes",
    method: "get",
    path: "/v1/admin/episodes",
    summary: "List Studio's episodes, the last changed first",
    responses: { 200: ["The episodes", EpisodeList] },
    handle: async ({ context }): Promise<EpisodeList> => ({ episodes: await context.ledger.episodes.list() }),
  }),
  route({
    ...admin,
    id: "start_episode",
    method: "post",
    path: "/v1/admin/episodes",
    summary: "Start a show's next episode, or open a dialogue as one",
    body: EpisodeStart,
    responses: { 200: ["The episode. One that the dialogue has already stays as it is", Episode] },
    async handle({ context, body: { jobId, script } }) {
      const episode = jobId ? episodeOfJob(await findJob(context, "admin", jobId)) : await nextEpisode(context, script);
      if ((await context.ledger.episodes.save({ ...episode, revision: 0 })) === "full") throw REFUSALS.full();
      return findEpisode(context, episode);
    },
  }),
  route({
    ...admin,
    id: "plan_episode",
    method: "post",
    path: "/v1/admin/episodes/{id}/plan",
    summary: "Cast and quote an episode with this content, which is not saved",
    body: EpisodeContent,
    responses: { 200: ["What recording it would do, line by line", EpisodePlan] },
    handle: ({ context, baseUrl, params, body }) => planEpisode(context, baseUrl, parse(Params, params).id, body),
  }),
  route({
    ...admin,
    id: "get_episode",
    method: "get",
    path: "/v1/admin/episodes/{id}",
    summary: "Read an episode's script, cast, title, music and cover",
    responses: { 200: ["The episode", Episode] },
    handle: ({ context, params }) => findEpisode(context, params),
  }),
  route({
    ...admin,
    id: "save_episode",
    method: "put",
    path: "/v1/admin/episodes/{id}",
    summary: "Save an episode under an ID of your choice, unless it has changed since `revision`",
    body: EpisodeChange,
    responses: { 200: ["The episode. Saving what it holds already changes nothing", Episode] },
    async handle({ context, params, body }): Promise<Episode> {
      const episode = { ...parse(Params, params), ...body };
      const outcome = await context.ledger.episodes.save(episode);
      if (typeof outcome === "string") throw REFUSALS[outcome]();
      return { ...episode, revision: outcome };
    },
  }),
  route({
    ...admin,
    id: "delete_episode",
    method: "delete",
    path: "/v1/admin/episodes/{id}",
    summary: "Erase an episode's saved text. Its jobs remain",
    responses: { 200: ["The episode that was deleted", Episode] },
    async handle({ context, params }) {
      const episode = await findEpisode(context, params);
      await leaveMarker(context.storage, "episode", episode.id, context.now());
      await context.ledger.episodes.remove(episode.id);
      return episode;
    },
  }),
];

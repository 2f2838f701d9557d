import { Episode, EpisodeChange, EpisodeId, EpisodeList, LIMITS, parse, Problem } from "@onetake/contracts";
import { z } from "zod";
import type { ApiContext } from "../context.ts";
import { admin, route } from "../http/route.ts";

const Params = z.object({ id: EpisodeId });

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
    id: "list_episodes",
    method: "get",
    path: "/v1/admin/episodes",
    summary: "List Studio's episodes, the last changed first",
    responses: { 200: ["The episodes", EpisodeList] },
    handle: async ({ context }): Promise<EpisodeList> => ({ episodes: await context.ledger.episodes.list() }),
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
      await context.ledger.episodes.remove(episode.id);
      return episode;
    },
  }),
];

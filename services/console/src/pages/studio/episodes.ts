import { Episode, EpisodeContent, type EpisodeStart } from "@onetake/contracts";
import { navigate } from "wouter/use-hash-location";
import { z } from "zod";
import { isRefusal, request } from "../../api.ts";

export const pathOf = (id: string): string => `admin/episodes/${encodeURIComponent(id)}`;

/** Goes to a new episode, or to the one that a job was recorded from. */
export async function openEpisode(start: z.input<typeof EpisodeStart>): Promise<void> {
  const { id } = await request("POST", "admin/episodes", Episode, start);
  navigate(`/studio/${id}`);
}

const RELEASED_KEY = "onetake.episode";

/** An earlier release kept one episode in the browser. Its requestId gives the ID, so that two tabs move it only once. */
export async function moveFromBrowser(): Promise<void> {
  const json = localStorage.getItem(RELEASED_KEY);
  if (json === null) return;
  const { requestId, ...content } = EpisodeContent.extend({ requestId: z.string() }).parse(JSON.parse(json));
  const path = pathOf(requestId.replace("studio", "earlier"));
  await request("PUT", path, Episode, { revision: 0, content }).catch((error: unknown) => {
    if (!isRefusal(error, "wrong_state")) throw error;
  });
  localStorage.removeItem(RELEASED_KEY);
}

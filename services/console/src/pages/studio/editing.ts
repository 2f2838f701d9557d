import type { AdminJob, EpisodeContent, EpisodePlan } from "@onetake/contracts";
import type { RefObject } from "react";
import type { Change } from "./autosave.ts";

/** What the parts of an episode's page are given. */
export interface Editing {
  episode: EpisodeContent;
  change: Change;
  /** The last one stays on show while the next is fetched. */
  plan?: EpisodePlan;
  /** Whether the plan is that of the episode as it stands. */
  isFresh: boolean;
  newest?: AdminJob;
  /** The recording on show, which is always one that succeeded. */
  recording?: AdminJob;
  /** The recording on show is just what the page asks for. */
  isMade: boolean;
  box: RefObject<HTMLTextAreaElement | null>;
  player: RefObject<HTMLAudioElement | null>;
}

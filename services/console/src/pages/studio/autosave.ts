import { Episode, type EpisodeContent } from "@onetake/contracts";
import { useEffect, useState, useSyncExternalStore } from "react";
import { isOutage, isRefusal, request } from "../../api.ts";
import { REFRESH_MS } from "../../live.ts";
import { TYPING_PAUSE_MS } from "../../view-state.ts";
import { pathOf } from "./episodes.ts";
import { isSame, merge } from "./merge.ts";

/** `seen` is the episode that the change was made to, if another tab may have changed it since. */
export type Change = (change: Partial<EpisodeContent>, seen?: EpisodeContent) => void;

interface Writing {
  content: EpisodeContent;
  isSaved: boolean;
  error?: Error;
  /** Two tabs changed the script at once, and nobody has edited the result yet. */
  wasMerged?: boolean;
}

/** Saves an episode as it is written. It lives outside React, so that it goes on after the page has been left. */
class Autosave {
  state: Writing;
  private onChange?: () => void;
  private timer?: number;
  private isSaving = false;
  /** A save that got no answer. It is sent again as it was, and the service then knows whether it has it. */
  private unanswered?: EpisodeContent;

  constructor(private saved: Episode) {
    this.state = { content: saved.content, isSaved: true };
  }

  subscribe = (onChange: () => void): (() => void) => {
    this.onChange = onChange;
    return () => (this.onChange = undefined);
  };

  change: Change = (change, seen) => {
    const now = this.state.content;
    this.set({ content: seen ? merge(seen, { ...seen, ...change }, now) : { ...now, ...change }, wasMerged: false });
    this.saveIn(TYPING_PAUSE_MS);
  };

  /** Takes in what another tab has saved. */
  receive(latest: Episode): void {
    if (latest.revision <= this.saved.revision || this.unanswered) return;
    const content = merge(this.saved.content, this.state.content, latest.content);
    const wasMerged = content.script !== latest.content.script && content.script !== this.state.content.script;
    this.saved = latest;
    this.set({ content, wasMerged });
  }

  private set(change: Partial<Writing>): void {
    const state = { ...this.state, ...change };
    this.state = { ...state, isSaved: !this.unanswered && isSame(state.content, this.saved.content) };
    if (this.state.isSaved) removeEventListener("beforeunload", this.askToStay);
    else addEventListener("beforeunload", this.askToStay);
    this.onChange?.();
  }

  private askToStay = (event: Event): void => event.preventDefault();

  private saveIn(ms: number): void {
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => void this.save(), ms);
  }

  private async save(): Promise<void> {
    if (this.isSaving) return;
    this.isSaving = true;
    try {
      do await this.saveOnce();
      while (!this.state.isSaved);
    } catch (error) {
      if (isOutage(error)) this.saveIn(REFRESH_MS);
      else this.unanswered = undefined;
      this.set({ error: error as Error });
    }
    this.isSaving = false;
  }

  private async saveOnce(): Promise<void> {
    const { id, revision } = this.saved;
    const content = (this.unanswered ??= this.state.content);
    try {
      this.saved = { ...(await request("PUT", pathOf(id), Episode, { revision, content })), content };
    } catch (error) {
      if (!isRefusal(error, "wrong_state")) throw error;
      const latest = await request("GET", pathOf(id), Episode);
      this.unanswered = undefined;
      // After a restore, the service's revision may be the lower one.
      this.saved = { ...this.saved, revision: 0 };
      this.receive(latest);
    }
    this.unanswered = undefined;
    this.set({ error: undefined });
  }
}

/** `latest` is the episode as the service last gave it. */
export function useAutosave(latest: Episode): Writing & { change: Change } {
  const [autosave] = useState(() => new Autosave(latest));
  useEffect(() => autosave.receive(latest), [autosave, latest]);
  return { ...useSyncExternalStore(autosave.subscribe, () => autosave.state), change: autosave.change };
}

let playing: HTMLMediaElement | undefined;

/** Makes each player of a page or a frame pause the one that played before it. */
export function playOneAtATime(page: Document): void {
  const onPlay = ({ target }: Event): void => {
    if (playing !== target) playing?.pause();
    playing = target as HTMLMediaElement;
  };
  // The event does not bubble.
  page.addEventListener("play", onPlay, { capture: true });
}

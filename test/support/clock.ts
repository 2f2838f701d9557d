import { laneQueue } from "@onetake/queue";

/** The service's one clock. Setting `aheadMs` moves it. */
export class TestClock {
  aheadMs = 0;
  now = () => Date.now() + this.aheadMs;
}

/**
 * Whenever a call has to wait out a backoff, a rate limit or a breaker, this moves the clock to the
 * end of that wait. BullMQ delays by real time, so the steps that are then due are promoted. Gives the function to stop.
 */
export function skipBackoffs({ clock, queues, catalogue }) {
  const laneQueues = catalogue.lanes.map((lane) => queues.get(laneQueue(lane)));
  async function skipOnce() {
    const delayed = (await Promise.all(laneQueues.map((queue) => queue.getDelayed()))).flat();
    const lanes = await Promise.all(catalogue.lanes.map((lane) => queues.lanes.read(lane)));
    const probes = lanes.flatMap(({ breaker }) =>
      breaker.circuits.flatMap(({ open }) => (open && !open.probe ? open.probeAt : [])),
    );
    const ends = [...delayed.map(({ data }) => data.notBefore), ...lanes.map((lane) => lane.throttledUntil), ...probes];
    const next = Math.min(...ends.filter((end) => end > clock.now()));
    if (next < Infinity) clock.aheadMs += next - clock.now();
    for (const step of delayed) if (step.data.notBefore <= clock.now()) await step.promote().catch(() => undefined);
  }
  let skipping = Promise.resolve();
  const timer = setInterval(() => (skipping = skipping.then(skipOnce)), 50);
  return () => {
    clearInterval(timer);
    return skipping;
  };
}

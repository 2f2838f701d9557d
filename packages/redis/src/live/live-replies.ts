import { subscriberFor } from "../connection.ts";
import type { Redis } from "ioredis";
import { Broadcast } from "./broadcast.ts";
import { type Attempt, type CallRef, channelOf, decodePiece, WANTED } from "./pieces.ts";
import { type LiveReply, Reception } from "./reception.ts";

const ignore = (): void => undefined;

/**
 * Passes providers' replies, while they arrive, from the process that holds the call to any that has a listener. Nothing
 * here is reliable, and nothing needs to be: a listener who misses a reply plays its stored file.
 */
export class LiveReplies {
  private readonly broadcasts = new Map<string, Broadcast>();
  private readonly receptions = new Map<string, Reception>();
  private connection?: Redis;
  private hearsWants?: Promise<unknown>;

  constructor(private readonly redis: Redis) {}

  broadcast(call: CallRef, attempt: Attempt): Broadcast {
    const channel = channelOf(call);
    const broadcast: Broadcast = new Broadcast(attempt, {
      publish: (message) => this.redis.publish(channel, message),
      open: () => {
        this.broadcasts.set(channel, broadcast);
        return (this.hearsWants ??= this.subscriber.subscribe(WANTED));
      },
      close: () => void (this.broadcasts.get(channel) === broadcast && this.broadcasts.delete(channel)),
    });
    return broadcast;
  }

  /** Each reply to the call from its first byte, also one that has begun already. It listens until `signal` aborts. */
  listen(call: CallRef, signal: AbortSignal): AsyncIterable<LiveReply> {
    signal.throwIfAborted();
    const channel = channelOf(call);
    const reception = this.receptions.get(channel) ?? this.tuneIn(channel);
    reception.listeners += 1;
    signal.addEventListener("abort", () => {
      if (--reception.listeners > 0) return;
      this.receptions.delete(channel);
      this.subscriber.unsubscribe(channel).catch(ignore);
    });
    return reception.each(signal);
  }

  close(): void {
    this.connection?.disconnect();
  }

  private tuneIn(channel: string): Reception {
    const askForReplay = (): void => void this.redis.publish(WANTED, channel).catch(ignore);
    const reception = new Reception(askForReplay);
    this.receptions.set(channel, reception);
    this.subscriber.subscribe(channel).then(askForReplay, ignore);
    return reception;
  }

  private get subscriber(): Redis {
    return (this.connection ??= subscriberFor(this.redis).on("messageBuffer", (channel: Buffer, message: Buffer) => {
      if (channel.toString() === WANTED) this.broadcasts.get(message.toString())?.replay();
      else this.receptions.get(channel.toString())?.add(decodePiece(message));
    }));
  }
}

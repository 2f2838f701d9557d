import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { Redis } from "ioredis";
import { runEvenWhenFull } from "./commands.ts";
import { subscriberFor } from "./connection.ts";

/** The ID of the last reload of the catalogue. */
const LAST_RELOAD = "onetake:last-reload";

/** Asks a question of every process that is connected, over pub/sub. No process is listed, so one that has died leaves no trace. */
export class RollCall<Question, Answer> {
  private readonly channel: string;
  private readonly listeners = new Map<string, (message: string) => void>();
  private connection?: Redis;

  constructor(private readonly redis: Redis) {
    // Channels are shared by all of a Redis's databases.
    this.channel = `onetake:roll-call:${redis.options.db ?? 0}`;
  }

  async answerWith(answer: (question: Question) => Promise<Answer>): Promise<void> {
    await this.listen(this.channel, (message) => {
      const { question, replyTo } = JSON.parse(message) as { question: Question; replyTo: string };
      // The asker counts an answer that cannot be sent as missing.
      answer(question)
        .then((reply) => this.redis.publish(replyTo, JSON.stringify(reply)))
        .catch(() => undefined);
    });
  }

  /** Calls `listener` whenever this process can be asked again, after it has lost Redis. */
  onReturn(listener: () => unknown): void {
    const { connection, channel } = this;
    connection?.on("ready", () => void connection.subscribe(channel).then(listener, () => undefined));
  }

  /** For the processes that cannot be asked just now. */
  noteReload(id: string): Promise<void> {
    return runEvenWhenFull(this.redis, "SET", LAST_RELOAD, id);
  }

  /** Asked on a connection of its own, which waits for Redis where an API's main one would fail. */
  lastReload(): Promise<string | null> {
    const connection = subscriberFor(this.redis);
    return connection.get(LAST_RELOAD).finally(() => connection.disconnect());
  }

  async ask(question: Question, patienceMs: number): Promise<{ answers: Answer[]; unanswered: number }> {
    const replyTo = `${this.channel}:${randomUUID()}`;
    const answers: Answer[] = [];
    const complete = new AbortController();
    let expected = Infinity;
    // During an outage this fails, where the subscription would wait.
    await this.redis.ping();
    try {
      await this.listen(
        replyTo,
        (message) => answers.push(JSON.parse(message) as Answer) >= expected && complete.abort(),
      );
      expected = await this.redis.publish(this.channel, JSON.stringify({ question, replyTo }));
      if (answers.length < expected)
        await delay(patienceMs, undefined, { signal: complete.signal }).catch(() => undefined);
      return { answers, unanswered: Math.max(0, expected - answers.length) };
    } finally {
      this.listeners.delete(replyTo);
      this.connection?.unsubscribe(replyTo).catch(() => undefined);
    }
  }

  close(): void {
    this.connection?.disconnect();
  }

  private async listen(channel: string, listener: (message: string) => void): Promise<void> {
    this.connection ??= subscriberFor(this.redis).on("message", (from: string, message: string) =>
      this.listeners.get(from)?.(message),
    );
    this.listeners.set(channel, listener);
    await this.connection.subscribe(channel);
  }
}

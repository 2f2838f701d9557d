import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { Redis } from "ioredis";
import { subscriberFor } from "./connection.ts";

/** Asks a question of every process that is connected, over pub/sub. Nothing is stored, so one that has died leaves no trace. */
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

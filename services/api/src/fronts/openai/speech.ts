import { countChars, type KeyInfo, type OpenAiSpeech } from "@onetake/contracts";
import { headerOf } from "../../http/messages.ts";
import { type Playing, playJob, sendPlaying } from "../../http/play-job.ts";
import type { RouteRequest } from "../../http/route.ts";
import { voiceNamed } from "./names.ts";
import { answerWithOneJob } from "./one-job.ts";

/** Home Assistant sends this when no instructions are set. */
const UNSET = "None";

async function* asEvents(chunks: AsyncIterable<Buffer>, input: string): AsyncGenerator<string> {
  const event = (data: object): string => `data: ${JSON.stringify(data)}\n\n`;
  for await (const chunk of chunks) yield event({ type: "speech.audio.delta", audio: chunk.toString("base64") });
  // Clients require these counts. Speech is priced here by the character, so characters stand for tokens.
  const chars = countChars(input);
  yield event({ type: "speech.audio.done", usage: { input_tokens: chars, output_tokens: 0, total_tokens: chars } });
}

export function speak(http: RouteRequest<KeyInfo, OpenAiSpeech>): Promise<void> {
  const { context, principal: key, body, response } = http;
  const { model, input, voice: named, response_format: format, stream_format, instructions, user, ...manner } = body;
  const wantsNew = /\bno-cache\b/i.test(headerOf(http.request, "cache-control") ?? "");
  const reuses = !wantsNew && (key.reuse ?? true);
  return answerWithOneJob(http, {
    fields: body,
    formerFields: { ...body, user: undefined },
    reuses,
    toJob() {
      const voice = voiceNamed(context.catalogue, key, typeof named === "string" ? named : named.id, input);
      const isHeeded = voice.rules.manner?.instructions && instructions?.trim() && instructions !== UNSET;
      return {
        kind: "speech",
        customer: user,
        reuse: reuses,
        text: input,
        voiceId: voice.id,
        // The other formats are made from WAV as they are played.
        format: format === "mp3" ? "mp3" : "wav",
        ...manner,
        instructions: isHeeded ? instructions : undefined,
      };
    },
    // A request takes no place while it waits for its provider, and never waits for one that such a request may hold.
    async sendAnswer(follower) {
      const { liveSpeech } = context.limits;
      const send = (playing: Playing): Promise<void> =>
        sendPlaying(
          follower,
          response,
          playing,
          stream_format === "audio" ? undefined : (chunks) => asEvents(chunks, input),
        );
      if (follower.job.needsReview) await follower.outputs();
      const playing = await playJob(follower, format);
      if (follower.job.status === "Succeeded") return send(playing);
      if (!liveSpeech.isFull(key.tenant)) return liveSpeech.run(key.tenant, () => send(playing));
      await follower.outputs();
      return send(await playJob(follower, format));
    },
  });
}

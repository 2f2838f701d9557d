import { countChars, type KeyInfo, type OpenAiSpeech } from "@onetake/contracts";
import { sendChunks } from "../http/chunks.ts";
import { headerOf } from "../http/messages.ts";
import type { RouteRequest } from "../http/route.ts";
import type { JobFollower } from "../streams/job-follower.ts";
import { type Playing, playJob, sendPlaying } from "../streams/play-job.ts";
import { voiceNamed } from "./names.ts";
import { answerPurchase } from "./purchase.ts";

/** Home Assistant sends this when no instructions are set. */
const UNSET = "None";

async function* asEvents({ context }: JobFollower, playing: Playing, input: string): AsyncGenerator<string> {
  const event = (data: object): string => `data: ${JSON.stringify(data)}\n\n`;
  const chunks: AsyncIterable<Buffer> = playing.file ? await context.storage.stream(playing.file.name) : playing.chunks;
  for await (const chunk of chunks) yield event({ type: "speech.audio.delta", audio: chunk.toString("base64") });
  // Clients require these counts. Speech is priced here by the character, so characters stand for tokens.
  const chars = countChars(input);
  yield event({ type: "speech.audio.done", usage: { input_tokens: chars, output_tokens: 0, total_tokens: chars } });
}

export function speak(http: RouteRequest<KeyInfo, OpenAiSpeech>): Promise<void> {
  const { context, principal: key, body, response } = http;
  const { model, input, voice: named, response_format: format, stream_format, instructions, ...delivery } = body;
  const wantsNew = /\bno-cache\b/i.test(headerOf(http.request, "cache-control") ?? "");
  const reuses = !wantsNew && (key.reuse ?? true);
  return answerPurchase(http, {
    fields: body,
    reuses,
    toJob() {
      const voice = voiceNamed(context.catalogue, key, typeof named === "string" ? named : named.id, input);
      const isTaken = voice.rules.delivery?.instructions && instructions?.trim() && instructions !== UNSET;
      return {
        kind: "speech",
        reuse: reuses,
        text: input,
        voiceId: voice.id,
        // The other formats are made from WAV as they are played.
        format: format === "mp3" ? "mp3" : "wav",
        ...delivery,
        instructions: isTaken ? instructions : undefined,
      };
    },
    deliver: (follower) =>
      context.limits.openAiSpeech.run(key.tenant, async () => {
        if (follower.job.needsReview) await follower.outputs();
        const playing = await playJob(follower, format);
        if (stream_format === "audio") return sendPlaying(follower, response, playing);
        return sendChunks(response, "text/event-stream", asEvents(follower, playing, input), follower.signal);
      }),
  });
}

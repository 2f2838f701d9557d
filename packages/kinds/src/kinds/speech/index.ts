import { findVoice } from "@onetake/catalogue";
import { AudioFormat, lengthObjection, Problem } from "@onetake/contracts";
import { convertAudio, inspectAudio, labelled } from "@onetake/media";
import { z } from "zod";
import { remakeEach } from "../../files.ts";
import type { Kind } from "../../kind.ts";
import { SpeechManner } from "../../mediums/tts/manner.ts";
import { joinCalls, suspectsIn } from "../../mediums/tts/join-calls.ts";
import { objectionOf, orderPieces } from "../../mediums/tts/orders.ts";
import { changedVoices, earlierPiecesOf } from "../../mediums/tts/retakes.ts";
import { passagesOf } from "./passages.ts";
import { tool } from "./tool.ts";
import view from "./view.ts";

const Recipe = z.object({ format: AudioFormat, lastPause: z.number().optional() });

/** One text in one voice. A text that is longer than its provider takes is bought in pieces, and joined. */
export const speech: Kind<"speech", z.infer<typeof Recipe>> = {
  summary: "speech",
  medium: "tts",
  recipe: Recipe,

  plan(request, { catalogue, speechChars, earlier }) {
    const { text, voiceId, format, retake } = request;
    const voice = findVoice(catalogue, voiceId, "voiceId");
    const manner = new SpeechManner(request);
    const tooLong = lengthObjection(text, speechChars);
    if (tooLong) throw Problem.ofField("text", tooLong);
    const { passages, lastPause } = passagesOf(text);
    const objection = objectionOf(
      catalogue,
      voice,
      manner.textFor(voice, passages.map(({ words }) => words).join(" ")),
    );
    if (objection) throw Problem.ofField("text", objection);
    manner.check([voice]);
    const speaking = { format, manner, earlierPieces: earlierPiecesOf(earlier) };
    const calls = passages.flatMap(({ words, pauseBefore }) =>
      orderPieces(voice, words, speaking).map((call, at) =>
        at === 0 && pauseBefore ? { ...call, pauseBefore } : call,
      ),
    );
    return {
      calls,
      retake,
      recipe: { format, lastPause },
      format,
      alwaysAssemble: calls.some(({ tempo, pauseBefore }) => tempo ?? pauseBefore ?? lastPause) || undefined,
      quoteNotes: (planned, bases) => ({ changedVoices: changedVoices(planned, bases) }),
    };
  },

  withFallbacks(request, { voices }) {
    const voiceId = voices.get(request.voiceId)?.fallback;
    return voiceId ? { ...request, voiceId } : undefined;
  },

  uses: ({ voiceId }) => ({ voices: voiceId ? [voiceId] : [] }),

  async assemble({ format, lastPause }, calls, place) {
    if (calls.length > 1 || (lastPause ?? calls[0]?.pauseBefore))
      return [(await joinCalls(calls, { format, lastPause, gapSeconds: 0 }, place)).audio];
    const labelling = { isGenerated: true, producer: place.catalogue.label.producer };
    return remakeEach(calls, place, async (bytes, { voiceVersion }) => ({
      ...(await inspectAudio(await labelled(await convertAudio(bytes, format, calls[0]?.tempo), bytes, labelling))),
      voiceVersion,
      suspect: suspectsIn(calls, [{ start: 0 }]),
    }));
  },

  tool,
  view,
};

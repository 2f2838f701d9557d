import {
  formatCount,
  type JobRequest,
  type KeyPolicy,
  LIMITS,
  Problem,
  type Quote,
  type QuotedTurn,
} from "@onetake/contracts";
import type { NewJob, Snapshot } from "@onetake/ledger";
import { type Catalogue, findImageModel, planDialogue, planImage, planSpeech } from "@onetake/providers";
import { defaultImageModelFor } from "../models.ts";
import { liveCalls, reuse } from "./retakes.ts";

export type Plan = Pick<NewJob, "calls" | "input" | "defaults" | "format" | "alwaysAssemble"> & {
  /** How a script was read. */
  reading?: Pick<Quote, "turns" | "unspoken">;
};

/** What a request would buy, and what is then made of it. Pure; throws a problem for what would be refused. */
export function planJob(catalogue: Catalogue, policy: KeyPolicy, request: JobRequest, bases: Snapshot[]): Plan {
  const { kind, requestId, confirmExecution, webhookUrl, metadata, ...input } = request;
  const earlierPieces = [
    ...new Set(bases.flatMap(liveCalls).flatMap(({ order }) => (order.medium === "tts" ? order.text : []))),
  ];
  switch (request.kind) {
    case "speech":
      return {
        input,
        calls: reuse(planSpeech(catalogue, request, earlierPieces), bases, []),
        format: request.format,
      };
    case "dialogue": {
      const { turns, unspoken, orders } = planDialogue(catalogue, request, earlierPieces);
      const calls = reuse(orders, bases, request.retake);
      const spoken = new Set(calls.map(({ turn }) => turn));
      checkPauses(spoken.size - 1, request.gapSeconds);
      checkKnownLength(calls, (spoken.size - 1) * request.gapSeconds);
      const bought = new Set(calls.flatMap(({ turn, files }) => (files ? [] : turn)));
      const actionOf = (turn: number): QuotedTurn["action"] =>
        bought.has(turn) ? "buy" : spoken.has(turn) ? "reuse" : "skip";
      const quoted = turns.map((turn) => ({ ...turn, action: actionOf(turn.turn) }));
      return { input, calls, reading: { turns: quoted, unspoken }, format: request.format, alwaysAssemble: true };
    }
    case "image": {
      const defaultModel = defaultImageModelFor(catalogue, policy);
      const model = findImageModel(catalogue, request.model ?? defaultModel);
      const { width = model.defaultSize.width, height = model.defaultSize.height } = request;
      return {
        input: { ...input, model: model.id, width, height },
        calls: reuse([planImage(model, request)], bases, []),
        defaults: { model: defaultModel, ...model.defaultSize },
        alwaysAssemble: request.title !== undefined || undefined,
      };
    }
  }
}

/** Silence is free to ask for, and takes as much disk and time as speech. */
function checkPauses(count: number, seconds: number): void {
  if (count * seconds <= LIMITS.pauseSeconds) return;
  const total = `${formatCount(Math.round(count * seconds))} s of pauses, and the limit is ${formatCount(LIMITS.pauseSeconds)} s`;
  throw Problem.ofField("gapSeconds", `makes ${total}; lower it, or split the script`);
}

/** The length of reused turns is known already, and nothing is paid for it. */
function checkKnownLength(calls: Plan["calls"], pauseSeconds: number): void {
  const files = calls.flatMap(({ files = [] }) => files);
  if (files.reduce((sum, { duration = 0 }) => sum + duration, pauseSeconds) <= LIMITS.audioSeconds) return;
  const limit = `${LIMITS.audioSeconds / 3_600} hours of audio, which is the limit`;
  throw Problem.ofField("script", `would make over ${limit}; split it into shorter ones`);
}

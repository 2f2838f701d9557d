import type { JobRequest } from "@onetake/contracts";
import type { NewJob } from "@onetake/ledger";
import { type Catalogue, findImageModel, planImage, planSpeech } from "@onetake/providers";

export type Plan = Pick<NewJob, "orders" | "input" | "defaults" | "format" | "alwaysAssemble">;

/** What a request would buy, and what is then made of it. Pure; throws a problem for what would be refused. */
export function planJob(catalogue: Catalogue, request: JobRequest): Plan {
  const { kind, requestId, confirmExecution, webhookUrl, metadata, ...input } = request;
  switch (request.kind) {
    case "speech":
      return { input, orders: planSpeech(catalogue, request), format: request.format };
    case "image": {
      const model = findImageModel(catalogue, request.model);
      const { width = model.defaultSize.width, height = model.defaultSize.height } = request;
      return {
        input: { ...input, model: model.id, width, height },
        orders: [planImage(model, request)],
        defaults: { model: catalogue.defaultImageModel?.id, ...model.defaultSize },
        alwaysAssemble: request.title !== undefined || undefined,
      };
    }
  }
}

import { basename } from "node:path";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** These take far longer than their size suggests, and the first three mostly wait, while the cores have other work. */
const FIRST = [
  ...["webhooks", "redis-outage", "s3", "studio", "console", "second-runs", "doctor", "processes", "sender"],
  ...["overlap", "dying-workers", "openai-retries", "random-histories"],
];

function rankOf({ moduleId }: TestSpecification) {
  const at = FIRST.indexOf(basename(moduleId, ".test.ts"));
  return at < 0 ? FIRST.length : at;
}

/** In a new checkout vitest knows only each file's size, and a long file that starts last leaves a core idle. */
export class LongFilesFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    return (await super.sort(files)).sort((one, other) => rankOf(one) - rankOf(other));
  }
}

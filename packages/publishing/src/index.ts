export { carryOut, expectFiles, withdrawPost } from "./carry-out.ts";
export {
  approve,
  type DraftFile,
  draftIdOf,
  type DraftRecord,
  erase,
  expectOpen,
  filesOf,
  fileUrl,
  publishIdOf,
  reject,
  retitle,
  statusOf,
  supersede,
  changesFrom,
  withdrawn,
} from "./draft.ts";
export { DraftStore } from "./draft-store.ts";
export { emptyDraft, expireDraftsOnce, removeFiles } from "./erasure.ts";
export { episodeUrl, podcastFeed } from "./podcast.ts";
export { cleanText, cleanTitle, draftPage, showPage } from "./render.ts";
export { TopicSearch } from "./topics/search.ts";

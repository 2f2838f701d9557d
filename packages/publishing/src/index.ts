export { carryOut, expectFiles, withdrawPost } from "./carry-out.ts";
export {
  approve,
  type DraftFile,
  type DraftRecord,
  expectOpen,
  fileUrl,
  reject,
  statusOf,
  supersede,
} from "./draft.ts";
export { DraftStore } from "./draft-store.ts";
export { episodeUrl, podcastFeed } from "./podcast.ts";
export { cleanText, cleanTitle, draftPage, showPage } from "./render.ts";
export { TopicSearch } from "./topics/search.ts";

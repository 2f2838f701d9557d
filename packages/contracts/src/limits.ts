/** Lengths of text are in Unicode code points. */
export const LIMITS = {
  requestIdChars: 160,
  defaultSpeechChars: 2_000,
  maxSpeechChars: 100_000,
  scriptChars: 50_000,
  turns: 1_000,
  bases: 20,
  titleChars: 120,
  imagesPerJob: 4,
  metadataBytes: 2_048,
  bodyBytes: 1024 * 1024,
  batchJobs: 1_000,
  batchBytes: 10 * 1024 * 1024,
  providerReplyBytes: 100 * 1024 * 1024,
  defaultOpenJobs: 100_000,
  waitSeconds: 60,
  pageSize: 200,
} as const;

export type { Broadcast } from "./broadcast.ts";
export { LiveReplies } from "./live-replies.ts";
export type { LiveReply } from "./reception.ts";

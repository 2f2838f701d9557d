/** What goes over Redis's pub/sub, which keeps nothing and writes nothing to disk. */

/** One call of one job. */
export interface CallRef {
  jobId: string;
  index: number;
}

/** Carries the pieces of a call's replies. */
export const channelOf = ({ jobId, index }: CallRef): string => `onetake:live:${jobId}:${index}`;

/** Carries the names of the channels whose listeners want a reply from its start. */
export const WANTED = "onetake:live:wanted";

export interface Attempt {
  token: string;
  take: number;
}

export type Ending = "whole" | "cut";

export interface Piece extends Attempt {
  /** Where its bytes lie in the reply. */
  offset: number;
  /** Set on the last piece. */
  ending?: Ending;
  bytes: Buffer;
}

export const encodePiece = ({ bytes, ...head }: Piece): Buffer =>
  Buffer.concat([Buffer.from(`${JSON.stringify(head)}\n`), bytes]);

export function decodePiece(message: Buffer): Piece {
  const end = message.indexOf("\n");
  return {
    ...(JSON.parse(message.toString("utf8", 0, end)) as Omit<Piece, "bytes">),
    bytes: message.subarray(end + 1),
  };
}

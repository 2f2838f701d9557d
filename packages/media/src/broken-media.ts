/** The bytes are not whole audio or a whole image. The message says what is wrong and never quotes them. */
export class BrokenMediaError extends Error {
  override readonly name = "BrokenMediaError";
}

/** Names what came in place of the expected media: usually a gateway's error page or a provider's error body. */
export function unrecognised(bytes: Buffer, expected: string): BrokenMediaError {
  const opening = bytes.toString("utf8", 0, 64).trimStart();
  let found = "an unknown format";
  if (bytes.length === 0) found = "an empty file";
  else if (opening.startsWith("<")) found = "HTML or XML";
  else if (opening.startsWith("{")) found = "JSON";
  return new BrokenMediaError(`Expected ${expected}, but got ${found}.`);
}

/** Whether a format's fixed mark, such as "RIFF", stands at this offset. False past either end. */
export function hasMark(bytes: Buffer, offset: number, mark: string): boolean {
  return offset >= 0 && bytes.toString("latin1", offset, offset + mark.length) === mark;
}

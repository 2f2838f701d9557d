import { extname } from "node:path";

/** What people bring in place of text: its name, how its bytes begin, and its extensions. */
const KINDS: [name: string, signature: string | undefined, extensions: string][] = [
  ["a Word document", undefined, "docx docm doc wps"],
  ["a presentation", undefined, "pptx ppt odp"],
  ["a word processor's document", undefined, "odt pages"],
  ["a workbook", undefined, "xlsx xlsm xlsb xls ods numbers et"],
  ["a picture", "\x89PNG", "png jpg jpeg webp gif heic"],
  ["a picture", "\xFF\xD8\xFF", ""],
  ["a recording", undefined, "wav mp3 m4a ogg flac mp4 mov"],
  ["a PDF", "%PDF-", "pdf"],
  ["a rich text (RTF) document", "{\\rtf", "rtf"],
  ["a ZIP archive or an Office document", "PK\x03\x04", ""],
  ["an old or password-protected Office document", "\xD0\xCF\x11\xE0", ""],
  ["an archive", "\x1F\x8B", "zip gz 7z rar tar"],
];

/** Names a file that is not plain text in any encoding, so that its refusal does not blame the encoding. */
export function kindOfFile(path: string, bytes: Buffer): string | undefined {
  const extension = extname(path).slice(1).toLowerCase();
  const start = bytes.toString("latin1", 0, 8);
  const byName = KINDS.find(([, , extensions]) => extension && extensions.split(" ").includes(extension));
  return (byName ?? KINDS.find(([, signature]) => signature && start.startsWith(signature)))?.[0];
}

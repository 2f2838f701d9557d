import filenamify from "filenamify";
import { RowError } from "./cells.ts";

/** File systems allow 255 bytes, and an extension follows. */
const MAX_STEM_BYTES = 240;

export const EXTENSIONS: Record<string, string> = {
  "audio/wav": "wav",
  "audio/mpeg": "mp3",
  "image/png": "png",
  "image/jpeg": "jpg",
  "image/webp": "webp",
};

/** A name that ends in one of these asks for that format, whether or not Onetake can write it. */
const MEDIA_NAME = /^(.+)\.(wav|mp3|png|jpe?g|webp|gif|bmp|tiff?|svg|avif|heic|ogg|opus|flac|aac|m4a|aiff?|wma|mp4)$/is;

/** Parts a name into a media extension, if it has one, and a stem that is one visible file on any system. */
export function splitName(name: string): { stem: string; extension?: string } {
  const [, base = name, extension] = MEDIA_NAME.exec(name) ?? [];
  if (Buffer.byteLength(base) > MAX_STEM_BYTES) {
    throw new RowError(`name is too long for a file. Shorten it to ${MAX_STEM_BYTES} bytes (80 Chinese characters).`);
  }
  const stem = filenamify(base, { replacement: "_", maxLength: MAX_STEM_BYTES }).replace(/^\./, "_");
  return { stem, extension: extension?.toLowerCase() };
}

/** Equal for names that macOS or Windows would take for one file. */
export const foldName = (name: string): string => name.normalize("NFD").toLowerCase().toUpperCase().normalize("NFD");

import { z } from "zod";

export const Nothing = z.strictObject({});

/** Checked first, because `Buffer.from` stops silently at a bad digit. */
export const HexBytes = z
  .string()
  .transform((text) => text.replace(/\s+/g, ""))
  .pipe(z.hex().min(2))
  .refine((text) => text.length % 2 === 0)
  .transform((text) => Buffer.from(text, "hex"));

/** Anything but text that is not empty counts as absent, so that one odd field never spoils a paid reply. */
export const OptionalText = z.string().min(1).optional().catch(undefined);

/** A count, which may come as a string. One that cannot be read is dropped, so that it never spoils a paid reply. */
export const Count = z
  .union([
    z.int().min(0),
    z
      .string()
      .regex(/^\d{1,9}$/)
      .transform(Number),
  ])
  .optional()
  .catch(undefined);

/** FastAPI's `detail` for a request that fails its schema, as one message. */
export const SchemaErrors = z
  .array(z.object({ loc: z.array(z.union([z.string(), z.number()])).default([]), msg: z.string() }))
  .transform((errors) => errors.map(({ loc, msg }) => `${loc.join(".")}: ${msg}`).join("; "));

/** Stands in a starter catalogue for a voice that only the account's owner can name. */
export const VOICE_PLACEHOLDER = "YOUR_VOICE_ID";
export const AccountVoice = z
  .string()
  .refine((voice) => voice !== VOICE_PLACEHOLDER, "is a placeholder; put the ID of a voice in your account there");

/** For an option that the catalogue may not give, since it would be overwritten. */
export const SetByRequest = z.never("is set by each request; remove it").optional();

/** Reads the options' values, so that a command gets numbers, sizes and records, and commander words each refusal. */
import type { Size } from "@onetake/contracts";
import { InvalidArgumentError } from "commander";

type Pairs = Record<string, string>;

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function toNumber(text: string): number {
  if (!/^\d*\.?\d+$/.test(text)) throw new InvalidArgumentError("It must be a number, 0 or more.");
  return Number(text);
}

/** An unset variable in a script would otherwise drop a filter, and match every job. */
export function nonBlank(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("It must not be empty.");
  return text;
}

export function toMetadata(text: string, earlier: Pairs = {}): Pairs {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined) throw new InvalidArgumentError("Write it as customer=42.");
  if (Object.hasOwn(earlier, name)) throw new InvalidArgumentError("A job has one value for each name.");
  return { ...earlier, [name]: value };
}

/** Splits a value, such as SQL=sequel, at its first equals sign. */
export function toPairs(text: string, earlier: Pairs = {}): Pairs {
  const [, name, value] = /^\s*(.+?)\s*[=＝]\s*(.+?)\s*$/.exec(text) ?? [];
  if (!name || !value) throw new InvalidArgumentError("It must have both parts, with = between them.");
  return { ...earlier, [name]: value };
}

export function toSize(text: string): Size {
  const match = /^\s*(\d+)\s*[x×*]\s*(\d+)\s*$/i.exec(text.normalize("NFKC"));
  if (!match) throw new InvalidArgumentError("It must be a width and a height in pixels, such as 1200x1600.");
  return { width: Number(match[1]), height: Number(match[2]) };
}

/** A kB is 1,000 bytes here, so the file is within a limit whichever way that counts. */
export function toBytes(text: string): number {
  const [, digits, unit = ""] = /^(\d+(?:\.\d+)?) ?([km]?)i?b?$/i.exec(text.normalize("NFKC").trim()) ?? [];
  if (!digits) throw new InvalidArgumentError("It must be a size, such as 512kB or 2MB.");
  return Math.floor(Number(digits) * 1_000 ** " km".indexOf(unit.toLowerCase() || " "));
}

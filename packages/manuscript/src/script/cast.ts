/** Normalising takes quadratic time in a run of combining marks, so nothing longer than a role can be is looked up. */
export const LONGEST_NAME = 400;

/** Every kind of space becomes a plain one, so that saving a script in another editor buys no turn again. */
export const tidy = (text: string): string =>
  text
    .replaceAll(/\s+/g, " ")
    .replace(/^[ \u200b]+/, "")
    .trimEnd();

const fold = (name: string): string => tidy(name.normalize("NFKC")).toLowerCase();

export interface Role {
  /** Spelled as the caller spelled it, whatever the script's spelling. */
  name: string;
  isSkipped: boolean;
}

export type Cast = (name: string) => Role | undefined;

export function castOf(mapping: ReadonlyMap<string, string | null>): Cast {
  const exact = new Map([...mapping].map(([name, voice]) => [name, { name, isSkipped: voice === null }]));
  const folded = new Map([...exact.values()].toReversed().map((role) => [fold(role.name), role]));
  return (name) => (name.length > LONGEST_NAME ? undefined : (exact.get(name.trim()) ?? folded.get(fold(name))));
}

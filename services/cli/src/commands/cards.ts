import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type CardTheme, LIMITS, type Size } from "@onetake/contracts";
import { readTextFile } from "@onetake/input";
import { connect } from "../remote/connect.ts";
import { listOf } from "../remote/format.ts";
import { make, report } from "../remote/produce.ts";
import { tell } from "../remote/report.ts";
import { projectNamedAfter, type RunOptions } from "../remote/run.ts";
import { idOfFile } from "../remote/upload.ts";

interface CardsOptions
  extends RunOptions, Partial<Record<"footer" | "background" | "backgroundFile" | "model", string>> {
  theme?: CardTheme;
  size?: Size;
}

const CARD_NAME = /^card-\d\d\.(?:png|jpg)$/;

export async function cards(path: string, options: CardsOptions): Promise<void> {
  const { out, theme, footer, background: prompt, model, backgroundFile, project = projectNamedAfter(path) } = options;
  const text = readTextFile(path, options.encoding);
  const client = connect();
  const file = backgroundFile && (await idOfFile(client, backgroundFile));
  const background = (prompt ?? model ?? file) === undefined ? undefined : { prompt, model, file };
  const content = { kind: "cards", text, theme, footer, background, ...options.size } as const;
  const nameOf = (at: number): string => `card-${String(at + 1).padStart(2, "0")}.${background ? "jpg" : "png"}`;
  const paths = Array.from({ length: 1 + LIMITS.cardPages }, (_, at) => join(out, nameOf(at)));
  const made = await make(
    client,
    { content, paths, itemize: ({ pages }) => [`Cards: ${pages}.`] },
    { ...options, project, out: paths[0] as string },
  );
  // A page of an earlier, longer version would otherwise be posted with these.
  const outdated = (made.files.length > 0 ? readdirSync(out) : []).filter(
    (name) => CARD_NAME.test(name) && !made.files.includes(join(out, name)),
  );
  for (const name of outdated) rmSync(join(out, name));
  if (outdated.length > 0) tell(`Removed ${listOf("outdated card", outdated)}.`);
  report(made, options);
}

import { resolve } from "node:path";
import type { Medium } from "@onetake/contracts";
import { readTextFile, SetupError } from "@onetake/input";
import { z } from "zod";

const Graph = z.record(z.string(), z.object({ class_type: z.string(), inputs: z.record(z.string(), z.unknown()) }));
const EditorFile = z.object({ nodes: z.array(z.unknown()) });

/** A body for POST /prompt, which is how many guides save a graph. */
const Wrapped = z.object({ prompt: Graph }).transform(({ prompt }) => prompt);

const HOW_TO_EXPORT = 'In ComfyUI, open the Workflow or File menu, and choose "Export (API)".';

/** The graph without its nodes' titles, which change no result. */
export function readWorkflow(path: string, folder: string, at: string): z.output<typeof Graph> {
  let json: unknown;
  try {
    json = JSON.parse(readTextFile(resolve(folder, path)));
  } catch (error) {
    const advice =
      error instanceof SyntaxError ? ' It must be JSON, in which a placeholder has quotes, as in "{{seed}}".' : "";
    throw new SetupError(`${at} cannot be used: ${(error as Error).message.replace(/\.$/, "")}.${advice}`);
  }
  if (EditorFile.safeParse(json).success)
    throw new SetupError(`${at} is in the editor's format, which the server does not take. ${HOW_TO_EXPORT}`);
  const graph = Graph.or(Wrapped).safeParse(json).data;
  if (!graph)
    throw new SetupError(`${at} is not a workflow whose every node has class_type and inputs. ${HOW_TO_EXPORT}`);
  return graph;
}

/** Of a draft and its enlargement, say, nothing would tell which the caller is to get. */
export function checkSavers(graph: z.output<typeof Graph>, medium: Medium, at: string): void {
  const saver = medium === "tts" ? "SaveAudio" : "SaveImage";
  const ids = Object.keys(graph).filter((id) => graph[id]?.class_type.startsWith(saver));
  if (ids.length > 1)
    throw new SetupError(
      `${at} has the ${saver} nodes ${ids.join(" and ")}. Keep only the one whose result callers are to get.`,
    );
}

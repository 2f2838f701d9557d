/** What a kind of job must give. The API and the workers use only this, and never ask which kind they hold. */
import type { Catalogue } from "@onetake/catalogue";
import type {
  AudioFormat,
  JobKind,
  KeyPolicy,
  Medium,
  ModelList,
  Output,
  PlannedCall,
  PricedOrder,
  Quote,
  RequestOf,
  StoredFile,
  ToolKind,
  ToolResult,
  Uses,
} from "@onetake/contracts";
import type { Storage } from "@onetake/storage";
import type { z } from "zod";
import type { View } from "./view.ts";

/** A picture or audio that a request names. Its job gets a copy. */
export type InputFile = Pick<StoredFile, "sha256" | "mediaType" | "duration"> & {
  /** It is a picture that a model has made for one of the tenant's jobs. */
  isGenerated?: boolean;
};

export interface PlanContext {
  catalogue: Catalogue;
  policy: KeyPolicy;
  /** The longest text of a speech job, which depends on the way by which it came in. */
  speechChars: number;
  /** The file that an ID among the kind's `inputs` names. */
  input: (id: string) => InputFile;
  /** The calls of each job that the request builds on. Finding those has a cost, so ask only if the orders depend on them. */
  earlier: () => PricedOrder[][];
}

/** What a request needs, and what is then made of it. Admission decides which of the calls are bought. */
export interface Plan<Recipe = Record<string, unknown>> {
  calls: PricedOrder[];
  /** In place of calls: the name of the switch of the channel that the job posts to. */
  channel?: string;
  /** The turns that are to be bought even if they could be reused, or else every call whose reading is suspect. */
  retake?: number[] | "suspect";
  /** Throws a problem for what can be seen only once the reused calls have their files. */
  check?: (calls: PlannedCall[]) => void;
  /** Stored with the job, and given to `assemble`. */
  recipe: Recipe;
  /** A lone call's files are the outputs as they are, unless this is set or they are not in `format`. */
  alwaysAssemble?: boolean;
  format?: AudioFormat;
  /** The job waits for a person whatever it costs. */
  needsApproval?: boolean;
  /** What the catalogue chose for the fields that the request left out. The receipt's `input` shows them. */
  filledIn?: Record<string, unknown>;
  /** What the catalogue would have chosen. A request that spells these out is the same request. */
  defaults?: Record<string, unknown>;
  /** Called only for a dry run. */
  quoteNotes?: (calls: PlannedCall[], earlier: PricedOrder[][]) => QuoteNotes;
}

export type QuoteNotes = Pick<Quote, "turns" | "unspoken" | "ignoredDirections" | "changedVoices" | "pages">;

/** A call with its result. */
export type FinishedCall = PricedOrder & { files: StoredFile[] };

/** Where a job's outputs go. */
export interface OutputPlace {
  storage: Storage;
  catalogue: Pick<Catalogue, "label" | "drawsWithModel">;
  /** Outputs are named by their content, so that two workers doing this at once cannot overwrite each other's bytes. */
  stemFor: (sha256: string) => string;
  /** The name of the job's copy of an input. */
  inputName: (sha256: string) => string;
  /** How the names of the job's files begin, and then those of the jobs that it took most of its readings from. */
  prefixes: string[];
}

/** The tool with which an agent buys this kind of job. `request_id` and `confirm_execution` are added to its input. */
export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  /** What the key's own voices and models add to the JSON Schemas of its arguments. */
  limits(models: ModelList): Record<string, object>;
  /** The request's fields, from the tool's arguments. */
  toRequest(given: z.output<Input>): object;
  /** The request's names that the tool spells otherwise, so that an error can be said in the tool's words. */
  words: Record<string, string>;
  /** The fields of a result that `toResult` fills. */
  gives: (keyof ToolResult)[];
  toResult(outputs: Output[]): Partial<ToolResult>;
}

export interface Kind<K extends JobKind = JobKind, Recipe = unknown> {
  /** Completes "Quote or submit …" in the API reference. */
  summary: string;
  /** A kind that buys nothing has none. */
  medium?: Medium;
  /** It reuses unless the request says otherwise, and needs nothing of its medium to be of use. */
  buysOnlyOnce?: boolean;
  /** Reads a stored recipe. */
  recipe: z.ZodType<Recipe>;
  /** Pure. Throws a problem for whatever a provider would refuse. */
  plan(request: RequestOf<K>, context: PlanContext): Plan<Recipe & Record<string, unknown>>;
  /** The IDs of the files that the request names, by their paths in it. `JOB/2` is a job's second output. */
  inputs?(request: RequestOf<K>): Record<string, string>;
  /** The request with each voice or model that has a `fallback` replaced by it. Undefined if none has one. */
  withFallbacks(request: RequestOf<K>, catalogue: Catalogue, policy: KeyPolicy): RequestOf<K> | undefined;
  /** Takes the request with what its plan filled in, as the job stores it. */
  uses(input: Partial<RequestOf<K>>): Uses;
  /** Stores the outputs. It buys nothing, so it can run any number of times. A problem that it throws is final. */
  assemble(recipe: Recipe, calls: FinishedCall[], place: OutputPlace): Promise<StoredFile[]>;
  /** Does some of that work for an MP3 while calls are still out, which have no files. It gives whether it could do more. */
  prepare?(recipe: Recipe, calls: FinishedCall[], place: OutputPlace): Promise<boolean>;
  /** The pause between turns, for playing a job while it is being made. */
  gapSeconds?(recipe: Recipe): number;
  /** A kind that agents do not buy has only its result read. */
  tool: K extends ToolKind ? Tool : Pick<Tool, "toResult">;
  /** The default export of the folder's `view.ts`, where the console finds it. */
  view: View;
}

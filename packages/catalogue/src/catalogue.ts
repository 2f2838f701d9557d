import { hash } from "node:crypto";
import { dirname, resolve } from "node:path";
import {
  type CatalogueFile,
  type ImageModelEntry,
  type Retention,
  type SourceEntry,
  type Variables,
  type VoiceEntry,
} from "@onetake/config";
import { canonicalJson, type Lane, LIMITS, Medium, OPENAI_SPEECH_CHARS, type Size } from "@onetake/contracts";
import { SetupError } from "@onetake/input";
import { type ImageRules, Provider, type Template, type VoiceRules } from "@onetake/providers";
import { type Channel, openChannel, passwordFault, switchNameOf } from "./channels.ts";
import { defaultSize, describeSizes, narrowSizes } from "./sizes.ts";

export type Voice = VoiceEntry & { id: string; version: string; rules: VoiceRules };
export type ImageModel = ImageModelEntry & { id: string; rules: ImageRules; defaultSize: Size };

/** What may be generated: onetake.yaml, with each entry checked by its provider. A reload replaces it in place. */
export class Catalogue {
  /** Equal for files that say the same. */
  readonly digest: string;
  readonly currency: string;
  readonly timeZone: string;
  readonly speechChars: number;
  /** Clients of OpenAI's API count on its longer limit. */
  readonly openAiSpeechChars: number;
  /** What one tenant may have pending at once. */
  readonly openLimits: { jobs: number; calls: number; bytes: number };
  /** The room for one tenant's uploaded files. */
  readonly fileQuotaBytes: number;
  readonly retention: Retention;
  /** How what a model has made is marked. */
  readonly label: CatalogueFile["label"];
  readonly providers: ReadonlyMap<string, Provider>;
  readonly voices: ReadonlyMap<string, Voice>;
  readonly imageModels: ReadonlyMap<string, ImageModel>;
  /** The one marked `default`, or the only one. */
  readonly defaultImageModel?: ImageModel;
  /** By their digests. Those from before a reload stay, since queued calls name them. */
  readonly templates: ReadonlyMap<string, Template>;
  readonly sources: ReadonlyMap<string, SourceEntry>;
  readonly channels: ReadonlyMap<string, Channel>;
  /** Those of the providers and of the channels. */
  readonly switchNames: string[];
  private readonly presentNames: ReadonlyMap<string, string>;
  readonly #listeners: (() => unknown)[] = [];

  /** A provider that is unchanged since `previous` keeps any token that it has been given. */
  constructor(file: CatalogueFile, variables: Variables = {}, previous?: Catalogue) {
    const folder = resolve(dirname(variables.ONETAKE_CONFIG ?? "."));
    this.fileQuotaBytes = Math.round(file.limits.fileMegabytes * 1024 * 1024);
    this.retention = file.retention;
    this.label = file.label;
    this.currency = file.currency;
    this.timeZone = file.timeZone;
    this.speechChars = file.limits.speechChars ?? LIMITS.defaultSpeechChars;
    this.openAiSpeechChars = file.limits.speechChars ?? OPENAI_SPEECH_CHARS;
    const { openJobs, openCalls, openMegabytes } = file.limits;
    this.openLimits = { jobs: openJobs, calls: openCalls, bytes: Math.round(openMegabytes * 1024 * 1024) };
    this.presentNames = presentNamesOf(file.providers);
    this.providers = mapOf(file.providers, (name, entry) => {
      const optionNames = { tts: optionNamesOf(file.voices, name), image: optionNamesOf(file.imageModels, name) };
      const [kept, provider] = [
        previous?.providers.get(name),
        new Provider(name, entry, { variables, folder, optionNames }),
      ];
      return kept?.hasTokenFor(provider) ? kept : provider;
    });
    this.sources = new Map(Object.entries(file.sources));
    this.channels = mapOf(file.channels, (name, entry) => openChannel(name, entry, variables));
    this.switchNames = [...this.providers.keys(), ...[...this.channels.keys()].map(switchNameOf)];
    const twice = this.switchNames.find((name, at) => this.switchNames.indexOf(name) < at);
    if (twice) throw new SetupError(`providers.${twice} has the name of a channel's switch. Rename it.`);
    this.voices = mapOf(file.voices, (id, entry) => this.openVoice(id, entry));
    this.imageModels = mapOf(file.imageModels, (id, entry) => this.openImageModel(id, entry));
    const templates = [...this.voices.values(), ...this.imageModels.values()].flatMap(
      ({ rules }) => rules.template ?? [],
    );
    this.templates = new Map([
      ...(previous?.templates ?? []),
      ...templates.map((each) => [each.digest, each] as const),
    ]);
    const said = [
      file,
      Object.keys(file.voices),
      Object.keys(file.imageModels),
      ...templates.map(({ digest }) => digest),
    ];
    this.digest = hash("sha256", canonicalJson(said)).slice(0, 8);
    checkFallbacks("voices", this.voices);
    checkFallbacks("imageModels", this.imageModels);

    const models = [...this.imageModels.values()];
    const defaults = models.length === 1 ? models : models.filter((model) => model.default);
    if (defaults.length > 1) {
      throw new SetupError(
        `Only one of imageModels may be the default, not ${defaults.map(({ id }) => id).join(" and ")}.`,
      );
    }
    this.defaultImageModel = defaults[0];
  }

  /** Resolves once all who listen have taken up the change. */
  async replaceWith(next: Catalogue): Promise<void> {
    Object.assign(this, next);
    await Promise.all(this.#listeners.map((listener) => listener()));
  }

  onChange(listener: () => unknown): void {
    this.#listeners.push(listener);
  }

  /** What a provider is called now, given the name that a stored call has for it. */
  presentName(name: string): string {
    return this.presentNames.get(name) ?? name;
  }

  /** The names besides this one that its provider has, or has had. */
  otherNames(name: string): string[] {
    const provider = this.providerNamed(name);
    return provider ? [provider.name, ...provider.entry.formerNames].filter((each) => each !== name) : [];
  }

  /** The provider that has this name, or had it before. */
  providerNamed(name: string): Provider | undefined {
    return this.providers.get(this.presentName(name));
  }

  /** The built-in provider draws its pictures with plain code, or gives a user's own photo back. */
  drawsWithModel(provider: string): boolean {
    return this.providerNamed(provider)?.entry.type !== "builtin";
  }

  get keyFaults(): string[] {
    const faults = [...this.providers.values()].map(({ keyFault }) => keyFault);
    return [...faults, ...[...this.channels.values()].map(passwordFault)].flatMap((fault) => fault ?? []);
  }

  get hasPrices(): boolean {
    const prices = [...this.voices.values(), ...this.imageModels.values()];
    return prices.some((entry) => ("pricePerImage" in entry ? entry.pricePerImage : entry.pricePerMillionChars) > 0);
  }

  /** Also those that no entry uses any more, since their queues may still hold jobs. */
  get lanes(): (Lane & { concurrency: number })[] {
    return [...this.providers.values()].flatMap(({ name: provider, adapter, concurrency }) =>
      Medium.options.flatMap((medium) => (adapter[medium] ? { provider, medium, concurrency } : [])),
    );
  }

  private openVoice(id: string, entry: VoiceEntry): Voice {
    const at = `voices.${id}`;
    const { tts: speech } = this.providerOf(entry, at).adapter;
    if (!speech) throw new SetupError(`${at}.provider names ${entry.provider}, which makes no speech.`);
    const rules = speech.rules(entry, at);
    if (entry.sample && !rules.template?.sample)
      throw new SetupError(`${at}.sample would never be sent. It needs a template or an extraBody with {{sample}}.`);
    return { ...entry, id, version: entry.version ?? id, rules };
  }

  private openImageModel(id: string, entry: ImageModelEntry): ImageModel {
    const at = `imageModels.${id}`;
    const { image } = this.providerOf(entry, at).adapter;
    if (!image) throw new SetupError(`${at}.provider names ${entry.provider}, which makes no images.`);
    const ownRules = image.rules(entry, at);
    if (entry.references && !ownRules.referenceFields)
      throw new SetupError(
        `${at}.references is not needed, since ${entry.provider} knows what its models take. Remove it.`,
      );
    const rules = { ...ownRules, sizes: narrowSizes(ownRules.sizes, entry.sizes) };
    const size = defaultSize(rules.sizes);
    if (!size) {
      const taken = describeSizes(ownRules.sizes) || "any size";
      throw new SetupError(
        `${at}.sizes leaves no default size. Under "only", list sizes that the model takes: ${taken}.`,
      );
    }
    return { ...entry, id, rules, defaultSize: size };
  }

  private providerOf(entry: VoiceEntry | ImageModelEntry, at: string): Provider {
    const provider = this.providers.get(entry.provider);
    if (entry.extraBody && provider?.takesExtraBody === false)
      throw new SetupError(`${at}.extraBody is only for a provider of type openai. Remove it.`);
    if (provider) return provider;
    throw new SetupError(`${at}.provider must be one of: ${[...this.providers.keys()].join(", ")}.`);
  }
}

const optionNamesOf = (entries: Record<string, VoiceEntry | ImageModelEntry>, provider: string): string[] =>
  Object.values(entries).flatMap((entry) => (entry.provider === provider ? Object.keys(entry.options) : []));

function checkFallbacks(section: string, entries: ReadonlyMap<string, { fallback?: string }>): void {
  for (const [id, { fallback }] of entries) {
    if (fallback !== undefined && (fallback === id || !entries.has(fallback)))
      throw new SetupError(`${section}.${id}.fallback must name another entry of ${section}.`);
  }
}

/** From each former name to its provider's present one. */
function presentNamesOf(providers: CatalogueFile["providers"]): Map<string, string> {
  const names = new Map<string, string>();
  for (const [name, { formerNames }] of Object.entries(providers)) {
    for (const former of formerNames) {
      if (names.has(former) || Object.hasOwn(providers, former))
        throw new SetupError(`providers.${name}.formerNames has ${former}, which is in use.`);
      names.set(former, name);
    }
  }
  return names;
}

function mapOf<Entry, Value>(
  entries: Record<string, Entry>,
  open: (name: string, entry: Entry) => Value,
): Map<string, Value> {
  return new Map(Object.entries(entries).map(([name, entry]) => [name, open(name, entry)]));
}

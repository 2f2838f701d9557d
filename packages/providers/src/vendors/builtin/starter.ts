import type { Vendor } from "../../adapter.ts";

const voice = (id: string, name: string, description: string): string => `${id}:
  provider: builtin
  voice: ${name}
  description: ${description}
  pricePerMillionChars: 0
  consent: synthetic voice (${name.startsWith("flite:") ? "Flite" : "eSpeak NG"})`;

/** Also what serves when there is no onetake.yaml. Plain `cmn` would read Chinese as English letters and digits. */
export const BUILTIN_STARTER: Vendor["starter"] = {
  provider: `builtin: # Free and local: Flite, eSpeak NG, and drawn covers
  type: builtin`,
  voices: [
    voice("narrator", "flite:rms", "English, male"),
    voice("guest", "flite:slt", "English, female"),
    voice("narrator_zh", "cmn-latn-pinyin+m3", "Mandarin, male"),
    voice("guest_zh", "cmn-latn-pinyin+f3", "Mandarin, female"),
  ].join("\n"),
  imageModels: `cover:
  provider: builtin
  model: cover
  description: Your reference as it is, or else an abstract drawing that does not depict the prompt
  pricePerImage: 0`,
};

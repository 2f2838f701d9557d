import { CatalogueFile } from "@onetake/config";

const voice = (name: string, description: string): object => ({
  provider: "builtin",
  voice: name,
  description,
  pricePerMillionChars: 0,
  consent: "synthetic voice (eSpeak NG)",
});

/** What serves when there is no onetake.yaml. Plain `cmn` would read Chinese as English letters and digits. */
export const BUILTIN_CATALOGUE = CatalogueFile.parse({
  providers: { builtin: { type: "builtin" } },
  voices: {
    narrator: voice("en-gb-x-rp", "English, male"),
    guest: voice("en-us+f3", "English, female"),
    narrator_zh: voice("cmn-latn-pinyin+m3", "Mandarin, male"),
    guest_zh: voice("cmn-latn-pinyin+f3", "Mandarin, female"),
  },
  imageModels: {
    cover: {
      provider: "builtin",
      model: "cover",
      description: "An abstract drawing chosen by the prompt; it does not depict the prompt",
      pricePerImage: 0,
    },
  },
});

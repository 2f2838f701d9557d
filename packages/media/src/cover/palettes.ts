import { cycle, type Dice } from "./dice.ts";

/** A colour as 0xRRGGBB. */
export type Colour = number;

export interface Palette {
  /** Five tones, lightest first. */
  readonly tones: readonly Colour[];
  readonly accent: Colour;
  /** Whether the background is the darkest tone rather than the lightest. */
  readonly dark: boolean;
}

function mood(english: string, chinese: string, palette: Palette): { words: RegExp; palette: Palette } {
  return { words: new RegExp(`\\b(?:${english})s?\\b|${chinese}`, "i"), palette };
}

const MOODS = [
  mood("night|midnight|moon|star|dream", "夜|月亮|月光|星空|梦", {
    tones: [0xdfe6f5, 0x8fa6d9, 0x4f63ad, 0x28336f, 0x0e1433],
    accent: 0xffcf6b,
    dark: true,
  }),
  mood("sea|ocean|wave|river|lake|island", "海|河|湖|浪|岛", {
    tones: [0xf6efdd, 0xa5d8cf, 0x3fa3ab, 0x16678a, 0x0b2c4a],
    accent: 0xf9704f,
    dark: false,
  }),
  mood("forest|wood|tree|garden|jungle|bamboo", "林|森|树|竹|茶", {
    tones: [0xf3efd7, 0xbccf97, 0x6ba073, 0x2f6a55, 0x11302c],
    accent: 0xeea236,
    dark: false,
  }),
  mood("autumn|harvest|coffee|book|bookshop", "秋|枫|咖啡|书", {
    tones: [0xfaecd0, 0xf1b95c, 0xdb7431, 0x9c3626, 0x3a1a1c],
    accent: 0x23787a,
    dark: false,
  }),
  mood("sunset|dusk|evening|summer|fire", "夕|黄昏|晚霞|夏|火", {
    tones: [0xffe3b8, 0xfca276, 0xe2586b, 0x83336f, 0x2a1747],
    accent: 0xffc145,
    dark: false,
  }),
  mood("winter|snow|ice|rain|rainy|fog", "冬|雪|冰|雨|雾", {
    tones: [0xf1f4f6, 0xc0d3e0, 0x7fa0bd, 0x44618a, 0x1a2742],
    accent: 0xe5493a,
    dark: false,
  }),
  mood("spring|flower|blossom|love|dawn|morning", "春|花|爱|晨", {
    tones: [0xfef1e6, 0xf9c5bd, 0xe8869a, 0x96507f, 0x39264d],
    accent: 0xf7b538,
    dark: false,
  }),
  mood("desert|sand|dune|canyon|road", "沙|漠|旅", {
    tones: [0xf8ead8, 0xecc197, 0xd28a62, 0x8f5249, 0x30283a],
    accent: 0xe14b2e,
    dark: false,
  }),
  mood("city|cities|neon|future|space|music|jazz", "城|霓虹|未来|宇宙|音乐", {
    tones: [0xffdfe6, 0xff7ba5, 0xb143b4, 0x502a8c, 0x170f36],
    accent: 0x54e3d5,
    dark: true,
  }),
  mood("ink|history|mountain|ancient|poem", "墨|历史|山|古|诗", {
    tones: [0xf3ecdc, 0xcbc8b8, 0x8b958f, 0x48575a, 0x181f25],
    accent: 0xd23c28,
    dark: false,
  }),
  mood("aurora|science|mystery|code", "极光|科学|科技|悬疑", {
    tones: [0xe2f7dc, 0x83dbb0, 0x2a9d94, 0x145665, 0x08202e],
    accent: 0xffb067,
    dark: true,
  }),
];

/** A palette for one of the moods that the prompt names, or any palette when it names none. */
export function choosePalette(prompt: string, dice: Dice): Palette {
  const named = MOODS.filter(({ words }) => words.test(prompt));
  return dice.pick(named.length > 0 ? named : MOODS).palette;
}

export function mix(from: Colour, to: Colour, amount: number): Colour {
  const channel = (shift: number): number =>
    Math.round(((from >> shift) & 255) * (1 - amount) + ((to >> shift) & 255) * amount) << shift;
  return channel(16) | channel(8) | channel(0);
}

/** The palette as a continuous ramp: 0 is its lightest tone and 1 its darkest. */
export function tone({ tones }: Palette, depth: number): Colour {
  const position = depth * (tones.length - 1);
  return mix(cycle(tones, Math.floor(position)), cycle(tones, Math.ceil(position)), position % 1);
}

/** The same ramp, starting from the background: 0 is the background and 1 stands out most against it. */
export function relief(palette: Palette, strength: number): Colour {
  return tone(palette, palette.dark ? 1 - strength : strength);
}

import { countChars } from "@onetake/contracts";

/** How vendors in China count the characters that they bill. */
export const countHanTwice = (text: string): number => countChars(text) + (text.match(/\p{Script=Han}/gu)?.length ?? 0);

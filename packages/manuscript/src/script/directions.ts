/**
 * Most directions are told by where they stand. These words settle the places where a role or a remark could stand too.
 * A word that is missing here leads to a refusal or to a listed guess, never to words that are lost unseen.
 */
import { hasTiming } from "./timing.ts";

/** How something is said, or what the speaker does between words. The words that follow are still the speaker's. */
const MANNER =
  /\b(?:laugh|chuckl|giggl|snort|sigh|gasp|cough|groan|sob|cries|crying|sniff|whisper|shout|mutter|mumbl|paus|hesitat|breath|inhal|exhal|smil|grin|nod|shrug|yawn|scoff|interrupt)(?:e?s|e?d|e|ing|ter|ning|ding|bing)?\b|\b(?:beat|silence|softly|quietly|gently|slowly|excited(?:ly)?|sarcastic(?:ally)?|crosstalk|inaudible|clears? (?:\w+ )?throat|cont['’]d)\b|笑|叹[气息了]|停顿|沉默|咳嗽|清[清了]*嗓|低声|小声|轻声|大声|哽咽|抽泣|哭腔|深呼吸|吸气|语气|点头|摇头/i;

/** A sound, whose description may follow it. */
const SOUND =
  /\b(?:music|sfx|fx|sounds?|applause|jingle|theme|bgm|fades?|sting|intro|outro|transition)\b|音乐|音效|掌声|片头|片尾|转场|配乐|淡[入出]/i;

/** What someone does on stage. These words are common in remarks too, so they count only where a bracket ends its line. */
const ACTION =
  /^(?:s?he |they )?(?:turns|exits|enters|leaves|sits|stands|walks|looks|waves|points|opens|closes|hands|picks|puts|takes)\b|转[身头过]|起身|站起|坐下|走[进出向开到]|离[开去]|[看望][着向]|拿[起出]|放下|递[给过上]|[挥摆招握]手|皱眉|耸肩|指[着向]|[敲推关开]门|鼓掌|[抬低回]头/i;

const LONGEST_MANNER = 32;

/** A screenplay's scene heading or transition. */
export const SCENE =
  /^(?:(?:INT|EXT|INT\.?\/EXT|I\/E)[. ]|(?:FADE|CUT|SMASH CUT|DISSOLVE)\b[^a-z]*$|(?:THE END|END OF [A-Z \d]+)\.?$|[△▲]|(?:内景|外景)[ ．.：:]|第[\d一二三四五六七八九十百]+[场幕](?:$|[ ：:]))/;

export const isManner = (words: string): boolean =>
  (words.length <= LONGEST_MANNER &&
    words.split(" ").length <= 4 &&
    MANNER.test(words) &&
    !/[.!?。！？]/.test(words)) ||
  hasTiming(words);

/** What a screenplay puts beside a name to say where the voice comes from. */
const SOURCE = /^(?:V\.?O\.?|O\.?[SC]\.?|cont['’]d|continued|画外音?|继续)$/i;

/** Whether a direction is about something other than how the words are said. */
export const isStaging = (words: string): boolean =>
  SOURCE.test(words) ||
  (!MANNER.test(words) &&
    (SCENE.test(words) || isAction(words) || (SOUND.test(words) && !/^sounds? \p{L}+$/iu.test(words))));

export const isAction = (words: string): boolean => words.length <= LONGEST_MANNER && ACTION.test(words);

/** Whether what a bracket holds cannot be somebody's name. */
export const isPlainlyDirection = (words: string): boolean =>
  MANNER.test(words) ||
  hasTiming(words) ||
  SOUND.test(words) ||
  /[.!?:,。！？：，]|^[\p{Ll}\d]/u.test(words.replace(/\b(?:Dr|Mrs?|Ms|Prof)\./, ""));

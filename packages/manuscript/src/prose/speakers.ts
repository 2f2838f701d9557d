/**
 * Tells who speaks from the narration beside the speech, in the same paragraph. Only the forms below count, so that a
 * line is rather left to the voice for quotes than given to the wrong person.
 */
import { escapeRegExp } from "@onetake/contracts";

export const SPEECH_VERB = {
  english:
    "said|says|asked|asks|replied|replies|answered|cried|exclaimed|shouted|yelled|whispered|murmured|muttered|added|continued|repeated|returned|observed|remarked|retorted|demanded|inquired|enquired|declared|explained|began|interrupted|called|sighed|laughed|snapped|insisted|agreed|protested|suggested|urged|pleaded|grumbled|gasped|screamed|sobbed|stammered|announced|admitted|responded|rejoined|pursued|went on|put in",
  chinese: "说道|說道|问道|問道|回答|答应|嘟囔|嘀咕|说|說|道|曰|问|問|答|喊|叫|嚷|吼|骂",
};

/** How, and in what order, something is said. A word that is missing here only leaves a line unattributed. */
const MANNER =
  "连忙|急忙|赶紧|赶忙|忽然|突然|于是|终于|接着|继续|随即|一面|一边|不禁|只好|只得|[冷苦微陪赔大含]?笑|[低轻小大高沉柔厉连齐][声聲]|点头|摇头|皱眉|开口|插嘴|解释|补充|安慰|[追反]问|叹气|喃喃|淡淡|缓缓|悄悄?|[忙便又也就却才还再因乃遂即方只都正先叹歎嘆怒哭泣喝啐劝勸回应應喜惊驚]|了|着|著|[^的，。“”]{1,4}地|[^的，。“”]{1,2}[着著]";
const TO_SOMEONE = "(?:[对對向朝跟冲衝同和与與谓謂][^，。的说說道问問]{1,6}?)?";
const SAYING = `(?:${MANNER}){0,4}?${TO_SOMEONE}(?:${MANNER}){0,3}?(?:${SPEECH_VERB.chinese})(?:道|曰|着|著|了一[句声])?`;

/** A saying that names no speaker, and so has the subject of the clause before it. */
const ONLY_SAYING = new RegExp(
  `^(?:${SAYING}|(?:${MANNER}){0,3}?[问問][^，。的说說道]{1,4}[道曰]?|[点摇]{1,2}头|笑了?笑|叹了口气|)$`,
  "u",
);
const BEGINS_WITH_MANNER = /^(?:连忙|急忙|忽然|于是|接着|随即|一面|一边|不禁|[忙便又也就却才遂乃因])(?![见見听聽有])/;
const CONNECTIVE = /^(?:于是|然后|这时|此时|接着|可是|但是|只听|只见|只見|那|这里)/;

/** After a name, these make another person of it, or add one. */
const NOT_THE_SUBJECT =
  /^(?:[的和与與跟同及们們等家之]|[母父]亲|[妈爸娘爹哥姐弟妹]|身[边后旁]|[叫让讓命令请請使]\p{sc=Han})/u;
/** Whoever is seen or heard may be the one who then speaks. */
const TURNS_TO_ANOTHER = /只[见見听聽]|忽[见見听聽]|[见見听聽]有|原来|却是/;

const ADVERB = String.raw`(?:\p{Ll}+ly |then |now |again |only )?`;
const AFTER_VERB = String.raw`(?=[.,;:—]|$| (?:\p{Ll}+ly|to|in|with|at last|again|as|after|when|from|aloud)\b)`;
const AFTER_NAME = String.raw`(?!['’]s|[\p{L}-]| and \p{Lu}| \p{Lu})`;

export interface Speakers {
  /** Whom the narration names as the speaker of what follows it. Null if it introduces speech, and names none of the cast. */
  before: (narration: string) => string | null | undefined;
  /** Whom it names as the speaker of what came before it. `goesOn` says that it is only that, so the next speech is theirs too. */
  after: (narration: string, speech: string) => { name: string; goesOn: boolean } | undefined;
}

export function speakersAmong(names: string[]): Speakers {
  const NAME = `(?<name>${
    names
      .toSorted((a, b) => b.length - a.length)
      .map(escapeRegExp)
      .join("|") || "(?!)"
  })`;
  const VERB = `(?:${SPEECH_VERB.english})`;
  const verbFirst = new RegExp(`^[\\s,]*${VERB} ${NAME}${AFTER_NAME}`, "u");
  const nameFirst = new RegExp(`^[\\s,]*${NAME} ${ADVERB}${VERB}${AFTER_VERB}`, "u");
  const introduces = new RegExp(
    `(?:^|[.!?] |^(?:Then|But|And|So|At last|Presently),? )${NAME} (?:(?:\\p{Ll}+ed|\\p{Ll}+ed up) and )?${ADVERB}${VERB}${AFTER_VERB}(?![^.!?]*\\b(?:as|when|while|after|until|and|but|${SPEECH_VERB.english})\\b)[^.!?,;]{0,40}[,:]\\s*$`,
    "u",
  );
  const startsWithName = new RegExp(`^${NAME}(?<rest>.*)$`, "u");

  function subjectOf(clause: string): { name: string; rest: string } | undefined {
    const groups = (startsWithName.exec(clause) ?? startsWithName.exec(clause.replace(CONNECTIVE, "")))?.groups;
    return groups as { name: string; rest: string } | undefined;
  }

  /** In Chinese, the subject of a saying may stand some clauses before it. */
  function subjectBefore(narration: string): string | undefined {
    const sentence =
      narration
        .replace(/[：:，,\s]+$/, "")
        .split(/[。！？；;”」』]/)
        .at(-1) ?? "";
    const [last = "", ...earlier] = sentence
      .split(/[，,]/)
      .map((clause) => clause.trim())
      .toReversed();
    const own = subjectOf(last);
    if (own) return ONLY_SAYING.test(own.rest) && !/^[和与與同]/.test(own.rest) ? own.name : undefined;
    if (!last || !ONLY_SAYING.test(last)) return undefined;
    for (const clause of earlier) {
      const subject = subjectOf(clause);
      if (TURNS_TO_ANOTHER.test(clause)) return undefined;
      if (subject) return subject.rest && NOT_THE_SUBJECT.test(subject.rest) ? undefined : subject.name;
      if (!BEGINS_WITH_MANNER.test(clause)) return undefined;
    }
  }

  return {
    before(narration) {
      const near = narration.slice(-200).trimStart();
      if (!/[,:，：]\s*$/.test(near) && !new RegExp(`(?:${SPEECH_VERB.chinese})$`).test(near)) return undefined;
      const name = introduces.exec(near)?.groups?.name ?? (/\p{sc=Han}/u.test(near) ? subjectBefore(near) : undefined);
      return name ?? (/[:：]\s*$/.test(near) ? null : undefined);
    },
    after(narration, speech) {
      const [, clause = "", mark] = /^[\s，,]*([^，。：,:]*)([，。,]|$)/.exec(narration) ?? [];
      const subject = mark === undefined ? undefined : subjectOf(clause);
      const inChinese =
        subject?.rest &&
        ONLY_SAYING.test(subject.rest) &&
        new RegExp(SPEECH_VERB.chinese).test(subject.rest) &&
        !/：\s*$/.test(narration.split("。")[0] ?? "");
      // `"Go." Ann said, "No."` gives Ann only the second.
      const isOfNext = !/,.$/.test(speech) && (/\..$/.test(speech) || /^[^.!?]*[,:]\s*$/.test(narration));
      const name = inChinese
        ? subject.name
        : (verbFirst.exec(narration) ?? (isOfNext ? undefined : nameFirst.exec(narration)))?.groups?.name;
      if (name === undefined) return undefined;
      const rest = narration.slice(narration.indexOf(name) + name.length);
      const verbs = narration.match(new RegExp(`\\b${VERB}\\b|${SPEECH_VERB.chinese}`, "g")) ?? [];
      const hasAnother =
        /[.!?。！？]\s*\S|\bwho\b|\b(?:and|but|as|while|when|till|until) (?:s?he|they|the|\p{Lu})/u.test(rest);
      return { name, goesOn: verbs.length === 1 && !hasAnother && !(inChinese && /[，,]./.test(rest.trim())) };
    },
  };
}

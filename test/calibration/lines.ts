/** Varied lines: sayings from Debian's `fortunes` and `fortunes-zh`, and awkward ones that are made here. */
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

export type Language = "en" | "zh";

const FOLDER = "/usr/share/games/fortunes";
const FILES = {
  en: ["computers", "education", "food", "law", "literature", "news", "people", "science", "sports", "wisdom", "work"],
  zh: ["chinese", "tang300", "song100"],
};

/** The same name always gives the same number, from 0 up to `below`. */
export const draw = (name: string, below: number) => createHash("sha256").update(name).digest().readUInt32BE() % below;

function sayingsIn(language: Language) {
  const texts = FILES[language].flatMap((file) => readFileSync(`${FOLDER}/${file}`, "utf8").split(/\n%\n|\n\s*\n/));
  const plain = texts.map((text) =>
    text
      .replace(/\p{Cc}\[[\d;]*m/gu, "")
      .replace(/\s*\n\s*/g, language === "zh" ? "" : " ")
      .replace(/[\s\p{Cc}]+/gu, " ")
      .trim(),
  );
  // Tables are drawn with lines, and are nothing to read aloud.
  const isProse = (text: string) => text.length <= 400 && !/[─-╿]/.test(text) && /\p{L}/u.test(text);
  return [...new Set(plain)].filter((text) => isProse(text) && /\p{sc=Han}/u.test(text) === (language === "zh"));
}

/** Each # becomes a digit. */
const AWKWARD = {
  en: [
    "Call +1 (###) ###-#### before #:#0 p.m., or write to desk##@example.com.",
    "In 19##, GDP rose #.#% to $#,###,###,000, according to the IMF and the OECD.",
    "Dr. Lee, Ph.D., lives at ### St. Mary's Rd., Apt. #B, approx. ## km from the U.N.",
    "#,000,000",
    "Order ########## ships on 20##-0#-1#.",
    "Use HTTP/2, TLS 1.# and a ### GB SSD; see https://example.com/docs/v#?page=##.",
    "It was -#°C at ## km/h, and the meter read ###.# kWh.",
    "WARNING: DO NOT OPEN DOOR ## WHILE THE TRAIN IS MOVING!",
    "Well... hmm. No. No, no, nooooooo! Not gate ##!",
    "**Step #:** read [the guide](https://example.com/a/very/long/path/to/page-##.html) first 🙂",
  ],
  zh: [
    "请在20##年#月1#日下午#:#0前拨打138########。",
    "第#季度GDP增长#.#%，达到#,###,###元。",
    "这台iPhone 1#的CPU比MacBook Air快##%，支持Wi-Fi 6和USB-C。",
    "#000000元",
    "订单号是##########，验证码是######。",
    "我们用Kubernetes和PostgreSQL搭了#个cluster，deadline是下周五。",
    "气温-#℃，风速##km/h，PM2.5为###。",
    "啊……嗯。不，不不不！不是##号！",
  ],
};

/** One line in ten is a single word, and two are awkward. No saying is in both sets. */
export function lineMaker(set: string, isHeldOut: boolean) {
  const inSet = (language: Language) => sayingsIn(language).filter((text) => draw(text, 2) === Number(isHeldOut));
  const sayings = { en: inSet("en"), zh: inSet("zh") };
  return (language: Language, number: number) => {
    const name = `${set} ${number}`;
    const [saying] = sayings[language].splice(draw(`${name} saying`, sayings[language].length), 1);
    const sort = draw(`${name} sort`, 10);
    if (sort === 0) return (language === "zh" ? /\p{sc=Han}{1,2}/u : /\p{L}+/u).exec(saying)![0];
    if (sort > 2) return saying;
    const pattern = AWKWARD[language][draw(`${name} pattern`, AWKWARD[language].length)];
    return pattern.replace(/#/g, (_, at) => String(1 + draw(`${name} ${at}`, 9)));
  };
}

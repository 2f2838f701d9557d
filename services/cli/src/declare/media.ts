/** The arguments and help of the commands that make audio and pictures. */
import { AudioFormat, CardTheme, SubtitleFormat } from "@onetake/contracts";
import { type Command, Option } from "commander";
import { clientCommand, from, YES } from "./options.ts";
import { collect, nonBlank, toBytes, toNumber, toPairs, toSize } from "./values.ts";

const MAX_BYTES = new Option("--max-bytes <size>", "lower a picture's quality until it fits, as in 512kB").argParser(
  toBytes,
);
const RETAKE = new Option("--retake <which>", "buy anew the lines that may not say their text").choices(["suspect"]);
const SUBTITLES = new Option("--subtitles <format>", "the subtitles' format").choices(SubtitleFormat.options);
const ENCODING = new Option("--encoding <name>", "the file's encoding, such as gb18030").default("utf-8");
const ROW_FORMATS = [...AudioFormat.options, "png", "jpg", "webp"];

const retakeOf = (what: string): Option =>
  new Option("--retake <which>", `buy anew ${what}`).argParser(collect).conflicts("fresh");

/** `source` is what the project is named after. */
const buying = (command: Command, source: string): Command =>
  command
    .option("--project <name>", `whose readings come first; by default it is named after ${source}`, nonBlank)
    .option("--fresh", "buy all of it anew, although it could be reused")
    .option("--refresh", "buy again what a changed voice or model would now make differently")
    .addOption(YES);

const producing = (command: Command, extensions: string, source = "the output"): Command =>
  buying(command, source)
    .requiredOption("-o, --out <file>", `where to save it: ${extensions}`)
    .option("--request-id <id>", "name the job yourself");

const speaking = (command: Command): Command =>
  command
    .option("--speed <factor>", "from 0.25 to 4 times the voice's own speed", toNumber)
    .option("--emotion <name>", "such as happy, for a voice that has emotions")
    .option("--instructions <text>", "how to say it, for a voice that takes instructions")
    .option("--pronounce <word=said>", "how a word is said; repeat it for each", toPairs)
    .addOption(ENCODING);

const casting = (command: Command): Command =>
  command
    .option("--quotes <voice>", "a second voice, for quoted speech")
    .option(
      "--character <name=voice>",
      "a person's own voice, where the paragraph says who speaks; repeat it for each",
      toPairs,
    );

const finishing = (command: Command): Command =>
  speaking(command)
    .option("--intro <file>", "music that fades under the first words")
    .option("--outro <file>", "music that rises under the last words")
    .option("--cover <file>", "a picture to write into the MP3")
    .option(
      "--tag <name=value>",
      "title, artist, album, track, year, genre, copyright or comment; repeat it for each",
      toPairs,
    )
    .option("--loudness <lufs>", "from -30 to -12 (default: -16)", (text) => -toNumber(text.replace(/^[-−]/, "")))
    .addOption(SUBTITLES);

export function declareMedia(program: Command): void {
  const add = (usage: string, description: string): Command => clientCommand(program, usage, description);

  const say = add("say [text]", "speak a text, a short file or standard input");
  producing(casting(speaking(say)), ".wav or .mp3")
    .option("--voice <id>", "by default, the first voice that takes the text")
    .addOption(SUBTITLES)
    .addOption(RETAKE)
    .action(from(() => import("../commands/say.ts"), "say"));

  producing(add("draw <prompt>", "generate a picture"), ".png, .jpg or .webp")
    .option("--title <text>", "typeset over the picture, with \\n for a new line; changing it keeps the picture")
    .option("--size <WxH>", "such as 3000x3000; a size that the model does not make is fitted", toSize)
    .addOption(MAX_BYTES)
    .option("--reference <file>", "a picture to work from, or an earlier job's ID; may be repeated", collect)
    .option("--model <id>", "the image model, if not the default")
    .option("--seed <number>", "for models that take one", toNumber)
    .action(from(() => import("../commands/draw.ts"), "draw"));

  buying(add("cards <article>", "set a Markdown article as a cover and pages"), "the article's file")
    .requiredOption("-o, --out <folder>", "where to save the cards")
    .addOption(new Option("--theme <name>", "by default paper").choices(CardTheme.options))
    .option("--size <WxH>", "by default 1080x1440", toSize)
    .option("--footer <text>", "a short line at the foot of each card")
    .option("--background <prompt>", "have a model draw the background, which is bought once")
    .option("--model <id>", "the image model, if not the default")
    .addOption(
      new Option("--background-file <file>", "a picture of your own, or an earlier job's ID").conflicts([
        "background",
        "model",
      ]),
    )
    .addOption(ENCODING)
    .action(from(() => import("../commands/cards.ts"), "cards"));

  const dialogue = add("dialogue <script>", "record a script, with subtitles; a rerun buys only the edits");
  producing(finishing(dialogue), ".wav or .mp3; the subtitles go beside it", "the script")
    .option("--voice <role=id>", "who speaks a role; repeat it for each", collect)
    .option("--skip <role>", "leave a role's lines out; may be repeated", collect)
    .addOption(retakeOf("these turns, such as 7,12, or with the word suspect, the lines that are listed so"))
    .option("--gap <seconds>", "the pause between turns (default: 0.3)", toNumber)
    .action(from(() => import("../commands/dialogue.ts"), "dialogue"));

  const narrate = add(
    "narrate <book>",
    "read a .txt, .md, .docx or .epub aloud; a rerun buys only the edited paragraphs",
  );
  buying(casting(finishing(narrate)), "the book's file")
    .requiredOption("-o, --out <path>", "a folder for the chapters, or one .m4b, .mp3 or .wav file")
    .option("--chapters <numbers>", "only these, such as 1-3,7; the full run then reuses them", nonBlank)
    .option("--voice <id>", "by default the last run's, or else the first voice that takes the text")
    .addOption(new Option("--format <format>", "of the files in a folder").choices(AudioFormat.options).default("mp3"))
    .addOption(retakeOf("the paragraphs with these words, or at CHAPTER:PLACE, or that are suspect"))
    .option("--gap <seconds>", "the pause between paragraphs (default: 0.7)", toNumber)
    .action(from(() => import("../commands/narrate.ts"), "narrate"));

  const batch = add("batch <sheet>", "make a file for each row of a sheet; a rerun buys only what is new");
  buying(speaking(batch), "the sheet")
    .requiredOption("-o, --out <dir>", "the folder for the files and their manifest")
    .option("--voice <id>", "for rows that name no voice")
    .option("--model <id>", "for rows that name no image model")
    .addOption(new Option("--format <format>", "for rows that name no format").choices(ROW_FORMATS))
    .option("--size <WxH>", "for rows that name no width and height", toSize)
    .addOption(MAX_BYTES)
    .addOption(RETAKE)
    .option("--retry", "try the failed rows again, as every run does")
    .action(from(() => import("../commands/batch.ts"), "batch"));
}

import { APPLY_LUA, EVEN_WHEN_FULL, READ_ONLY, script, UNLESS_FULL } from "@onetake/redis";
import { KEYS } from "../redis-keys.ts";
import addUpload from "./add-upload.lua?raw";
import admit from "./admit.lua?raw";
import brokenCapLua from "./broken-cap.lua?raw";
import commit from "./commit.lua?raw";
import claim from "./claim.lua?raw";
import keepQuote from "./keep-quote.lua?raw";
import leaseDue from "./lease-due.lua?raw";
import pack from "./pack.lua?raw";
import raiseFormat from "./raise-format.lua?raw";
import recall from "./recall.lua?raw";
import removeEpisode from "./remove-episode.lua?raw";
import removeUpload from "./remove-upload.lua?raw";
import replaceUpload from "./replace-upload.lua?raw";
import saveEpisode from "./save-episode.lua?raw";
import sift from "./sift.lua?raw";

const brokenCap = `local ALERTS, ALERTS_DUE = "${KEYS.alerts}", "${KEYS.alertsDue}"\n${brokenCapLua}`;

export type CommitReply = "committed" | "stale" | number;

/** A number in a reply is that of a broken cap. */
export const SCRIPTS = {
  admit: script<"admitted" | (string | null)[] | number>("admit", UNLESS_FULL, APPLY_LUA, brokenCap, admit),
  commit: script<CommitReply[]>("commit", EVEN_WHEN_FULL, APPLY_LUA, brokenCap, commit),
  checkCaps: script<number | null>("checkCaps", EVEN_WHEN_FULL, brokenCap, "return brokenCap(ARGV[1])"),
  applyUnlessBroken: script<number | null>(
    "applyUnlessBroken",
    EVEN_WHEN_FULL,
    APPLY_LUA,
    brokenCap,
    "return brokenCap(ARGV[1]) or apply(ARGV[2])",
  ),
  raiseFormat: script<number>("raiseFormat", EVEN_WHEN_FULL, raiseFormat),
  claim: script<["claimed" | "wait" | "lost" | "ended", string]>("claim", EVEN_WHEN_FULL, claim),
  addUpload: script<string | null>("addUpload", UNLESS_FULL, addUpload),
  removeUpload: script<null>("removeUpload", EVEN_WHEN_FULL, removeUpload),
  replaceUpload: script<0 | 1>("replaceUpload", EVEN_WHEN_FULL, replaceUpload),
  recall: script<string[][]>("recall", READ_ONLY, recall),
  sift: script<[last: string, ids: string[]]>("sift", READ_ONLY, sift),
  keepQuote: script<null>("keepQuote", UNLESS_FULL, keepQuote),
  saveEpisode: script<number | "missing" | "stale" | "full">("saveEpisode", UNLESS_FULL, saveEpisode),
  removeEpisode: script<null>("removeEpisode", EVEN_WHEN_FULL, removeEpisode),
  pack: script<null>("pack", EVEN_WHEN_FULL, pack),
  leaseDue: script<string[]>("leaseDue", EVEN_WHEN_FULL, leaseDue),
};

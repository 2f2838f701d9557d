import type { KeyInfo } from "@onetake/contracts";
import { oncePerTick, READ_ONLY, script } from "@onetake/redis";
import type { Redis } from "ioredis";
import { decodeKey, hashOf } from "./api-keys.ts";
import { decodeSettings, SETTING_KEYS, type SwitchName, type TenantControls } from "./controls.ts";
import readCallerLua from "./read-caller.lua?raw";
import { KEYS } from "./redis-keys.ts";

type Found = [fields: string[], settings: (string | null)[], switchedOff: string[]] | null;
const readCaller = script<Found>("readCaller", READ_ONLY, readCallerLua);

/** A key, with the controls that held for its tenant when it was presented. */
export type CallerKey = KeyInfo & { controls: TenantControls };

/** Each request reads its key afresh, so a change holds at once on every API process. Finds revoked keys too. */
export function callerFinder(redis: Redis): (key: string) => Promise<CallerKey | undefined> {
  return oncePerTick(async (key) => {
    const found = await readCaller(redis, KEYS.apiKey(hashOf(key)), [KEYS.switchedOff, ...SETTING_KEYS]);
    if (!found) return undefined;
    const [fields, settings, off] = found;
    const pairs = fields.flatMap((name, at): [string, string][] => (at % 2 ? [] : [[name, fields[at + 1] as string]]));
    const controls = { settings: decodeSettings(settings), switchedOff: new Set(off as SwitchName[]) };
    return Object.assign(decodeKey(pairs), { controls });
  });
}

import type { Catalogue } from "@onetake/catalogue";
import { SetupError } from "@onetake/input";
import { missingPrograms } from "@onetake/server/local/prerequisites";
import { readSettings } from "@onetake/server/wiring/settings";
import { type Check, outcomes, waitsFor } from "./check.ts";
import { NOT_DESCRIBED, type Target } from "./target.ts";

const CATALOGUE = outcomes("capability", "catalogue");
const KEYS = outcomes("capability", "provider keys");
const PROGRAMS = outcomes("capability", "programs");

/** What `up` would check before it starts. */
export async function checkFolder(target: Target): Promise<{ checks: Check[]; catalogue?: Catalogue }> {
  if (!target.isDescribedHere)
    return { checks: [CATALOGUE, KEYS, PROGRAMS].map(({ skipped }) => skipped(NOT_DESCRIBED)) };
  const programs = await checkPrograms(target);
  try {
    const { catalogue } = readSettings();
    const contents = `Voices: ${catalogue.voices.size}. Image models: ${catalogue.imageModels.size}.`;
    return { checks: [CATALOGUE.ok(contents), checkKeys(catalogue), programs], catalogue };
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    const fault = CATALOGUE.fault(error.message);
    return { checks: [fault, KEYS.skipped(waitsFor(fault)), programs] };
  }
}

function checkKeys({ keyFaults: faults }: Catalogue): Check {
  return faults.length > 0 ? KEYS.fault(faults.join(" ")) : KEYS.ok("Each key that the catalogue names is set.");
}

async function checkPrograms({ environment }: Target): Promise<Check> {
  const { missing, command } = await missingPrograms({ redis: !environment.REDIS_URL });
  if (missing.length === 0) return PROGRAMS.ok("All are installed.");
  return PROGRAMS.fault(`Missing: ${missing.join(", ")}. ${command ? `Run: ${command}` : "Install what is missing."}`);
}

import { parse } from "node:querystring";
import { Problem } from "@onetake/contracts";

/** Swagger UI writes the second form. */
const METADATA_FIELD = /^metadata(?:\.(.*)|\[(.*)\])$/s;

/** A query's fields as its schema takes them. */
export function fieldsOf(url = ""): object {
  const query = parse(/\?([^#]*)/.exec(url)?.[1] ?? "");
  const fields: [string, unknown][] = [];
  const metadata: [string, unknown][] = [];
  for (const [name, value] of Object.entries(query)) {
    const [isMetadata, dotted, bracketed] = METADATA_FIELD.exec(name) ?? [];
    if (isMetadata) metadata.push([dotted ?? bracketed ?? "", value]);
    // A paging loop starts with `cursor=`, and a form sends its empty fields. A blank requestId or customer must not match all.
    else if (value !== "" || name === "requestId" || name === "customer") fields.push([name, value]);
  }
  // The schema would drop this name, and the filter would then match every job.
  if (metadata.some(([name]) => name === "__proto__"))
    throw Problem.ofField("metadata", "cannot have the name __proto__");
  return Object.fromEntries(metadata.length > 0 ? [["metadata", Object.fromEntries(metadata)], ...fields] : fields);
}

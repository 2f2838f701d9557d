/** Makes a described request, in which a caller's text stays text. */
import { SetupError } from "@onetake/input";
import Multipart from "form-data";
import { SaxesParser } from "saxes";
import { EncodedBody } from "../../http/vendor-api.ts";
import {
  Attachment,
  escapeXml,
  fill,
  fillText,
  hasAllValues,
  placeholdersIn,
  textOf,
  type Values,
} from "../../templates/placeholders.ts";
import { BULKY } from "../../templates/values.ts";
import type { Request } from "./settings.ts";

const NOT_XML = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;

export function xmlObjection(text: string): string | undefined {
  const code = NOT_XML.exec(text)?.[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
  return code && `has the character U+${code}, which XML cannot carry; remove it`;
}

export function checkRequest({ method, path, json, form, xml }: Request, at: string): void {
  const bodies = [json, form, xml].filter((body) => body !== undefined).length;
  if (bodies > (method === "GET" ? 0 : 1))
    throw new SetupError(`${at} may have one of json, form and xml, and none with the method GET.`);
  // A server would take a text such as ".." for a step in the path, however it is escaped.
  const loose = placeholdersIn(path.split("?")[0]).find((name) => BULKY.includes(name));
  if (loose) throw new SetupError(`${at}.path may have {{${loose}}} only after its "?".`);
  if (xml !== undefined) checkXml(xml, `${at}.xml`);
}

function checkXml(xml: string, at: string): void {
  const parser = new SaxesParser();
  const refuseIn = (place: string) => (text: string) => {
    if (placeholdersIn(text).length > 0) throw new Error(`a placeholder cannot be escaped in ${place}.`);
  };
  parser.on("cdata", refuseIn("CDATA"));
  parser.on("comment", refuseIn("a comment"));
  parser.on("processinginstruction", ({ body }) => refuseIn("an instruction")(body));
  try {
    parser.write(xml).close();
  } catch (error) {
    throw new SetupError(`${at} is not XML that can be sent: ${(error as Error).message}`);
  }
}

export function pathOf({ path }: Request, values: Values): string {
  const [route = "", query = ""] = path.split(/\?(.*)/);
  const parameters = query.split("&").filter((parameter) => parameter && hasAllValues(parameter, values));
  return fillText([route, parameters.join("&")].filter(Boolean).join("?"), values, encodeURIComponent);
}

/** `type` is the Content-Type that the catalogue gives, if it gives one. */
export function bodyOf({ json, form, xml }: Request, values: Values, type?: string): EncodedBody | undefined {
  if (json) return new EncodedBody(JSON.stringify(fill(json, values) ?? {}), type ?? "application/json");
  if (xml) return new EncodedBody(fillText(xml, values, escapeXml), type ?? "application/xml");
  if (!form) return undefined;
  const fields = Object.entries(fill(form, values) ?? {}).flatMap(([name, value]: [string, unknown]) =>
    [value].flat().map((each): [string, unknown] => [name, each]),
  );
  if (type?.startsWith("multipart/") || fields.some(([, value]) => value instanceof Attachment))
    return multipartOf(fields);
  const encoded = new URLSearchParams(fields.map(([name, value]): [string, string] => [name, textOf(value)]));
  return new EncodedBody(encoded.toString(), type ?? "application/x-www-form-urlencoded");
}

/** The standard FormData would turn each line end of the text into CRLF. */
function multipartOf(fields: [string, unknown][]): EncodedBody {
  const form = new Multipart();
  for (const [name, value] of fields) {
    if (value instanceof Attachment)
      form.append(name, value.bytes, { filename: value.name, contentType: value.mediaType });
    else form.append(name, textOf(value));
  }
  return new EncodedBody(form.getBuffer(), `multipart/form-data; boundary=${form.getBoundary()}`);
}

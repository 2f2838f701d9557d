import { expect, it } from "vitest";
import { decodeText } from "../src/text-file.ts";

it.for([
  ["script.docx", "PK\x03\x04", "is a Word document"],
  ["onetake.yaml", "{\\rtf1\\ansi providers:}", "is a rich text (RTF) document"],
])("says what %s is when it is not text", ([name, content, cause]) => {
  expect(() => decodeText(name, Buffer.from(content))).toThrow(cause);
});

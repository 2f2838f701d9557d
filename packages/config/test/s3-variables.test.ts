import { expect, it } from "vitest";
import { parseEnvironment } from "../src/index.ts";

const GOOD = {
  ONETAKE_S3_BUCKET: "media",
  ONETAKE_S3_ENDPOINT: "http://127.0.0.1",
  ONETAKE_S3_ACCESS_KEY_ID: "a",
  ONETAKE_S3_SECRET_ACCESS_KEY: "b",
  ONETAKE_S3_PATH_STYLE: "1",
  ONETAKE_S3_PREFIX: "/takes/one",
};

it.for([
  ["ONETAKE_S3_BUCKET", undefined],
  ["ONETAKE_S3_BUCKET", "s3://media"],
  ["ONETAKE_S3_BUKET", "media"],
  ["ONETAKE_S3_SECRET_ACCESS_KEY", undefined],
  ["ONETAKE_S3_ENDPOINT", "127.0.0.1:9000"],
  ["ONETAKE_S3_PREFIX", "a/../b"],
  ["ONETAKE_S3_PATH_STYLE", "perhaps"],
])("refuses %s set to %s, by its name", ([name, value]) => {
  expect(() => parseEnvironment({ ...GOOD, [name]: value })).toThrow(new RegExp(`^${name} `));
});

import { z } from "zod";

type Schema = z.core.$ZodType;

const derived = new WeakMap<Schema, Schema>();

/**
 * The schema as a client must read it, since the service may be newer: an enum takes any string, and an object keeps the
 * fields that it does not know. What is missing or of the wrong type is still refused. The type stays the schema's own,
 * so that callers keep completion for the values that are known.
 */
export function lenient<S extends Schema>(schema: S): S {
  const result = derived.get(schema) ?? loosen(schema);
  derived.set(schema, result);
  return result as S;
}

function loosen(schema: Schema): Schema {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  // Spreading would freeze a default that is a getter, and every reply would then share one array.
  const withParts = (parts: object): Schema => z.core.clone(schema, z.core.util.mergeDefs(def, parts) as typeof def);
  switch (def.type) {
    case "enum":
      return z.string();
    case "object":
      // An object's own refinements are left out, since a field that is new may be what satisfies them.
      return z.looseObject(
        Object.fromEntries(Object.entries(def.shape).map(([name, field]) => [name, lenient(field)])),
      );
    case "array":
      return withParts({ element: lenient(def.element) });
    case "tuple":
      return withParts({ items: def.items.map(lenient), rest: def.rest ? lenient(def.rest) : z.unknown() });
    case "record":
      return withParts({ keyType: lenient(def.keyType), valueType: lenient(def.valueType) });
    case "union":
      return z.union(def.options.map(lenient));
    default:
      return "innerType" in def ? withParts({ innerType: lenient(def.innerType) }) : schema;
  }
}

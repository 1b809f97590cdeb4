// Just enough of JSON Schema to check a record against transcript.schema.json.
import { readFileSync } from "node:fs";

const SCHEMA = JSON.parse(readFileSync(new URL("../transcript.schema.json", import.meta.url), "utf8"));
const MAX_CARDS = 40;
const ANNOTATIONS = new Set(["$schema", "$defs", "title", "description", "discriminator"]);

function typeOf(value) {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return typeof value === "number" ? "integer" : typeof value; // any other number has made the record malformed
}

// `fits` checks `type` first, so each of the others may assume it.
const KEYWORDS = {
  type: () => true,
  $ref: (value, ref) => fits(value, SCHEMA.$defs[ref.split("/").at(-1)]),
  anyOf: (value, options) => options.some((option) => fits(value, option)),
  enum: (value, options) => options.includes(value),
  minimum: (number, bound) => number >= bound,
  maximum: (number, bound) => number <= bound,
  multipleOf: (number, unit) => number % unit === 0,
  minLength: (string, bound) => [...string].length >= bound,
  maxLength: (string, bound) => [...string].length <= bound,
  pattern: (string, pattern) => new RegExp(pattern, "u").test(string),
  minItems: (list, bound) => list.length >= bound,
  maxItems: (list, bound) => list.length <= bound,
  items: (list, schema) => list.every((item) => fits(item, schema)),
  required: (object, keys) => keys.every((key) => key in object),
  maxProperties: (object, bound) => Object.keys(object).length <= bound,
  propertyNames: (object, schema) => Object.keys(object).every((key) => fits(key, schema)),
  properties: (object, schemas) =>
    Object.entries(schemas).every(([key, schema]) => !(key in object) || fits(object[key], schema)),
  additionalProperties: (object, schema, { properties = {} }) =>
    Object.keys(object).every((key) => Object.hasOwn(properties, key) || fits(object[key], schema)),
};

function fits(value, schema) {
  if (typeof schema === "boolean") return schema;
  if (schema.type && schema.type !== typeOf(value)) return false;
  return Object.keys(schema).every((keyword) => {
    if (ANNOTATIONS.has(keyword)) return true;
    // Passing over a keyword would silently accept more than the spec does.
    if (!KEYWORDS[keyword]) throw new Error(`the schema uses "${keyword}", which this validator lacks`);
    return KEYWORDS[keyword](value, schema[keyword], schema);
  });
}

/** The schema, and the one bound that it cannot express. */
export function fitsSchema(value) {
  if (!fits(value, SCHEMA)) return false;
  const actions = (value.entry ?? value).body?.actions ?? [];
  const cards = ({ deck }) => Object.values(deck).reduce((sum, copies) => sum + copies);
  return actions.every(({ ruleset }) => !ruleset || cards(ruleset) <= MAX_CARDS);
}

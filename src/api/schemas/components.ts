import { literalsAsEnum } from './literals.ts';

type Schema = Record<string, unknown>;

// Only these keywords hold schemas. The others hold data, such as a default, which must stay as it is.
const holdsSchemas = new Set([
  ...['items', 'prefixItems', 'additionalItems', 'unevaluatedItems', 'contains'],
  ...['additionalProperties', 'unevaluatedProperties', 'propertyNames'],
  ...['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else'],
]);
const holdsNamedSchemas = new Set(['properties', 'patternProperties', 'dependentSchemas']);

/**
 * A user's schema as components of an OpenAPI 3.1 document. TypeBox writes tuples in draft 7's way, and
 * recursive types with ids that mean nothing to a generator and clash once two stores share the type.
 */
export function asComponents(name: string, root: object): [string, unknown][] {
  const components: [string, unknown][] = [];

  function convert(node: unknown, outer: ReadonlyMap<string, string>): unknown {
    if (Array.isArray(node)) return node.map((each) => convert(each, outer));
    if (typeof node !== 'object' || node === null) return node;
    const { $id, $schema, $defs, definitions, ...keywords } = node as Schema;

    const names = new Map(outer);
    const hoisted = Object.entries({ ...(definitions as Schema), ...($defs as Schema) }).map(([id, schema]) => {
      const entry: [string, unknown] = [`${name}.${components.length + 1}-${id.replace(/[^\w.-]/g, '_')}`, schema];
      components.push(entry);
      for (const ref of [id, `#/$defs/${id}`, `#/definitions/${id}`]) names.set(ref, entry[0]);
      return entry;
    });
    for (const entry of hoisted) entry[1] = convert(entry[1], names);

    const entries = Object.entries(literalsAsEnum(modernTuple(keywords))).map(([keyword, value]) => {
      if (keyword === '$ref') return [keyword, reference(value as string, names)];
      if (holdsSchemas.has(keyword)) return [keyword, convert(value, names)];
      if (!holdsNamedSchemas.has(keyword)) return [keyword, value];
      const members = Object.entries(value as Schema).map(([field, schema]) => [field, convert(schema, names)]);
      return [keyword, Object.fromEntries(members)];
    });
    return Object.fromEntries(entries);
  }

  function reference(ref: string, names: ReadonlyMap<string, string>): string {
    if (names.has(ref)) return `#/components/schemas/${names.get(ref)}`;
    return ref.startsWith('#') ? `#/components/schemas/${name}${ref.slice(1)}` : ref;
  }

  const { $id } = root as Schema;
  const converted = convert(root, new Map(typeof $id === 'string' ? [[$id, name]] : []));
  return [[name, converted], ...components];
}

function modernTuple(schema: Schema): Schema {
  if (!Array.isArray(schema.items)) return schema;
  const { items, additionalItems, ...rest } = schema;
  const tuple = { ...rest, prefixItems: items };
  // Not `items: false`, at which openapi-python-client refuses the whole document.
  if (additionalItems === false) return { maxItems: items.length, ...tuple };
  return additionalItems === undefined || additionalItems === true ? tuple : { ...tuple, items: additionalItems };
}

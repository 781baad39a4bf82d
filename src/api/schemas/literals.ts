type Schema = Record<string, unknown>;

/**
 * A union with its literals as an `enum`, which allows the same values. A client from openapi-python-client tries
 * only the first `const` of a union, and throws at any other value.
 */
export function literalsAsEnum(schema: Schema): Schema {
  const { anyOf, ...rest } = schema;
  if (!Array.isArray(anyOf) || !anyOf.some(isLiteral)) return schema;
  const members: unknown[] = [];
  const byType = new Map<string, unknown[]>();
  for (const member of anyOf) {
    if (!isLiteral(member)) {
      members.push(member);
      continue;
    }
    const { const: value, ...keywords } = member;
    // One with a description of its own stays apart, and keeps it.
    const kind = JSON.stringify([typeof value, keywords]);
    const values = byType.get(kind) ?? [];
    if (values.length === 0) members.push({ ...keywords, enum: values });
    if (!values.includes(value)) values.push(value);
    byType.set(kind, values);
  }
  const [only] = members as [Schema];
  const isWhole = members.length === 1 && Object.keys(only).every((keyword) => !(keyword in rest));
  return isWhole ? { ...rest, ...only } : { ...rest, anyOf: members };
}

/** That generator has no enums of fractions or booleans. */
function isLiteral(member: unknown): member is Schema {
  const value = (member as Schema | null)?.const;
  return (typeof value === 'string' || Number.isInteger(value)) && !('enum' in (member as Schema));
}

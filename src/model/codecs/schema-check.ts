import type { TSchema } from 'typebox';
import { Compile } from 'typebox/compile';
import type { TLocalizedValidationError as Fault } from 'typebox/error';
import { DataError } from '../errors.ts';
import { beyondSafeRange } from './long-integers.ts';

/** Gives a function that throws a `DataError` at JSON data that breaks the schema. */
export function compileCheck(schema: TSchema): (value: unknown) => void {
  const validator = Compile(withSafeIntegers(schema, false) as TSchema);
  return (value) => {
    if (!validator.Check(value)) throw explain(validator.Errors(value));
  };
}

const holdsData = new Set(['const', 'enum', 'default', 'examples']);
const holdsNames = new Set(['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions']);

/** A copy in which every Integer is bounded. It keeps TypeBox's hidden members, such as refinements. */
function withSafeIntegers(node: unknown, keysAreNames: boolean): unknown {
  if (Array.isArray(node)) return node.map((member) => withSafeIntegers(member, false));
  if (typeof node !== 'object' || node === null || node instanceof RegExp) return node;
  const members = Object.getOwnPropertyDescriptors(node as Record<string, unknown>);
  for (const [key, member] of Object.entries(members)) {
    if (!member.enumerable || (!keysAreNames && holdsData.has(key))) continue;
    member.value = withSafeIntegers(member.value, !keysAreNames && holdsNames.has(key));
  }
  const types = [members.type?.value].flat();
  if (types.includes('integer') && !types.includes('number')) {
    const { minimum = -Infinity, maximum = Infinity } = node as { minimum?: number; maximum?: number };
    members.minimum = { value: Math.max(Number(minimum), Number.MIN_SAFE_INTEGER), enumerable: true };
    members.maximum = { value: Math.min(Number(maximum), Number.MAX_SAFE_INTEGER), enumerable: true };
  }
  return Object.create(Object.getPrototypeOf(node), members);
}

function explain(faults: readonly Fault[]): DataError {
  const [first] = faults;
  if (first === undefined) return new DataError('does not match its schema');
  if (!/\/(?:any|one)Of\/\d/.test(first.schemaPath)) return errorOf(first);

  // In a union, a branch of the right type says more than the branches of other types.
  const here = faults.filter(({ instancePath }) => instancePath === first.instancePath);
  const within = faults.filter(({ instancePath }) => `${instancePath}/`.startsWith(`${first.instancePath}/`));
  const choices = new Set(here.flatMap((it) => (it.keyword === 'const' ? JSON.stringify(it.params.allowedValue) : [])));
  if (choices.size > 0) return new DataError(`must be ${[...choices].join(' or ')}`, pathOf(first));
  const telling = within.find((it) => !here.includes(it) || !['type', 'anyOf', 'oneOf'].includes(it.keyword));
  if (telling !== undefined) return errorOf(telling);
  const types = new Set(here.flatMap((it) => (it.keyword === 'type' ? it.params.type : [])));
  return new DataError(`must be ${[...types].join(' or ')}`, pathOf(first));
}

function errorOf(fault: Fault): DataError {
  const path = pathOf(fault);
  if (fault.keyword === 'required')
    return new DataError('is missing', [...path, ...fault.params.requiredProperties.slice(0, 1)]);
  if (fault.keyword === 'boolean') return new DataError('is not allowed', path);
  if (fault.keyword === 'const') return new DataError(`must be ${JSON.stringify(fault.params.allowedValue)}`, path);
  if (fault.keyword === 'enum')
    return new DataError(`must be one of ${JSON.stringify(fault.params.allowedValues)}`, path);
  const unsafe = 'limit' in fault.params && Math.abs(Number(fault.params.limit)) === Number.MAX_SAFE_INTEGER;
  return new DataError(unsafe ? beyondSafeRange : fault.message, path);
}

/** `instancePath` is a JSON Pointer. */
function pathOf({ instancePath }: Fault): string[] {
  return instancePath
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

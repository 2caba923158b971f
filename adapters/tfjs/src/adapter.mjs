// Serves driver.mjs over the adapter protocol, with JSON framing.
import process from 'node:process';
import { createInterface } from 'node:readline';

import { declared } from './declared.mjs';

/** @typedef {import('./driver.mjs').Message} Message */

// Standard output carries the protocol, and the warnings are advice on speed.
console.log = console.error;
console.warn = () => {};
// After one op has failed a run, others that were under way may fail unheard.
process.on('unhandledRejection', () => {});

process.env.TFJS_PROJECT = process.argv[2] ?? '';
const { fromProto, prepare, version } = await import('./driver.mjs');

const REFUSAL = /Unknown op '|is not implemented|Unsupported tensor of|but got string tensor|not yet (implemented|supported)/;

/** Plain errors that tell of the executor's own state: a tensor freed too soon, or a misread shape. */
const SLIP = /is disposed|[Bb]ackend|must be \[[^\]]*NaN/;

/** The fields whose keys are data, not field names. */
const MAPS = new Set(['attr', 'ret', 'control_ret', 'arg_attr', 'feeds']);

/**
 * The harness writes field names as in the .proto files.
 * @param {any} json
 * @returns {any}
 */
function camelCase(json, isMap = false) {
  if (typeof json !== 'object') return json;
  if (Array.isArray(json)) return json.map((item) => camelCase(item));
  return Object.fromEntries(
    Object.entries(json).map(([key, value]) =>
      isMap ? [key, camelCase(value)] : [key.replace(/_(.)/g, (_, c) => c.toUpperCase()), camelCase(value, MAPS.has(key))],
    ),
  );
}

/** @param {import('./driver.mjs').Value} value */
function toProto({ dtype, shape, values }) {
  const tensorShape = { dim: shape.map((size) => ({ size })) };
  if (dtype === 'int32') return { dtype: 'DT_INT32', tensorShape, intVal: values };
  if (dtype === 'bool') return { dtype: 'DT_BOOL', tensorShape, boolVal: values };
  if (dtype === 'string') return { dtype: 'DT_STRING', tensorShape, stringVal: values.map((text) => btoa(text)) };
  return { dtype: 'DT_FLOAT', tensorShape, floatVal: values.map(String) }; // JSON has no NaN
}

/**
 * JavaScript's own errors all read alike, so the function that threw is named too.
 * @param {unknown} error
 */
function describe(error) {
  const thrower = error instanceof TypeError && /\n +at (?:\w+\.)*([a-z]+)\S* \(/i.exec(error.stack ?? '')?.[1];
  return thrower ? `${error} in ${thrower}` : String(error);
}

/**
 * TensorFlow.js has no status codes. Its checks of operands throw a plain Error, while a
 * TypeError or a RangeError is JavaScript's.
 * @param {unknown} error
 */
function codeOf(error) {
  const isCheck = error instanceof Error && error.name === 'Error' && !SLIP.test(error.message);
  return isCheck ? 'INVALID_ARGUMENT' : 'UNKNOWN';
}

/** @param {Message} call */
async function execute({ graph = {}, feeds = {}, fetches = [], targets = [] }) {
  let run, values;
  try {
    const inputs = Object.fromEntries(Object.entries(feeds).map(([name, proto]) => [name, fromProto(proto)]));
    run = await prepare(graph, inputs, fetches, targets);
    values = await run();
  } catch (error) {
    const message = describe(error);
    if (REFUSAL.test(message)) return { unsupported: message };
    return run ? { error: { code: codeOf(error), message } } : { fault: message };
  }
  return { outputs: { values: values.map((value) => (value ? { tensor: toProto(value) } : { dead: true })) } };
}

/** @param {Message} message */
function send(message) {
  process.stdout.write(`${JSON.stringify(message)}\n`);
}

send({ protocol: 1, framing: 'json', name: 'tfjs', version: version(), capabilities: ['execution'], ...declared });
for await (const line of createInterface({ input: process.stdin })) {
  const { id, execute: call, ...other } = camelCase(JSON.parse(line));
  if (call) send({ id, ...(await execute(call)) });
  else send({ id, unsupported: Object.keys(other)[0] });
}

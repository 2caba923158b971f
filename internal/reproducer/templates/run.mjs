// <%.Found.Claim%>
//
// Exits with 1 if <%.Bundled%> gets this wrong, with 0 if it is right, and with 2 if this script is broken.
<%- if .IsFatal%>
// The fault ends the process. A run that hangs is ended by SIGALRM.
<%- end%>

import { inspect } from 'node:util';

process.on('uncaughtException', (error) => (console.error(error), process.exit(2)));

<%.Driver%>

// The case.

const GRAPH = <%jsGraph .Graph%>;
const FEEDS = Object.fromEntries([<%range $name, $value := .Feeds%>
  [<%jsString $name%>, <%jsTensor $value%>],<%end%><%if .Feeds%>
<%end%>]);
const FETCHES = [<%range $i, $_ := .Fetches%><%if $i%>, <%end%><%jsString .%><%end%>];
const TARGETS = [<%range $i, $_ := .Targets%><%if $i%>, <%end%><%jsString .%><%end%>];
<%- if .Error%>
const EXPECTED = 'an error (<%.Error%>)';
const isExpected = (actual) => actual instanceof Error;
<%- else%>
const EXPECTED = [<%range $i, $_ := .Want%><%if $i%>, <%end%><%jsTensor .%><%end%>]; // null is a dead tensor

function isSame(expected, actual) {
  if (!expected || !actual) return expected === actual;
  if (expected.dtype !== actual.dtype || String(expected.shape) !== String(actual.shape)) return false;
  if (expected.dtype !== 'float32') return expected.values.every((value, i) => value === actual.values[i]);
  return expected.values.map(Math.fround).every((value, i) => {
    const other = actual.values[i];
    return value === other || (Number.isNaN(value) && Number.isNaN(other))<%if not .Exact%> || (Number.isFinite(value) && Math.abs(value - other) <= 1e-5 * Math.max(1, Math.abs(value)))<%end%>;
  });
}

const isExpected = (actual) => Array.isArray(actual) && EXPECTED.every((value, i) => isSame(value, actual[i]));
<%- end%>

process.on('unhandledRejection', () => {}); // Ops that were under way may fail after the run has.
<%- if .IsFatal%>
const { Worker } = await import('node:worker_threads');
new Worker('setTimeout(() => process.kill(process.pid, "SIGALRM"), 60000)', { eval: true });
<%- end%>
const print = (label, value) => console.log(label, value instanceof Error ? String(value) : inspect(value, { depth: null, maxArrayLength: null }));
console.log('<%.Bundled%>', version());
print('expected:', EXPECTED);
const actual = await run(GRAPH, FEEDS, FETCHES, TARGETS).catch((error) => (error instanceof Error ? error : new Error(error)));
print('actual:', actual);
console.log(isExpected(actual) ? 'OK' : 'FAULT');
process.exit(isExpected(actual) ? 0 : 1);

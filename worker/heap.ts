import { getHeapStatistics } from 'node:v8';

const MIB = 1024 * 1024;
const OLD_SPACE_FLAG = /--max[-_]old[-_]space[-_]size=(\d+)/g;
/** Node itself, the young generation, and the buffers of fetches and commits. */
const OUTSIDE_HEAP_MIB = 144;
const SEMI_SPACE_MIB = 8;

/** The old generation's size, in MiB, for a container with this many bytes. */
function heapMibFor(memoryLimit: number): number {
  return Math.max(64, Math.floor((memoryLimit / MIB - OUTSIDE_HEAP_MIB) * 0.8));
}

function chosenHeapMib(): number | undefined {
  const flags = [process.env.NODE_OPTIONS ?? '', ...process.execArgv].join(' ');
  const last = [...flags.matchAll(OLD_SPACE_FLAG)].at(-1);
  return last && Number(last[1]);
}

/** The bytes that long-lived objects may take. */
export function heapLimit(): number {
  const chosen = chosenHeapMib();
  return chosen === undefined ? getHeapStatistics().heap_size_limit * 0.85 : chosen * MIB;
}

/** V8 reads its limits only at start, so this starts the process again in place, unless the user has set them. */
export function sizeHeap(): void {
  if (chosenHeapMib() !== undefined || process.platform === 'win32') return;
  const given = Number(process.env.MULLION_MEMORY_LIMIT) || process.constrainedMemory();
  const known = given > 0 && given < Number.MAX_SAFE_INTEGER;
  const heapMib = known ? heapMibFor(given) : Math.floor(heapLimit() / MIB);
  const flags = [`--max-old-space-size=${heapMib}`, `--max-semi-space-size=${SEMI_SPACE_MIB}`];
  // For so small a young generation, waking other threads costs more than they save.
  flags.push('--no-parallel-scavenge');
  // The memory budget reads what is live right after a collection.
  flags.push('--no-concurrent-array-buffer-sweeping');
  // Stored rows and passing events are built by the same code. Having seen the former last, V8 would take all for old.
  flags.push('--no-allocation-site-pretenuring');
  // In a small heap V8 collects everything each time that it has grown by a third. This is its own rule for large ones.
  if (known) flags.push('--heap-growing-percent=300');
  process.execve?.(
    process.execPath,
    [process.execPath, ...flags, ...process.execArgv, ...process.argv.slice(1)],
    process.env,
  );
}

import { readFileSync, writeFileSync } from 'node:fs';
import asc from 'assemblyscript/asc';
import { packagePath } from '../api/package-root.ts';

/** scanner.as as WebAssembly, in base64. */
export async function compileScanner(): Promise<string> {
  const source = readFileSync(packagePath('worker/formats/json/scanner.as'), 'utf8');
  const options = { optimizeLevel: 3, runtime: 'stub', enable: ['simd'], importMemory: true, noAssert: true };
  const { error, stderr, binary } = await asc.compileString(source, options);
  if (error || !binary) throw new Error(stderr.toString());
  return Buffer.from(binary).toString('base64');
}

if (import.meta.main) {
  const head = '// Generated from scanner.as by `make scanner`. Do not edit.';
  const lines = (await compileScanner()).match(/.{1,116}/g)!.join('\n');
  writeFileSync(
    packagePath('worker/formats/json/scanner-wasm.ts'),
    `${head}\nexport const SCANNER_WASM = \`\n${lines}\n\`;\n`,
  );
}
